"""What stands on every turn, reminders, and what boot does with its spare room."""

import msgspec
import pytest

from jizhu import tools
from jizhu.conversation.boot import Held
from jizhu.errors import BadInput
from jizhu.hosts.context import Asked, context
from jizhu.hosts.spaces import Space
from jizhu.text.tokens import count_tokens

MUST_READ = "memory/shared/must-read.md"
FILES = {
    "SOUL.md": "Be plain.\n",
    "MEMORY.md": "## Rules\n- No walnuts heron-731 <!-- cues: restaurant, 订餐 -->\n",
    "SESSION-STATE.md": "## Current task\n- Second draft heron-731\n",
    "active-tasks.md": "- [ ] Order glaze heron-731\n- [x] Pay rent\n- [ ] Call the bank\n",
    "memory/preferences.md": "- Aisle seats heron-731\n",
    MUST_READ: "- Never deploy on Friday\n",
    "shared-knowledge/standards/writing.md": "- No exclamation marks\n",
    "memory/2026-01-09.md": "## Retain\n- [2026-01-09 08:00] O: Short replies heron <!-- preference -->\n",
    "memory/2026-03-04.md": "- Lit the kiln\n",
}


@pytest.fixture
def lived_in(plain_space):
    for path, text in FILES.items():
        plain_space.write(path, text)
    return plain_space


def test_even_small_talk_is_given_the_rules_the_tasks_and_the_work_state(lived_in):
    turn = lived_in.memory.turn("早")
    told = ("walnuts", "Second draft", "Order glaze", "Aisle", "Friday", "exclamation", "Short replies")
    assert [turn.standing.count(words) for words in told] == [1] * len(told)
    assert not [words for words in ("Pay rent", "Lit the kiln", "<!--", "订餐") if words in turn.standing]
    assert (turn.context, turn.reminders) == ("", "")
    lived_in.at("2026-03-04T17:45Z")
    assert lived_in.memory.turn("What is a kiln?").standing == turn.standing
    assert lived_in.memory.turn("早", recall=False).standing == ""


def test_an_addition_goes_with_the_turn_and_leaves_the_block_as_it_was(lived_in):
    first = lived_in.memory.standing()
    lived_in.write(MUST_READ, "- Ask before deleting\n- Never deploy on Friday\n")
    lived_in.memory.task_add("Sand the shelves")
    second = lived_in.memory.standing(held=first.held)
    assert second.text == first.text
    assert [words in second.new for words in ("Ask before", "Sand the", "Friday")] == [True, True, False]
    assert lived_in.memory.standing(held=second.held) == second


@pytest.mark.parametrize("how", ["edited", "closed", "erased"])
def test_what_has_ended_leaves_the_block_at_once(lived_in, how):
    held = lived_in.memory.standing().held
    words, end = {
        "edited": ("Friday", lambda: lived_in.write(MUST_READ, "- Never deploy on Monday\n")),
        "closed": ("Call the bank", lambda: lived_in.memory.task_done("Call the bank")),
        "erased": ("walnuts", lambda: lived_in.memory.forget("MEMORY.md:2", erase=True)),
    }[how]
    end()
    after = lived_in.memory.standing(held=held)
    assert (words in after.text, after.new, "Order glaze" in after.text) == (False, "", True)


def test_many_additions_are_taken_into_the_block(lived_in):
    held = lived_in.memory.standing().held
    lived_in.write(MUST_READ, FILES[MUST_READ] + "".join(f"- Kiln rule number {n}\n" for n in range(80)))
    after = lived_in.memory.standing(held=held)
    assert ("number 79" in after.text, after.new) == (True, "")


def test_progress_that_each_reply_rewrites_costs_the_cache_only_once(lived_in):
    held, texts = None, []
    for step in range(4):
        lived_in.write(
            "SESSION-STATE.md", f"## Next step\n- [2026-03-04 09:00] Step {step} <!-- session:ab -->\n"
        )
        standing = lived_in.memory.standing(held=held)
        held, given = standing.held, standing.text + standing.new
        assert (given.count("] Step "), f"Step {step}" in given) == (1, True)
        texts.append(standing.text)
    assert len(set(texts[1:])) == 1


