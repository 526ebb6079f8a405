import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from upkeep_support import assert_each_line_kept_once, hot_tokens, memory_files, section, with_budget

PINNED = """# MEMORY

## 身份
- 我叫小满

## 🔒 Iron rules
- No deploys on Friday

## Money
- Any refund needs Mara's approval
- 单笔超过 200 元的支出要老岑点头
"""


@pytest.fixture
def space(plain_space):
    with_budget(plain_space, 300)
    return plain_space


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").rstrip().encode()]
)
def test_detail_moves_behind_a_pointer_and_the_pinned_lines_stay(space, saved):
    money = "".join(f"- Supplier {n} sends a bill each month\n" for n in range(20))
    space.write("MEMORY.md", saved(PINNED + money + "\n" + section("Servers", 30) + section("Lessons", 20)))
    before = memory_files(space.root)
    result = space.json("slim")
    assert {(action["action"], action["from"]) for action in result["actions"]} == {("move", "MEMORY.md")}
    assert hot_tokens(space) <= 300
    assert_each_line_kept_once(before, memory_files(space.root))
    hot = space.read("MEMORY.md")
    assert all(line in hot for line in PINNED.splitlines())
    assert all(action["to"] in hot for action in result["actions"])
    assert "Lessons detail 3" in space.read("bank/lessons-learned.md")
    assert space.memory.recall("Servers detail 0").hits[0].path == "bank/topics/servers.md"
    assert space.memory.slim().actions == []


def test_a_file_within_its_budget_is_left_alone(space):
    space.write("MEMORY.md", PINNED + section("Servers", 5))
    before = space.files()
    assert space.memory.slim().actions == []
    assert space.files() == before


def test_a_dry_run_lists_the_same_moves_and_changes_nothing(space):
    space.write("MEMORY.md", PINNED + section("Servers", 50))
    before = space.files()
    planned = space.memory.slim(dry_run=True).actions
    assert planned
    assert space.files() == before
    assert space.memory.slim().actions == planned


def test_tables_fences_and_nested_lists_move_whole(space):
    table = "| host | role |\n|---|---|\n" + "".join(f"| db-{n} | replica |\n" for n in range(30))
    fence = "```sh\n# not a heading\n\n" + "restart the thing now\n" * 30 + "```\n"
    nested = "- The kiln\n" + "".join(f"  - shelf {n} is warped\n" for n in range(30))
    space.write("MEMORY.md", f"{PINNED}\n## Plant\n\n{table}\n{fence}\n{nested}")
    space.memory.slim()
    both = space.read("bank/topics/plant.md") + space.read("MEMORY.md")
    assert hot_tokens(space) <= 300
    assert all(part in both for part in (table, fence, nested))


def test_what_is_recalled_and_preferences_and_tasks_outlast_other_detail(space):
    used = "## Wifi\n- The guest network is called heron\n\n"
    tasks = "## To do\n- [ ] Order clay\n"
    space.write(
        "MEMORY.md", used + section("Preferences", 10) + section("Servers", 25) + section("Pets", 25) + tasks
    )
    space.memory.recall("guest network heron")
    space.memory.slim()
    assert all(part in space.read("MEMORY.md") for part in (used, section("Preferences", 10), tasks))


def test_pinned_lines_over_the_budget_are_reported_and_not_moved(space):
    space.write("MEMORY.md", section("铁律", 60))
    result = space.memory.slim()
    assert result.actions == []
    assert "over its budget" in result.warnings[0]


def test_a_section_about_someone_joins_their_page_outside_the_derived_block(space):
    space.memory.remember("Pays by transfer", about="Marrowgate")
    space.memory.reflect()
    space.write("MEMORY.md", section("Marrowgate", 60))
    space.memory.slim()
    page = space.read("bank/entities/Marrowgate.md")
    assert page.index("detail 0") < page.index("derived:start")


def test_private_lines_never_move_into_a_public_folder(space):
    with_budget(space, 300, 'public = ["bank"]\n')
    space.write("MEMORY.md", section("Health", 60))
    space.memory.slim()
    assert hot_tokens(space) <= 300
    assert space.memory.recall("Health detail", audience="group").hits == []


def test_a_long_state_file_is_slimmed_and_keeps_the_task_in_hand(space):
    space.write("MEMORY.md", PINNED)
    space.write(
        "SESSION-STATE.md", "# State\n\n## Current task\n- Mend the kiln\n\n" + section("Scratch", 60)
    )
    before = memory_files(space.root)
    space.memory.slim()
    assert hot_tokens(space) <= 300
    assert space.read("MEMORY.md") == PINNED
    assert "Mend the kiln" in space.read("SESSION-STATE.md")
    assert "bank/topics/earlier-sessions.md" in space.read("SESSION-STATE.md")
    assert_each_line_kept_once(before, memory_files(space.root))
    assert space.memory.slim().actions == []


