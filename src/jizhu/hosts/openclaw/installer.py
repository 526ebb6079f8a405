"""Putting the plugin into OpenClaw, and taking it out."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from jizhu.errors import Conflict, JizhuError, Unavailable
from jizhu.hosts.openclaw import advice, package, takeover
from jizhu.hosts.openclaw.jobs import KEY_PREFIX
from jizhu.hosts.openclaw.program import Host
from jizhu.memory import Memory
from jizhu.models.keys import drop_keys, keep_keys
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk
from jizhu.workspace.connections import disconnect

_DEFAULT_SLOT = "memory-core"
_JOB_WAIT_SECONDS = 20


class Changes(Struct):
    changed: list[str] = []
    backup: str | None = None
    """The copy of the config as it was."""
    gateway: bool = False
    """Whether one is running."""
    jobs: list[str] = []
    warnings: list[str] = []
    notices: list[str] = []
    """What the owner must know of learning."""


class _Before(Struct, frozen=True):
    """What uninstalling puts back."""

    slot: str | None = None
    enabled: bool | None = None
    """The displaced plugin's own switch, which OpenClaw turns off when it loses the slot."""


def _folder(host: Host) -> Path:
    return host.state / "jizhu"


def _entry(plugins: dict[str, Any], name: str = "jizhu") -> dict[str, Any]:
    return dict(plugins.get("entries", {}).get(name, {}))


def _slot(plugins: dict[str, Any]) -> str | None:
    return plugins.get("slots", {}).get("memory") or None


def unmet(plugins: dict[str, Any]) -> list[str]:
    """Which of the settings that we need are not as we need them, each as the change that it takes."""
    entry = _entry(plugins)
    hooks, dreaming = entry.get("hooks", {}), entry.get("config", {}).get("dreaming", {})
    displaced = _slot(plugins) or _DEFAULT_SLOT
    needs = {
        tr("Enable the plugin"): entry.get("enabled") is True,
        tr(
            "Take the memory slot from {displaced}, whose tools and commands go away", displaced=displaced
        ): displaced == "jizhu",
        tr("Let the plugin read conversations and add to prompts"): hooks.get("allowConversationAccess")
        and hooks.get("allowPromptInjection", True),
        tr("Turn dreaming off, so that MEMORY.md has one keeper"): dreaming.get("enabled") is False,
    }
    return [change for change, is_met in needs.items() if not is_met]


def _back_up(host: Host) -> str | None:
    config = host.config_file()
    if not config.is_file():
        return None
    copy = config.with_name(f"{config.name}.jizhu-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.bak")
    with disk.reporting(copy):
        disk.replace(copy, config.read_bytes(), mode=0o600)  # it holds tokens
    return str(copy)


def _scheduled(host: Host, wait: float) -> list[str] | None:
    """None if no gateway runs. The plugin adds the jobs just after it starts."""
    deadline = time.monotonic() + wait
    try:
        while not (jobs := host.jobs(KEY_PREFIX)) and time.monotonic() < deadline:
            time.sleep(1)
    except Unavailable:
        return None
    return sorted(job["name"] for job in jobs)


def _workspaces(host: Host) -> dict[str, Workspace]:
    return {agent["id"]: Memory(agent["workspace"]).workspace for agent in host.json("agents", "list")}


def _take_over(host: Host, plugins: dict[str, Any], result: Changes) -> list[Workspace]:
    with ThreadPoolExecutor() as pool:  # each takes OpenClaw several seconds
        sections = {name: pool.submit(host.section, name) for name in ("memory", "agents")}
        workspaces = _workspaces(host)
    config = {"plugins": plugins} | {name: section.result() for name, section in sections.items()}
    if (displaced := _slot(plugins) or _DEFAULT_SLOT) != "jizhu":
        result.warnings += takeover.losses(config, list(workspaces), host.state, displaced)
    for changed, warnings in (
        takeover.carry_extra_paths(config, workspaces),
        keep_keys("openclaw", workspaces.values()),
    ):
        result.changed += changed
        result.warnings += warnings
    return list(workspaces.values())


