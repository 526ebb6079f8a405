"""Who is asking. When in doubt, it is a group."""

from typing import Literal

from msgspec import Struct

from jizhu.workspace.audience import Role

Kind = Literal["person", "subagent", "cron", "heartbeat", "flush", "relay"]
"""A relay is a turn that another session, or the host itself, started."""


class Origin(Struct, frozen=True, kw_only=True, rename="camel"):
    """What the plugin can see of a turn. OpenClaw gives each hook a different part of it."""

    workspace: str
    session: str = ""
    trigger: str = "user"
    provenance: str | None = None
    channel: str | None = None
    sender: str | None = None
    chat: str | None = None
    in_group: bool = False
    owners: list[str] = []
    """`commands.ownerAllowFrom`."""
    scopes: list[str] | None = None
    """The rights of the gateway client that sent it, if one did."""
    vouched: bool | None = None
    """Whether OpenClaw takes the sender for the owner, once it has said."""
    earlier: Role | None = None
    """Who last spoke in this conversation."""
    source: "Origin | None" = None
    """The conversation that spawned, or wrote to, this one."""

    @property
    def _parts(self) -> list[str]:
        """The session key after `agent:<id>:`."""
        parts = self.session.lower().split(":")
        return parts[2:] if parts[0] == "agent" and len(parts) > 2 else parts

    @property
    def is_incognito(self) -> bool:
        return self._parts[-1].startswith("incognito-")

    @property
    def kind(self) -> Kind:
        if self.trigger == "memory":
            return "flush"
        if self._parts[0] in ("subagent", "acp"):
            return "subagent"
        if self.trigger == "heartbeat":
            return "heartbeat"
        if self.trigger == "cron" or self._parts[0] == "cron":
            return "cron"
        is_person = self.trigger in ("user", "manual") and self.provenance in (None, "external_user")
        return "person" if is_person else "relay"

    def role(self, cron: Role = "subagent") -> Role:
        if self.in_group or {"group", "channel"} & set(self._parts[:-1]) or self._parts[0] == "hook":
            return "group"
        if self.source and self.source.role(cron) == "group":
            return "group"
        match self.kind:
            case "person":
                return "owner" if self._is_owner() else "group"
            case "subagent":
                return "subagent"
            case "cron":
                return cron
            case "flush":
                is_private = not self.is_incognito and not (self.source and self.source.is_incognito)
                return "owner" if is_private else "group"
            case "heartbeat" if self.chat and self._is_listed(self.chat):
                return "owner"
        return self.earlier or self._role_by_key()

    def _is_owner(self) -> bool:
        if self.vouched is not None:
            return self.vouched
        if self.sender and self._is_listed(self.sender):
            return True
        if self.sender and self.channel != "webchat":
            return False
        # With no client and no channel, it is `openclaw agent --local`.
        return not self.channel if self.scopes is None else "operator.admin" in self.scopes

    def _is_listed(self, sender: str, channel: str | None = None) -> bool:
        names = {sender.lower(), f"{channel or self.channel}:{sender}".lower()}
        return any(owner.strip().lower() in names for owner in self.owners if owner.strip() != "*")

    def _role_by_key(self) -> Role:
        """A key such as `telegram:direct:22` names the one person whose conversation it is."""
        parts = self._parts
        mark = next((n for n, part in enumerate(parts[:-1]) if part in ("direct", "dm")), None)
        if mark is None:
            return "owner"
        return "owner" if self._is_listed(parts[mark + 1], parts[0] if mark else None) else "group"
