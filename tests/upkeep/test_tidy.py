import json
import subprocess

import pytest
from upkeep_support import NO_MODEL, done, memory_files

OLD, ARCHIVED = "memory/2026-01-10.md", "memory/archives/2026-01/2026-01-10.md"


@pytest.fixture
def space(plain_space):
    plain_space.write(OLD, "# 2026-01-10\n- The kiln's relay is model RX-9\n")
    return plain_space


def git(space, *arguments):
    return subprocess.run(
        ["git", "-C", space.root / ".jizhu-backup/repository", *arguments], capture_output=True, text=True
    ).stdout


def test_an_old_log_is_archived_unchanged_and_still_found(space):
    before = space.read(OLD)
    [action] = space.json("tidy")["actions"]
    assert (action["action"], action["from"], action["to"]) == ("archive", OLD, ARCHIVED)
    assert space.read(ARCHIVED) == before
    assert [(hit.path, str(hit.date)) for hit in space.memory.recall("RX-9").hits] == [
        (ARCHIVED, "2026-01-10")
    ]
    assert space.memory.tidy().actions == []


def test_the_files_are_backed_up_before_they_move(space):
    space.memory.tidy()
    assert "RX-9" in git(space, "show", f"HEAD:{OLD}")


def test_a_dry_run_lists_the_same_steps_and_changes_nothing(space):
    space.write("MEMORY.md", f"- See {OLD}\n\n## To do\n- [x] Order clay\n")
    before = space.files()
    planned = space.memory.tidy(dry_run=True)
    assert space.files() == before
    assert [action.action for action in planned.actions] == ["sweep", "repoint", "archive"]
    assert space.memory.tidy().actions == planned.actions


@pytest.mark.parametrize(
    ("path", "moves"),
    [
        ("memory/2026-02-01.md", True),
        ("memory/2026-02-02.md", False),
        ("memory/2026-01-05-kiln-repair.md", True),
        ("memory/run_20260105_091500.md", True),
        ("memory/journal/2026-01-05.md", True),
        ("memory/2026-01.md", False),
        ("memory/weekly/2026-01-05.md", False),
        ("memory/projects/kiln/2026-01-05.md", False),
        ("memory/decisions/2026-01-05.md", False),
        ("memory/backups/0301/2026-01-05.md", False),
        ("memory/shared/2026-01-05.md", False),
        ("shared-knowledge/history/2026-01-05.md", False),
        ("memory/2026-01-05.json", False),
    ],
)
def test_only_logs_over_thirty_days_old_move(plain_space, path, moves):
    plain_space.write(path, "- a note\n")
    plain_space.memory.tidy()
    assert (plain_space.root / path).exists() != moves


def test_the_period_is_a_setting(space):
    space.settings(f"[retention]\nlog_days = 60\n{NO_MODEL}")
    assert space.memory.tidy().actions == []


def test_the_owners_flat_archive_is_used_and_a_taken_name_is_not_overwritten(space):
    space.write("memory/archive/2026-01-10.md", "- another machine's log\n")
    assert done(space.memory.tidy()) == [("archive", OLD, "memory/archive/2026-01-10-2.md")]
    assert space.read("memory/archive/2026-01-10.md") == "- another machine's log\n"


@pytest.mark.parametrize(
    ("holder", "before", "after"),
    [
        ("MEMORY.md", f"- see `{OLD}:2`.", f"- see `{ARCHIVED}:2`."),
        ("MEMORY.md", f"- 详见{OLD}里的记录", f"- 详见{ARCHIVED}里的记录"),
        ("MEMORY.md", f"- [relay](./{OLD}#top)", f"- [relay]({ARCHIVED}#top)"),
        ("MEMORY.md", "- [[memory/2026-01-10]]", f"- [[{ARCHIVED.removesuffix('.md')}]]"),
        ("bank/kiln.md", f"- [relay](../{OLD})", f"- [relay](../{ARCHIVED})"),
        ("memory/2026-03-01.md", "- as in 2026-01-10.md", "- as in archives/2026-01/2026-01-10.md"),
        ("MEMORY.md", f"- other/{OLD} and {OLD}.bak", f"- other/{OLD} and {OLD}.bak"),
        ("MEMORY.md", f"- [x](https://example.com/{OLD})", f"- [x](https://example.com/{OLD})"),
    ],
)
def test_pointers_follow_a_log(space, holder, before, after):
    space.write(holder, f"\ufeff# Notes\r\n{before}\r\n- no final newline")
    space.memory.tidy()
    assert space.read(holder) == f"\ufeff# Notes\r\n{after}\r\n- no final newline"


