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


def wipe(hub):
    shutil.rmtree(hub)
    subprocess.run(["git", "init", "-q", "--bare", hub], check=True)


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("loss", ["wiped", "wiped and set up again", "moved to an empty one"])
def test_a_hub_that_lost_its_claims_grants_none_until_they_are_back(node, hub, order, loss):
    a, b = map({name: node(name).memory for name in order}.get, "ab")
    if "moved" in loss:
        b.sync()
    a.publish_done(a.publish_claim("blog", "Kiln").id)
    wipe(hub)
    for each in (a, b) if loss != "wiped" else ():
        each.sync_setup(hub.with_name("new.git") if "moved" in loss else hub)
    for asking in (b, b):
        refused = asking.publish_claim("blog", "Kiln")
        assert (refused.granted, refused.state, "jizhu sync" in refused.reason) == (False, "unknown", True)
    a.sync()
    assert b.publish_claim("blog", "Kiln").state == "published"
    assert b.publish_claim("blog", "Glaze").granted


def test_a_hub_that_was_rolled_back_waits_for_every_node_or_for_the_owner(node, hub):
    a, b, _gone = node("a"), node("b"), node("gone")
    shutil.copytree(hub, hub.with_name("old"))
    b.memory.publish_claim("blog", "Ash")
    a.memory.publish_done(a.memory.publish_claim("blog", "Kiln").id)
    shutil.rmtree(hub)
    hub.with_name("old").rename(hub)
    assert "on: a, gone." in b.memory.publish_claim("blog", "Kiln").reason
    a.memory.sync()
    assert "on: gone." in node("new").memory.publish_claim("blog", "Glaze").reason
    b.run("publish", "resume")
    assert a.memory.publish_claim("blog", "Glaze").granted
    assert not b.memory.publish_claim("blog", "Kiln").granted