def test_old_captured_lines_go_to_the_log_before_memory_is_touched(space):
    with_budget(space, 700)
    lines = "".join(f"- [2026-03-01 09:{n:02}] Door {n} has the code 44{n}\n" for n in range(50))
    space.write("SESSION-STATE.md", f"## Details\n{lines}")
    space.write("MEMORY.md", section("Servers", 10))
    assert [action.to for action in space.memory.slim().actions] == ["memory/2026-03-04.md"]
    assert hot_tokens(space) <= 700
    assert "Door 0 " in space.read("memory/2026-03-04.md")
    assert "Door 49 " in space.read("SESSION-STATE.md")


def test_the_limit_on_characters_holds_too(space):
    space.settings('[budgets]\nmemory_characters = 500\n[models]\nencoder = "none"\n')
    space.write("MEMORY.md", section("Servers", 30))
    space.memory.slim()
    assert len(space.read("MEMORY.md")) <= 500


def test_a_note_whose_last_day_is_over_leaves(space):
    space.write("MEMORY.md", "- No posts this week <!-- until: 2026-03-01 -->\n- Be brief\n")
    assert [action.action for action in space.memory.slim().actions] == ["retire"]
    assert space.read("MEMORY.md") == "- Be brief\n"


@pytest.mark.parametrize(
    ("title", "rule"),
    [
        ("提交方式（2026-03-30）", "改完直接推到 dev 分支"),
        ("Commit style (2026-03-30)", "Push straight to dev"),
    ],
)
def test_a_dated_rule_is_no_history_and_outlasts_blurbs(space, title, rule):
    blurbs = "".join(
        f"## Product {n}\n\n{'It is a fine thing that many people enjoy. ' * 6}\n\n" for n in range(6)
    )
    space.write("MEMORY.md", f"# MEMORY\n\n## {title}\n- {rule}\n\n{blurbs}")
    assert space.memory.slim().actions
    assert f"## {title}\n- {rule}" in space.read("MEMORY.md")


@pytest.mark.parametrize("title", ["{} (2026-02-1{})", "2026-02-1{1} {0}"])
def test_the_pointers_name_all_that_is_behind_them(space, title):
    with_budget(space, 600)
    subjects = ["Kiln", "Glaze", "Rent", "Van", "Clay", "Fair", "Taxes", "Shelves", "Courses", "Website"]
    space.write("MEMORY.md", "".join(section(title.format(name, n), 12) for n, name in enumerate(subjects)))
    assert len(space.memory.slim().actions) >= 6
    assert all(name.lower() in space.read("MEMORY.md").lower() for name in subjects)
    assert space.memory.changes().changes[0].summary.endswith("sections out of hot memory")


def test_the_reader_finds_a_live_rule_among_detail(space):
    rule = "- 以后改完直接推到 dev 分支，不用开 PR\n"
    counts = "".join(f"- 第 {n} 批货有 {n + 20} 箱\n" for n in range(30))
    space.with_reader("[budgets]\nhot = 150\n").write("MEMORY.md", f"## 2026-03-01\n{rule}{counts}")
    assert space.memory.slim().actions
    assert rule in space.read("MEMORY.md")


BLOCKS = (
    "- item {n} with some more words",
    "- 同样的一行，重复出现",
    "- parent {n}\n  - child {n}\n\n    more of child {n}",
    "1. step {n} of the list",
    "\nA paragraph {n} that is\nwrapped over two lines.\n",
    "\n| a{n} | b |\n|---|---|\n| c{n} | d |\n",
    "\n```\ncode {n}\n\n- not an item {n}\n```\n",
    "\n> a quote {n}\n",
    "\n**Label {n}:**",
    "\n---\n",
    "\n## Servers\n",
    "\n## Topic {n}\n",
    "\n### Part\n",
    "\n# Big {n}\n",
    "\n## Empty {n}\n## Lessons\n",
    "- bad byte \udcff {n}",
    "<!-- a comment {n} -->",
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(BLOCKS), min_size=25, max_size=60), st.booleans())
def test_no_line_of_any_file_is_lost_reworded_or_doubled(make_space, tmp_path_factory, blocks, open_fence):
    space = make_space(tmp_path_factory.mktemp("slim"))
    with_budget(space, 150)
    text = (
        "\n".join(block.format(n=n) for n, block in enumerate(blocks)) + "\n~~~\nnever closed\n" * open_fence
    )
    space.write("MEMORY.md", text.encode(errors="surrogateescape"))
    before = memory_files(space.root)
    result = space.memory.slim()
    after = memory_files(space.root)
    assert_each_line_kept_once(before, after)
    headings = {line for line in text.split("\n") if line.startswith("#")}
    assert all(any(line.encode() in data for data in after.values()) for line in headings)
    assert hot_tokens(space) <= 150 or any("over its budget" in warning for warning in result.warnings)
    assert space.memory.slim().actions == []
