import pytest

from jizhu.hosts.openclaw.advice import warnings

OWNED = {"ownerAllowFrom": ["telegram:11"]}
ALONE = {"dmPolicy": "allowlist", "allowFrom": [11]}


def advised(telegram, commands=OWNED, session=None, **options):
    config = {
        "channels": {"defaults": {}, "telegram": telegram},
        "commands": commands,
        "session": session or {},
    }
    return " ".join(warnings(config.get, **options))


@pytest.mark.parametrize(
    "door",
    [
        ALONE | {"allowFrom": [11, 22]},
        {"dmPolicy": "open", "allowFrom": ["*"]},
        {"dm": {"policy": "allowlist", "allowFrom": ["22"]}},
        ALONE | {"accounts": {"shop": {"allowFrom": ["22"]}}},
    ],
)
def test_other_peoples_messages_are_warned_of_until_they_are_separated(door):
    assert "Other people's direct messages on telegram" in advised(door)
    assert advised(door, session={"dmScope": "per-channel-peer"}) == ""


@pytest.mark.parametrize(
    "door", [ALONE, {"dmPolicy": "disabled", "allowFrom": ["*"]}, {"enabled": False, "dmPolicy": "open"}]
)
def test_an_owner_alone_is_not_warned(door):
    assert advised(door, with_precautions=True) == ""


def test_pairing_is_the_default_and_gets_a_precaution():
    assert advised({}) == ""
    assert "If you pair anyone else on telegram" in advised({}, with_precautions=True)


def test_a_missing_owner_and_shared_groups_come_with_their_remedies():
    assert """ownerAllowFrom '["telegram:YOUR_ID"]'""" in advised(ALONE, commands={"ownerAllowFrom": ["*"]})
    assert "unset session.groupScope" in advised(ALONE, session={"groupScope": "main"})
