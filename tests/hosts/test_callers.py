import msgspec
import pytest

from jizhu.hosts.openclaw.callers import Origin

OWNER = {"channel": "telegram", "sender": "11"}
GROUP = {"workspace": "", "session": "agent:main:telegram:group:-5"}
RELAYED = {"provenance": "inter_session"}


@pytest.mark.parametrize(
    ("key", "seen", "role"),
    [
        ("main", OWNER, "owner"),
        ("main", {"channel": "telegram", "sender": "22"}, "group"),
        ("main", {"channel": "discord", "sender": "11"}, "group"),
        ("main", {"channel": "whatsapp", "sender": "+4477"}, "owner"),
        ("main", {"channel": "telegram", "sender": "*"}, "group"),
        ("main", {"channel": "telegram"}, "group"),
        ("main", {"channel": "slack", "sender": "U1", "vouched": True}, "owner"),
        ("main", OWNER | {"vouched": False}, "group"),
        ("main", OWNER | {"inGroup": True}, "group"),
        ("telegram:group:-5:topic:3", OWNER, "group"),
        ("discord:channel:9", {"vouched": True}, "group"),
        ("group", {}, "owner"),
        ("notes", {}, "owner"),
        ("notes", {"scopes": ["operator.write"]}, "group"),
        ("main", {"channel": "webchat", "sender": "ui", "scopes": ["operator.admin"]}, "owner"),
        ("main", {"channel": "webchat", "sender": "ui"}, "group"),
        ("main", {"channel": "telegram", "sender": "22", "scopes": ["operator.admin"]}, "group"),
        ("subagent:1", OWNER, "subagent"),
        ("subagent:1", {"source": GROUP | RELAYED}, "group"),
        ("cron:7:run:1", {"trigger": "cron"}, "subagent"),
        ("hook:mail", {"trigger": "cron"}, "group"),
        ("main", {"trigger": "heartbeat"}, "owner"),
        ("main", {"trigger": "heartbeat", "earlier": "group"}, "group"),
        ("main", {"trigger": "heartbeat", "earlier": "group", "channel": "telegram", "chat": "11"}, "owner"),
        ("telegram:direct:22", {"trigger": "heartbeat"}, "group"),
        ("telegram:direct:11", {"trigger": "heartbeat"}, "owner"),
        ("main", RELAYED | {"earlier": "owner"}, "owner"),
        ("main", RELAYED | {"earlier": "owner", "source": GROUP | RELAYED}, "group"),
        ("internal-session-effects:1", {"trigger": "memory", "source": GROUP | RELAYED}, "group"),
        ("internal-session-effects:incognito-1", {"trigger": "memory"}, "group"),
    ],
)
def test_who_is_asking(key, seen, role):
    known = {"workspace": "", "session": f"agent:main:{key}", "owners": ["Telegram:11", "+4477", "*"]}
    assert msgspec.convert(known | seen, Origin).role() == role
