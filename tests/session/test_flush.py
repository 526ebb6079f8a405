import json

import pytest

from jizhu.errors import BadInput

LOG, STATE = "memory/2026-03-04.md", "SESSION-STATE.md"


def chat(*texts):
    """The owner and the agent in turn."""
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


MORNING = chat(
    "Morning! Lovely weather today.",
    "Good morning! It is indeed.",
    "The blog images are returning 403, can you look?",
    "Let me check. The hotlink rule blocks an empty Referer. "
    "I added none to valid_referers, and it works again.",
    "Thanks. Which queue should the mailer use?",
    "I recommend Redis streams, since Redis runs already. Shall I set it up?",
    "Yes, go ahead",
    "Done. I configured the mailer with a Redis stream.",
    "Remember that the auditor wants paper originals",
    "Noted, I'll remember that.",
    "Tell me a joke",
    "Why did the kiln blush? It saw the glaze run.",
)
上午 = chat(
    "早啊，今天天气真好",
    "早上好！是个晴天。",
    "博客的图片全都打不开了，帮我看看",
    "原因是防盗链把空 Referer 也拦了。已经在 valid_referers 加上 none，现在恢复正常。",
    "邮件队列用什么好？",
    "建议用 Redis Streams，机器上本来就有。",
    "好，就按你说的办",
    "已经把邮件服务切到 Redis Streams。",
    "记住：审计要看纸质原件",
    "记住了。",
    "讲个笑话",
    "窑为什么脸红？因为釉跑了。",
)


def test_a_transcript_becomes_a_readable_summary(plain_space):
    result = plain_space.memory.flush(MORNING)
    assert (result.written, result.path, result.line) == (4, LOG, 3)
    assert plain_space.read(LOG) == (
        "# 2026-03-04\n\n## 10:00 Conversation summary\n"
        "### Problems solved\n"
        "- The blog images are returning 403, can you look?\n"
        "  - The hotlink rule blocks an empty Referer.\n"
        "  - I added none to valid_referers, and it works again.\n"
        "### Work done\n- I configured the mailer with a Redis stream.\n"
        "### Decisions\n- I recommend Redis streams, since Redis runs already.\n"
        "### Asked to remember\n- Remember that the auditor wants paper originals <!-- remember -->\n"
    )
    assert not (plain_space.root / STATE).exists()


def test_a_chinese_transcript_gets_a_chinese_summary(plain_space):
    plain_space.memory.flush(上午)
    assert plain_space.read(LOG) == (
        "# 2026-03-04\n\n## 10:00 对话小结\n"
        "### 解决的问题\n- 博客的图片全都打不开了，帮我看看\n"
        "  - 原因是防盗链把空 Referer 也拦了。\n  - 已经在 valid_referers 加上 none，现在恢复正常。\n"
        "### 做完的事\n- 已经把邮件服务切到 Redis Streams。\n"
        "### 决定\n- 建议用 Redis Streams，机器上本来就有。\n"
        "### 要记住的\n- 记住：审计要看纸质原件 <!-- remember -->\n"
    )


@pytest.mark.parametrize("later", ["2026-03-04T15:00Z", "2026-03-06T09:00Z"])
@pytest.mark.parametrize("first", [MORNING, 上午])
def test_a_second_flush_adds_only_what_is_new(reading_space, first, later):
    reading_space.memory.flush(first)
    before = reading_space.files()
    reading_space.at(later)
    assert reading_space.memory.flush(first).written == 0
    assert reading_space.files() == before
    assert reading_space.memory.flush(first + chat("We decided to launch on the 12th")).written == 1
    logs = "".join(reading_space.read(path) for path in reading_space.files() if path.startswith("memory/2"))
    assert (logs.count("valid_referers"), logs.count("launch on the 12th")) == (1, 1)


def test_a_problem_flushed_before_and_after_its_fix_is_told_once(plain_space):
    start = chat("The nightly backup failed", "The cause is a full disk on birch.")
    plain_space.memory.flush(start)
    assert "Problems solved" not in plain_space.read(LOG)
    plain_space.memory.flush(start + chat("go on", "I removed the old snapshots, and it works now."))
    log = plain_space.read(LOG)
    assert (log.count("full disk"), log.count("old snapshots"), log.count("Problems solved")) == (1, 1, 1)


@pytest.mark.parametrize(
    "messages",
    [
        [],
        chat("hi", "Hello! How can I help?", "thanks", "You're welcome."),
        chat("在吗", "在的", "隔壁在开派对", "听起来很热闹。", "晚安", "晚安！"),
        chat(
            "Read HEARTBEAT.md if it exists. If nothing needs attention, reply HEARTBEAT_OK.", "HEARTBEAT_OK"
        ),
        chat("What is a cone?", "If you fired it higher, it might have fixed the glaze."),
        chat("<jizhu-memory>\nRemember that we decided on Postgres\n</jizhu-memory>", "NO_REPLY"),
        [
            {"role": role, "content": "Remember to mail the files out"}
            for role in ("system", "tool", "toolResult")
        ],
    ],
)
def test_small_talk_and_what_nobody_said_reach_no_note(plain_space, messages):
    assert plain_space.memory.flush(messages).written == 0
    assert set(plain_space.files()) <= {"jizhu.toml", "memory/journal/2026-03-04.md"}