def test_a_huge_must_read_and_500_tasks_stay_in_budget_and_say_what_is_missing(lived_in):
    lived_in.write(MUST_READ, "".join(f"- 第{n}条：出窑前先看温度\n" for n in range(9000)))
    tasks = [f"- [ ] Old errand {n}, due 2025-06-{n % 28 + 1:02}\n" for n in range(499)]
    lived_in.write("active-tasks.md", "".join(tasks) + "- [ ] Collect the van, due 2026-03-04\n")
    standing = lived_in.memory.standing()
    assert 2300 < count_tokens(standing.text) <= 2500
    assert all(words in standing.text for words in ("第0条", "Collect the van", "Second draft", "walnuts"))
    assert f"Left out: {MUST_READ} (most), active-tasks.md (" in standing.text
    assert "of 500 entries" in standing.text
    assert count_tokens(standing.reminders) < 300
    assert standing.reminders.index("Due today: Collect the van") < standing.reminders.index("Old errand")
    assert "495 more" in standing.reminders
    with pytest.raises(BadInput, match="1 or more"):
        lived_in.memory.standing(budget=0)


@pytest.mark.parametrize(("audience", "has_rules"), [("subagent", True), ("group", False), ("?", False)])
def test_others_get_nothing_private_even_with_the_owners_hashes(lived_in, audience, has_rules):
    lived_in.memory.task_add("Buy a gift heron-731, due 2026-03-04")
    held = lived_in.memory.standing().held
    for keeps_history in (False, True):
        given = lived_in.memory.standing(audience=audience, held=held, keeps_history=keeps_history)
        text = given.text + given.new + given.reminders
        assert not [words for words in ("heron-731", "preferences.md", "active-tasks") if words in text]
    turn = lived_in.memory.turn("早", audience=audience)
    assert ("Friday" in turn.standing, "heron" in turn.standing, turn.reminders) == (has_rules, False, "")
    assert "heron-731" not in lived_in.memory.boot(audience=audience).text


def test_in_a_project_its_own_notes_and_tasks_stand_and_no_others(lived_in):
    for name in ("atlas", "blog"):
        lived_in.write(f"memory/projects/{name}.md", f"- Page of {name}\n")
        lived_in.memory.task_add(f"Errand of {name}, due 2026-03-04", project=name)
    lines = (f"- [2026-03-04 09:00] Said in {name} <!-- project:{name} -->\n" for name in ("atlas", "blog"))
    lived_in.write("SESSION-STATE.md", "## Preferences\n" + "".join(lines))
    standing = lived_in.memory.standing(project="Atlas")
    for text in (standing.text + standing.reminders, lived_in.memory.boot(project="Atlas").text):
        assert all(words in text for words in ("Page of atlas", "Errand of atlas", "Said in atlas", "Aisle"))
        assert "blog" not in text
    assert "Errand of blog" in lived_in.memory.standing().text


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("3月25号提醒我给朵朵买礼物", "给朵朵买礼物"),
        ("Remind me on March 25 to cancel the Figma seat.", "cancel the Figma seat"),
        ("Remind me to renew my passport in three weeks", "renew my passport"),
    ],
)
def test_a_reminder_comes_up_from_its_day_until_it_is_dealt_with(plain_space, message, title):
    memory = plain_space.memory
    memory.turn(message)
    plain_space.at("2026-03-24T23:00Z")
    assert memory.turn("早").reminders == ""
    plain_space.at("2026-03-25T00:10Z")
    assert f"Due today: {title}" in memory.turn("早").reminders
    assert "due TODAY" in memory.boot(heartbeat=True).text
    plain_space.at("2026-03-27T09:00Z")
    assert f"Overdue since 2026-03-25: {title}" in memory.turn("thanks").reminders
    memory.task_done(title)
    assert memory.turn("thanks").reminders == ""


def test_a_reminders_day_is_the_owners(plain_space):
    plain_space.settings('timezone = "Asia/Shanghai"')
    plain_space.memory.task_add("Pay the water bill, due tomorrow")
    plain_space.at("2026-03-04T16:30Z")
    assert "Due today: Pay the water bill" in plain_space.memory.standing().reminders


@pytest.mark.parametrize(
    ("path", "text", "shown"),
    [
        ("SESSION-STATE.md", "## Details\n- [2026-02-20 09:00] Dentist tomorrow\n", "tomorrow (2026-02-21)"),
        ("memory/2026-03-03.md", "- 明天去看牙\n", "明天（2026-03-04）"),
        ("memory/2026-02-10.md", "## Retain\n- W: Ana flies in tomorrow\n", "tomorrow (2026-02-11)"),
        ("MEMORY.md", "## 2026-01-05\n- The plumber comes tomorrow\n", "tomorrow (2026-01-06)"),
        ("MEMORY.md", "- Each evening, plan for tomorrow\n", "for tomorrow\n"),
    ],
)
def test_an_old_tomorrow_is_shown_with_the_day_that_it_meant(plain_space, path, text, shown):
    plain_space.write(path, text)
    assert shown in plain_space.memory.boot().text


