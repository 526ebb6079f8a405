import hashlib
import subprocess

import pytest

from jizhu import JizhuError


def test_a_title_is_published_once_across_processes(plain_space):
    first = plain_space.json("publish", "claim", "小红书", "三步修好窑门", process=True)
    assert (first["granted"], first["state"], first["holder"]) == (True, "claimed", "workspace")
    assert "outcome unknown" in plain_space.run("publish", "claim", "xhs", "三步修好窑门", status=3).stdout

    plain_space.run("publish", "done", first["id"], "--url", "https://example.org/1")
    plain_space.at("2031-01-01T00:00:00Z")
    again = plain_space.json("publish", "claim", "小红书", "三步修好窑门", status=3)
    assert (again["granted"], again["id"], again["state"]) == (False, first["id"], "published")
    assert "https://example.org/1" in again["reason"]
    assert plain_space.memory.publish_claim("公众号", "三步修好窑门").granted


def test_sixteen_processes_get_one_grant(plain_space):
    command = plain_space.command("publish", "claim", "blog", "Firing a kiln")
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(16)]
    assert sorted(racer.wait() for racer in racers) == [0] + [3] * 15


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Firing a Kiln: Part 2", "  firing a kiln — part２!"),
        ("AI 记忆：三个坑", "ＡＩ记忆,三个坑。"),
        ("《窑门修复》🔥", "窯門修復"),
        ("Don't panic", "Dont\u200b panic"),
        ("Notes 2026-03-04", "notes 2026/03/04"),
        ("1,000 pots", "1000 pots"),
        ("C++ tips", "Ｃ＋＋tips"),
        ("🔥🔥", "🔥 🔥"),
    ],
)
def test_another_spelling_is_the_same_title(plain_space, first, second):
    assert plain_space.memory.publish_claim("Blog", first).granted
    assert not plain_space.memory.publish_claim(" blog", second).granted


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("C++ tips", "C# tips"),
        ("What is new in v1.2", "What is new in v12"),
        ("三步修好窑门", "三步修好窑门（附图）"),
        ("给智能体装上长期记忆的五个办法", "给智能体装上长期记忆的5个办法"),
        ("How we fixed the kiln door", "How I fixed the kiln door"),
    ],
)
def test_a_near_duplicate_is_granted_and_pointed_out(plain_space, first, second):
    for channel, title in (("blog", first), ("blog", "Glaze recipes"), ("forum", first)):
        plain_space.memory.publish_claim(channel, title)
    decision = plain_space.memory.publish_claim("blog", second)
    assert decision.granted
    assert [(claim.channel, claim.title) for claim in decision.similar] == [("blog", first)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("小红书-修窑 Day 1.lock", ""),
        ("2026-03-01_xiaohongshu_修窑-day-1.lock", "done"),
        ("修窑day1-xhs-20260301", ""),
        ("xhs/修窑 Day 1.lock", b"\xff\xfe\x00"),
        ("xhs/2026-03-01-修窑 Day 1.lock", ""),
        ("修窑 Day 1.lock", ""),
        ("xhs-修窑 Day 1.lock/pid", "4471"),
        ("a.json", '{"platform": "xhs", "title": "\\u4fee窑 Day 1", "time": "2026-03-01 09:00"}'),
        ("b.lock", "\ufeff平台：小红书\r\n标题：修窑 Day 1\r\n"),
        ("c.lock", '{"channel": "小红书", "title": "修窑 Day 1", "sta'),
        (hashlib.md5("修窑 Day 1\n".encode()).hexdigest() + ".lock", ""),
    ],
)
def test_a_hand_made_lock_counts_until_it_is_released(plain_space, name, content):
    plain_space.write(f".publish-locks/{name}", content)
    plain_space.write(".publish-locks/.gitkeep", "")
    memory = plain_space.memory
    refused = memory.publish_claim("小红书", "修窑 Day 1")
    assert not refused.granted
    assert [claim.id for claim in memory.publish_list().claims] == [refused.id]
    assert memory.publish_claim("小红书", "修窑 Day 2").granted

    memory.publish_release(refused.id, force=True)
    assert memory.publish_claim("小红书", "修窑 Day 1").granted


def test_a_hand_made_lock_for_another_channel_does_not_count(plain_space):
    plain_space.write(".publish-locks/zhihu-修窑.lock", "")
    assert plain_space.memory.publish_claim("小红书", "修窑").granted


def test_a_damaged_lock_still_holds(plain_space):
    granted = plain_space.memory.publish_claim("blog", "Kiln")
    plain_space.write(f".publish-locks/{granted.id}.json", "")
    assert plain_space.memory.publish_claim("blog", "Kiln").state == "claimed"
    assert not plain_space.memory.publish_claim("blog", "Kiln").granted


def test_only_an_unpublished_claim_is_released_without_force(plain_space):
    memory = plain_space.memory
    memory.publish_release(memory.publish_claim("blog", "../../Kiln").id)
    assert memory.publish_list().claims == []
    granted = memory.publish_claim("blog", "Kiln")
    assert memory.publish_done(granted.id) == memory.publish_done(granted.id)
    with pytest.raises(JizhuError, match="--force"):
        memory.publish_release(granted.id)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory: memory.publish_claim("blog", " "), "title is empty"),
        (lambda memory: memory.publish_claim("blog", "\u200b"), "blank"),
        (lambda memory: memory.publish_claim("blog", "x" * 20_000), "16 KB"),
        (lambda memory: memory.publish_done("../MEMORY.md"), "publish list"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(plain_space, call, message):
    before = plain_space.files()
    with pytest.raises(JizhuError, match=message):
        call(plain_space.memory)
    assert plain_space.files() == before