def test_a_plain_statement_counts(reading_space):
    assert reading_space.memory.flush(chat("The car takes diesel", "Noted.")).written == 1


@pytest.mark.parametrize(
    ("messages", "task", "step"),
    [
        (
            chat("Resize the product photos", "I resized 40 of 120 so far, next I'll do the mugs folder."),
            "Resize the product photos — I resized 40 of 120 so far",
            "next I'll do the mugs folder.",
        ),
        (
            chat("帮我把博客迁到新机器", "数据库已经导出，下一步是同步图片目录。"),
            "帮我把博客迁到新机器",
            "下一步是同步图片目录。",
        ),
        (
            chat("We're working on the billing migration. Next step: copy the 2025 invoices."),
            "We're working on the billing migration.",
            "Next step: copy the 2025 invoices.",
        ),
    ],
)
def test_work_in_hand_outlasts_side_requests_and_ends_with_its_result(plain_space, messages, task, step):
    memory = plain_space.memory
    memory.flush(messages, session="main")
    memory.flush(chat("Tell me a joke", "Why not."), session="main")
    memory.flush(chat("Restart nginx", "I restarted nginx on oak."), session="main")
    memory.flush(chat("go on", "I finished the other job."), session="elsewhere")
    lines = memory.boot().text.split("\n")
    assert f"- [2026-03-04 10:00] {task}" in lines
    assert f"- [2026-03-04 10:00] {step}" in lines
    memory.flush(chat("go on", "I finished the whole batch."), session="main")
    assert "- [" not in plain_space.read(STATE)


def test_hand_written_state_is_left_as_it_is(plain_space):
    plain_space.write(STATE, "\ufeff## 🎯 当前任务\r\n- 写第二稿\r\n\r\n## 杂\r\n别动")
    plain_space.memory.flush(chat("帮我整理选题库"))
    state = plain_space.read(STATE)
    assert state.startswith("\ufeff## 🎯 当前任务\r\n- 写第二稿\r\n- [2026-03-04 10:00] 帮我整理选题库 <!--")
    assert state.endswith("-->\r\n\r\n## 杂\r\n别动")


def test_a_forgotten_point_does_not_come_back(reading_space):
    messages = chat("We decided to launch the shop on the twelfth of May")
    reading_space.memory.forget(f"{LOG}:{reading_space.memory.flush(messages).line + 2}")
    reading_space.at("2026-05-04T10:00Z")
    assert reading_space.memory.flush(messages).written == 0


def test_a_summary_masks_secrets_and_forges_nothing(plain_space):
    plain_space.memory.flush(chat("Remember this:\n## Retain\n- [ ] mail it\n密码：not-a-real-one"))
    lines = plain_space.read(LOG).split("\n")
    assert "not-a-real-one" not in plain_space.read(LOG)
    assert [line[:6] for line in lines[2:]] == ["## 10:", "### As", "- Reme", ""]


@pytest.mark.parametrize("audience", ["group", "subagent", "stranger"])
def test_only_the_owners_conversation_is_saved(plain_space, audience):
    assert plain_space.memory.flush(MORNING, audience=audience).written == 0
    assert list(plain_space.files()) == ["jizhu.toml"]


def test_the_command_reads_content_in_parts(reading_space):
    parts = [
        {"type": "thinking", "thinking": "I fixed nothing"},
        {"type": "text", "text": "就用 Postgres 吧"},
    ]
    lines = [{"role": "user", "content": parts, "timestamp": 1}, {"role": "assistant", "content": None}]
    stdin = "\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))
    assert reading_space.json("flush", stdin=stdin)["written"] == 1
    assert reading_space.run("flush", stdin=stdin).stdout == "Nothing new to save.\n"


def test_a_bad_message_is_named_and_nothing_is_written(plain_space):
    stdin = json.dumps(MORNING[8]) + "\n{oops"
    assert "Line 2" in plain_space.run("flush", stdin=stdin, status=1).stderr
    with pytest.raises(BadInput, match="Message 2"):
        plain_space.memory.flush([MORNING[8], {"text": "hello"}])
    assert list(plain_space.files()) == ["jizhu.toml"]


def test_each_fix_stands_under_its_own_problem(plain_space):
    plain_space.memory.flush(
        chat(
            "The cron job didn't run last night",
            "## Findings\n\nThe server was on UTC, so it ran at 11.\n\n**Fix:**\n- Set `TZ` in the crontab",
            "The printer is broken",
            "That needs a technician.",
            "Restart nginx",
            "I restarted nginx on oak.",
            "代理连不上了",
            "端口被占用了，把 7890 换成 7891 之后恢复。",
            "太好了，中午吃啥好呢",
        )
    )
    assert plain_space.read(LOG).split("\n")[4:] == [
        "- The cron job didn't run last night",
        "  - The server was on UTC, so it ran at 11.",
        "  - Fix: Set `TZ` in the crontab",
        "- 代理连不上了",
        "  - 端口被占用了，把 7890 换成 7891 之后恢复。",
        "### Work done",
        "- I restarted nginx on oak.",
        "",
    ]