def _learning_notices(workspaces: list[Workspace]) -> Iterator[str]:
    """The owner of a workspace that cannot be opened now is told in its first turn."""
    for root in dict.fromkeys(workspace.root for workspace in workspaces):
        with suppress(JizhuError), Memory(root) as memory:
            if notice := memory.learning_notice():
                yield notice


def install(say: Callable[[str], None]) -> Changes:
    """`say` is told of each slow step."""
    host, result = Host(), Changes()
    say(tr("Reading the config of OpenClaw {version}", version=host.version()))
    plugins = host.section("plugins")
    if plugins.get("enabled") is False or "jizhu" in plugins.get("deny", ()):
        raise Conflict(
            tr(
                "OpenClaw's config rules this plugin out. "
                "Set plugins.enabled to true, take jizhu out of plugins.deny, and install again."
            )
        )
    is_current, settings = package.is_current(host.plugin_folder, with_launch=True), unmet(plugins)
    if settings or not is_current:
        result.backup = _back_up(host)
    say(tr("Looking at each agent's memory"))
    workspaces = _take_over(host, plugins, result)
    with disk.reporting(_folder(host)):
        if (slot := _slot(plugins)) != "jizhu":
            before = _Before(slot, _entry(plugins, slot or _DEFAULT_SLOT).get("enabled"))
            disk.replace(_folder(host) / "before.json", msgspec.json.encode(before))
        if not is_current:
            say(tr("Installing the plugin"))
            shutil.rmtree(source := _folder(host) / "plugin", ignore_errors=True)
            package.write(source)
            host.run("plugins", "install", str(source), "--force", "--accept-capabilities")
            result.changed.append(
                tr("Install the plugin in {plugin_folder}", plugin_folder=host.plugin_folder)
            )
    if settings:
        say(tr("Changing the config"))
        hooks = {"allowConversationAccess": True, "allowPromptInjection": None}
        entry = {"enabled": True, "hooks": hooks, "config": {"dreaming": {"enabled": False}}}
        host.patch({"plugins": {"slots": {"memory": "jizhu"}, "entries": {"jizhu": entry}}})
        result.changed += settings
    say(tr("Looking for a running gateway"))
    jobs = _scheduled(host, _JOB_WAIT_SECONDS if settings or not is_current else 0)
    result.gateway, result.jobs = jobs is not None, jobs or []
    result.warnings += advice.warnings(host.section, with_precautions=True)
    result.notices = list(_learning_notices(workspaces))
    return result


def _before(host: Host) -> _Before:
    try:
        return msgspec.json.decode((_folder(host) / "before.json").read_bytes(), type=_Before)
    except (OSError, msgspec.DecodeError):
        return _Before()


def uninstall(say: Callable[[str], None]) -> Changes:
    """Only our own settings are put back, so that the owner's edits since the install stay."""
    host, result = Host(), Changes()
    plugins = host.section("plugins")
    if host.plugin_folder.exists() or _entry(plugins) or _folder(host).exists():
        result.backup = _back_up(host)
        if host.plugin_folder.exists():
            say(tr("Removing the plugin"))
            host.run("plugins", "uninstall", "jizhu", "--force")
            result.changed.append(tr("Remove the plugin"))
        restored: dict[str, Any] = {"entries": {"jizhu": None}}
        if _slot(plugins) in ("jizhu", None):
            before = _before(host)
            displaced = before.slot or _DEFAULT_SLOT
            restored["slots"] = {"memory": before.slot}
            if _entry(plugins, displaced).get("enabled") != before.enabled:
                restored["entries"][displaced] = {"enabled": before.enabled}
            result.changed.append(tr("Give the memory slot back to {displaced}", displaced=displaced))
        say(tr("Changing the config"))
        host.patch({"plugins": restored})
        shutil.rmtree(_folder(host), ignore_errors=True)
        result.changed += drop_keys("openclaw")
        for workspace in _workspaces(host).values():
            disconnect(workspace, "openclaw")
    try:
        result.changed += [tr('Remove the job "{name}"', name=name) for name in host.remove_jobs(KEY_PREFIX)]
        result.gateway = True
    except Unavailable:
        if result.changed:
            result.warnings.append(
                tr("No gateway is running. The upkeep jobs remove themselves once one is.")
            )
    return result