@pytest.mark.parametrize(
    ("said", "asked", "shown"),
    [
        ("My dentist appointment is tomorrow", "When is my dentist appointment?", "tomorrow (2026-03-05)"),
        ("下周一去医院复查牙齿", "什么时候去医院复查牙齿", "下周一（2026-03-09）"),
    ],
)
def test_a_recalled_tomorrow_has_its_day_too(plain_space, said, asked, shown):
    plain_space.memory.turn(said, recall=False)
    plain_space.at("2026-03-12T10:00Z")
    assert shown in plain_space.run("recall", asked).stdout
    assert shown in str(tools.call(plain_space.memory, tools.Caller(), "memory_search", {"query": asked}))


def test_spare_room_goes_to_current_notes_from_the_newest_back(plain_space):
    memory = plain_space.memory
    for day in range(1, 26):
        plain_space.at(f"2026-02-{day:02}T10:00Z")
        memory.remember(f"Shelf {day} holds the glazes of week {day}", kind="lesson" if day % 2 else None)
    memory.remember("Shelf 24 is empty", replaces=memory.remember("Shelf 24 holds the glazes of week 24").id)
    plain_space.write(
        "memory/2026-02-26.md",
        "- Chatter\n## Retain\n- W: Away <!-- until: 2026-03-03 -->\n- W: Van is red <!-- cues: car -->\n",
    )
    plain_space.write(
        "memory/journal/2026-03-04.md", "- [09:50] Hello there\n- [09:50] ↳ A reply <!-- reply:a -->\n"
    )
    plain_space.write("memory/people.md", "- Ana is the landlord\n")
    plain_space.at("2026-03-04T10:00Z")
    whole = memory.boot()
    assert all(
        words in whole.text for words in ("Shelf 1 ", "Shelf 2 ", "24 is empty", "Van is red\n", "landlord")
    )
    assert not [words for words in ("week 24", "Away", "Chatter", "A reply", "cues") if words in whole.text]
    tight = memory.boot(budget=400)
    days = [day for day in range(1, 26) if f"Shelf {day} " in tight.text]
    assert 3 < len(days) < 20
    assert days == list(range(days[0], 26))
    assert (tight.omitted, tight.tokens <= 400) == ([], True)


class Conversation:
    """In a host that keeps what it is given, and takes only so much at once."""

    def __init__(self, space):
        space.memory.learning_notice()
        self._space, self._held = Space(space.root), None

    def given(self, text=""):
        asked = Asked(
            role="owner",
            text=text,
            fresh=not text,
            seconds=60,
            budget=2300,
            keeps_history=True,
            held=self._held,
        )
        result = context(self._space, asked)
        self._held = msgspec.json.decode(msgspec.json.encode(result.held), type=Held)
        assert (result.standing, count_tokens(result.text) <= 2300) == ("", True)
        return result.text


def test_a_host_that_keeps_history_is_given_each_thing_once(lived_in):
    lived_in.write("memory/topics/boiler.md", "- The boiler code is 4417.\n")
    lived_in.memory.task_add("Collect the van, due 2026-03-04")
    talk = Conversation(lived_in)
    start = talk.given()
    assert [start.count(words) for words in ("Friday", "Be plain", "Lit the kiln", "Due today")] == [1] * 4
    assert talk.given("thanks") == ""
    assert ["4417" in talk.given("What is the boiler code?") for _ in range(2)] == [True, False]
    lived_in.write(MUST_READ, FILES[MUST_READ] + "- Ask before deleting\n")
    added = talk.given("thanks")
    assert ("Ask before" in added, "Friday" in added, talk.given("thanks")) == (True, False, "")
    lived_in.memory.task_done("Call the bank")
    restated = talk.given("thanks")
    assert [words in restated for words in ("has ended", "Order glaze", "the bank")] == [True, True, False]
    lived_in.at("2026-03-05T10:00Z")
    assert ["Overdue since" in talk.given("thanks") for _ in range(2)] == [True, False]


def test_a_hosts_limit_holds_with_large_files_and_the_giving_ends(lived_in):
    lived_in.write(MUST_READ, "".join(f"- 第{n}条：出窑前先看温度\n" for n in range(900)))
    lived_in.write("active-tasks.md", "".join(f"- [ ] Errand {n}, due 2026-03-04\n" for n in range(500)))
    talk = Conversation(lived_in)
    assert "第0条" in talk.given()
    assert talk.given("thanks") == ""
