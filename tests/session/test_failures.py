"""Five ways in which agents have failed their owners. Every step is a process of its own."""

import json

import pytest


@pytest.fixture(params=["zh", "en"])
def say(request):
    return lambda zh, en: zh if request.param == "zh" else en


@pytest.mark.slow
def test_one_correction_is_enough(reading_space, say):
    correction = say("不对，公众号标题不要加感叹号", "No, newsletter titles never take an exclamation mark")
    assert reading_space.json("turn", correction)["kept"][0]["kind"] in ("correction", "preference")
    assert correction in reading_space.json("boot")["text"]

    # Weeks of other talk push it out of the state file, and upkeep archives its log.
    talk = (say(f"第{n}号货架的上限是{n}0公斤", f"Shelf {n} holds {n}0 kilos at most") for n in range(130))
    reading_space.at("2026-03-05T10:00Z")
    reading_space.run(
        "turn", "--batch", "--no-recall", stdin="\n".join(json.dumps({"text": t}) for t in talk)
    )
    reading_space.at("2026-05-01T10:00Z")
    reading_space.run("tidy")
    assert correction not in reading_space.read("SESSION-STATE.md")
    assert correction in reading_space.json("boot")["text"]
    assert correction in reading_space.json("turn", say("公众号标题", "newsletter titles"))["context"]


def test_four_tasks_reported_done_are_not_asked_about_again(reading_space, say):
    *done, left = say(
        ["发小红书", "续费域名", "寄合同", "提交报销单", "给窑换加热丝"],
        [
            "Publish the blog post",
            "Renew the domain",
            "Send the contract",
            "Submit the expenses",
            "Fix the kiln",
        ],
    )
    reading_space.write("active-tasks.md", "".join(f"- [ ] {title}\n" for title in (*done, left)))
    reports = say(
        ["那篇小红书已经发了", "域名续费了，合同也寄了", "报销单提交了", "窑的加热丝换了吗？"],
        [
            "I published the blog post",
            "Renewed the domain and sent the contract",
            "The expenses are submitted",
            "Did you fix the kiln?",
        ],
    )
    assert [task["title"] for text in reports for task in reading_space.json("turn", text)["closed"]] == done

    reading_space.at("2026-03-04T15:00Z")
    assert [task["title"] for task in reading_space.json("task", "list")["tasks"]] == [left]
    text = reading_space.json("boot")["text"]
    assert [title for title in (*done, left) if f"open: {title}" in text] == [left]
    assert all(say(f"完成：{title}", f"Done: {title}") in text for title in done)


def test_an_article_is_not_posted_twice(plain_space, say):
    title, retyped = say(("我给五个 AI 排了班", "我给五个ＡＩ排了班！"), ("Firing a Kiln", "firing a  kiln."))
    claim = plain_space.json("publish", "claim", "blog", title)
    assert f"claimed, outcome unknown: blog: {title}" in plain_space.json("boot")["text"]
    plain_space.run("publish", "done", claim["id"])

    plain_space.at("2026-03-05T09:00Z")
    assert f"published: blog: {title}" in plain_space.json("boot")["text"]
    assert not plain_space.json("publish", "claim", "blog", retyped, status=3)["granted"]


def test_a_compaction_loses_no_decision(reading_space, say):
    decisions = say(
        ["数据库就用 Postgres", "上线时间定在十二号", "安卓版这个季度不做了"],
        ["Let's go with Postgres", "Final call: launch on the 12th", "We're dropping the Android version"],
    )
    for hour, decision in enumerate(decisions, 8):
        reading_space.at(f"2026-03-04T{hour:02}:00Z")
        reading_space.run("turn", decision, "--session", "main", "--no-recall")
    notice, photos = say(("发停水通知", "压缩产品照片"), ("Post the notice", "Resize the photos"))
    reading_space.write("active-tasks.md", f"- [ ] {notice}\n- [ ] {photos}\n")
    reading_space.run("task", "done", notice)
    reading_space.run("task", "start", photos)
    assert all(decision in reading_space.json("boot")["text"] for decision in decisions)

    step = say("下一步处理杯子那个文件夹。", "Next I'll do the mugs folder.")
    transcript = [
        *(("user", text) for text in decisions),
        ("user", say("帮我", "") + photos),
        ("assistant", step),
    ]
    lines = "\n".join(json.dumps({"role": role, "content": content}) for role, content in transcript)
    assert reading_space.json("flush", "--session", "main", stdin=lines)["written"] == 3
    text = reading_space.json("boot", "--budget", 500)["text"]
    assert [text.count(decision) for decision in decisions] == [1, 1, 1]
    assert all(told in text for told in (step, f"doing: {photos}", say("完成：", "Done: ") + notice))


def test_an_old_and_a_new_rule_are_never_both_current(plain_space, say):
    old, new, question = say(
        ("发布窗口是每周三晚上", "发布窗口是每周四上午", "发布窗口"),
        ("The release window is Wednesday night", "The release window is Thursday morning", "release window"),
    )
    plain_space.write("MEMORY.md", f"## {say('规则', 'Rules')}\n- {old}\n")
    plain_space.write("memory/2026-03-03.md", f"## Retain\n- W: {old}\n")
    plain_space.run("turn", say("记住：", "Remember: ") + old)
    plain_space.at("2026-03-04T11:00Z")
    plain_space.run("remember", new, "--kind", "rule", "--replaces", "MEMORY.md:2")

    for text in (
        plain_space.json("boot")["text"],
        plain_space.json("turn", question, "--no-write")["context"],
    ):
        assert (new in text, old in text) == (True, False)
    first, *others = plain_space.json("recall", question)["hits"]
    assert (new in first["text"], first["status"]) == (True, "current")
    assert {hit["status"] for hit in others if old in hit["text"]} == {"superseded"}


def test_a_long_memory_file_is_not_cut_in_silence(plain_space):
    notes = "".join(f"- Shelf {n} of the storeroom holds glaze buckets and spare cones\n" for n in range(240))
    plain_space.write("MEMORY.md", f"# MEMORY.md\n{notes}- Never fire celadon on a Sunday\n")
    plain_space.write("memory/2026-03-03.md", "## Retain\n- W @kiln: Always unplug the kiln before leaving\n")
    memory, before = plain_space.memory, plain_space.read("MEMORY.md")
    assert len(before) > 15_000

    briefing = memory.boot(budget=2000)
    assert "MEMORY.md" in str(briefing.omitted)
    assert any("limit of 12,000" in finding.message for finding in memory.doctor().findings)
    assert memory.recall("celadon Sunday").hits[0].ref == "MEMORY.md:242"
    memory.reflect()
    assert len(plain_space.read("MEMORY.md")) <= len(before)