def test_links_inside_a_moved_log_still_lead_to_their_files(space):
    space.write("bank/kiln.md", "- notes\n")
    space.write(OLD, "- [kiln](../bank/kiln.md)\n")
    space.memory.tidy()
    assert space.read(ARCHIVED) == "- [kiln](../../../bank/kiln.md)\n"


def test_a_pointer_in_the_knowledge_base_follows_too(space):
    entry = space.memory.kb_add(title="Relay", content=f"Details:\n{OLD}")
    space.memory.tidy()
    assert space.memory.kb_get(entry.id).content == f"Details:\n{ARCHIVED}"


def test_a_forgotten_note_with_a_pointer_stays_forgotten(space):
    note = space.memory.remember(f"The heron supplier is named in {OLD}")
    space.memory.forget(note.id)
    space.memory.tidy()
    assert space.memory.recall("heron").hits == []


def test_finished_tasks_leave_the_board_for_the_days_record(plain_space):
    plain_space.write("active-tasks.md", "# Tasks\n- [x] 订釉料\n- [ ] 修窑\n")
    plain_space.memory.tidy()
    assert plain_space.read("active-tasks.md") == "# Tasks\n- [ ] 修窑\n"
    assert "- [x] 订釉料" in plain_space.read("memory/daily-tasks/2026-03-04.md")


def test_knowledge_cools_thirty_days_after_counting_began_and_is_warm_once_used(plain_space):
    entries = [
        {"id": "kb-001", "title": "Glaze ratio", "content": "Three parts feldspar", "created": "2024-01-01"},
        {"id": "kb-002", "title": "Kiln cone", "content": "Fire to cone six", "created": "2024-01-01"},
        {"id": "kb-003", "title": "No lead", "content": "We never use it", "category": "decision"},
        {"id": "kb-004", "title": "窑炉停电", "content": "跳闸了", "tags": ["故障"]},
    ]
    plain_space.write("memory/shared/knowledge-base.json", json.dumps({"entries": entries}))
    memory = plain_space.memory

    def cold():
        return [entry.id for entry in memory.kb_list().entries if entry.cold]

    assert memory.tidy().actions == []
    plain_space.at("2026-03-25")
    memory.kb_get("kb-002")
    plain_space.at("2026-04-05")
    assert done(memory.tidy()) == [("cool", "kb-001", None)]
    assert cold() == ["kb-001"]
    assert memory.tidy().actions == []
    assert memory.recall("glaze ratio feldspar").hits[0].id == "kb-001"
    assert cold() == []
    assert done(memory.tidy()) == [("warm", "kb-001", None)]


def test_purge_removes_expired_archives_only_when_asked_and_they_can_be_restored(space):
    expired, permanent = (
        "memory/archives/2025-11/2025-11-01.md",
        "memory/archives/2025-11/2025-11-02-incident.md",
    )
    space.write(expired, "- The old gate code\n")
    space.write(permanent, "- The flood\n")
    space.memory.tidy()
    before = memory_files(space.root)
    assert done(space.memory.tidy(purge=True, dry_run=True)) == [("purge", expired, None)]
    assert memory_files(space.root) == before
    assert done(space.memory.tidy(purge=True)) == [("purge", expired, None)]
    assert before.keys() - memory_files(space.root).keys() == {expired}
    assert space.memory.tidy(purge=True).actions == []
    space.memory.restore(expired, at="now")
    assert space.read(expired) == "- The old gate code\n"


def test_purge_leaves_what_no_backup_holds(plain_space):
    plain_space.write("memory/archives/2025-11/2025-11-01.md", "- The old gate code\n")
    plain_space.write(".gitignore", "memory/archives/\n")
    result = plain_space.memory.tidy(purge=True)
    assert result.actions == []
    assert any("Not purged" in warning and "2025-11-01.md" in warning for warning in result.warnings)


def test_without_git_logs_still_move_but_nothing_is_purged(space, monkeypatch, tmp_path):
    space.write("memory/2025-11-01.md", "- The old gate code\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = space.memory.tidy(purge=True)
    assert {action.action for action in result.actions} == {"archive"}
    assert "No backup was made first" in result.warnings[0]
    assert (space.root / "memory/archives/2025-11/2025-11-01.md").exists()


@pytest.mark.parametrize(
    "code", ["```sh\ncat {}\n```", "- Try:\n  ~~~\n  {}\n  ~~~", "> ```\n> [log]({})\n> ```"]
)
def test_a_logs_name_in_code_is_left_alone(plain_space, code):
    log = "memory/2025-01-02.md"
    plain_space.write(log, "- Fired the kiln\n")
    plain_space.write("bank/how.md", f"See {log}.\n\n{code.format(log)}\n")
    [place] = [action.to for action in plain_space.memory.tidy().actions if action.action == "archive"]
    assert plain_space.read("bank/how.md") == f"See {place}.\n\n{code.format(log)}\n"
