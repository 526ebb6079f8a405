import shutil
import subprocess

import pytest

from jizhu import JizhuError


def states(node):
    return [(claim.title, claim.state) for claim in node.memory.publish_list().claims]


def test_ten_nodes_with_one_name_and_one_clock_get_one_grant(node):
    nodes = [node(f"{number}/workspace") for number in range(10)]
    commands = [each.command("publish", "claim", "blog", "Firing a kiln") for each in nodes]
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert sorted(racer.wait() for racer in racers) == [0] + [3] * 9
    assert all(states(each) == [("Firing a kiln", "claimed")] for each in nodes)


def test_any_node_settles_a_claim_for_all(node):
    a, b, c = node("a"), node("b"), node("c")
    first = a.memory.publish_claim("小红书", "三步修好窑门")
    refused = b.memory.publish_claim("xhs", "三步修好窑门！")
    assert (refused.granted, refused.holder) == (False, "a")
    b.memory.publish_release(first.id)
    a.memory.sync()
    assert states(a) == []
    assert b.memory.publish_claim("xhs", "三步修好窑门").granted
    c.memory.publish_done(first.id, url="https://example.org/1")
    with pytest.raises(JizhuError, match="--force"):
        b.memory.publish_release(first.id)
    assert "https://example.org/1" in a.memory.publish_claim("xhs", "三步修好窑门").reason
    assert a.memory.publish_claim("xhs", "三步修好窑门（附图）").similar


def test_without_the_hub_nothing_is_granted_or_released_but_done_is_kept(node, hub):
    a, b = node("a"), node("b")
    claim = a.memory.publish_claim("blog", "Kiln")
    hub.rename(hub.with_name("away"))
    refused = a.memory.publish_claim("blog", "Glaze")
    assert (refused.granted, refused.state, "no hub at" in refused.reason) == (False, "unknown", True)
    with pytest.raises(JizhuError, match="no hub at"):
        a.memory.publish_release(claim.id)
    assert a.memory.publish_done(claim.id).state == "published"
    hub.with_name("away").rename(hub)
    a.memory.sync()
    assert b.memory.publish_claim("blog", "Kiln").state == "published"


def test_older_and_hand_made_locks_reach_the_hub_and_outlive_a_wipe(plain_space, node, hub):
    plain_space.memory.publish_claim("blog", "Kiln")
    plain_space.write(".publish-locks/xhs-修窑.lock", "")
    for name in "ab":
        plain_space.memory.sync_setup(hub)
        plain_space.memory.sync()
        other = node(name).memory
        assert not other.publish_claim("blog", "Kiln").granted
        assert not other.publish_claim("小红书", "修窑").granted
        shutil.rmtree(hub)


def test_a_member_without_a_hub_asks_its_teams(plain_space, node, tmp_path):
    syncing, far = node("syncing"), node("far")
    for member in (syncing, plain_space):
        member.memory.team_join(tmp_path / "team", publish=True)
    syncing.memory.sync()
    assert far.memory.publish_claim("blog", "Kiln").granted
    assert not plain_space.memory.publish_claim("blog", "Kiln").granted
