"""Files as other programs save them: the same result as a clean one, or a message that names the cause."""

import json
from datetime import date

import pytest

from jizhu import JizhuError
from jizhu.search.sources import passages_of
from jizhu.secrets.accounts import INTRODUCTION
from jizhu.text.document import Document

KB = "memory/shared/knowledge-base.json"
LEDGER = "memory/versions.jsonl"


def best(space, query):
    return space.memory.recall(query).hits[0]


@pytest.mark.parametrize(
    "written",
    [
        *("2026/01/13", "2026.1.13", "2026年1月13日", "20260113", "13 January 2026", "13-Jan-2026"),
        *("Jan 13, 2026 9:15 AM", "Tue, 13 Jan 2026 09:15:00 GMT", "13/01/2026", "1/13/2026", "13.01.2026"),
        *(20260113, 1768295700, 1768295700000, "1768295700000"),
    ],
)
def test_an_entry_is_dated_however_its_date_is_spelled(plain_space, written):
    plain_space.write(KB, json.dumps([{"title": "celadon", "created": written}]))
    assert best(plain_space, "celadon").date == date(2026, 1, 13)


@pytest.mark.parametrize("written", ["01/02/2026", "January 13", "2026-02-30", "soon", True, 0, None])
def test_an_unclear_date_is_not_guessed(plain_space, written):
    plain_space.write(KB, json.dumps([{"title": "celadon", "created": written}]))
    assert best(plain_space, "celadon").date is None


def test_an_entry_is_dated_by_its_last_change(plain_space):
    plain_space.write(KB, '[{"title": "celadon", "created": "2026-01-01", "updatedAt": "2026-01-13"}]')
    assert best(plain_space, "celadon").date == date(2026, 1, 13)


@pytest.mark.parametrize(
    "heading", ["2026-01-13", "开窑 2026/1/13", "2026年1月13日 周二", "Tuesday, 13 January 2026: firing"]
)
def test_a_heading_dates_what_stands_under_it(plain_space, heading):
    plain_space.write("memory/kiln.md", f"## {heading}\n- celadon\n## Release v2026.1.13\n- porcelain\n")
    assert best(plain_space, "celadon").date == date(2026, 1, 13)
    assert best(plain_space, "porcelain").date is None


@pytest.mark.parametrize("sort_keys", [False, True])
def test_the_order_of_keys_does_not_matter(plain_space, sort_keys):
    entry = {"title": "Celadon", "content": "Two percent iron", "author": "Lin"}
    plain_space.write(KB, json.dumps([entry], sort_keys=sort_keys))
    hit = best(plain_space, "iron")
    assert hit.text == "Celadon: Two percent iron\nLin"
    assert [entry.id for entry in plain_space.memory.kb_list().entries] == [hit.id]


def test_a_json_write_keeps_the_end_of_every_other_line(plain_space):
    above, below = '{\r\n  "snippets": {\n    "a": "one",\r\n', '    "c": "three"\n  }\r\n}\n'
    plain_space.write("memory/snippets.json", f'{above}    "b": "two",\n{below}')
    plain_space.memory.snippet_set("b", "new")
    assert plain_space.read("memory/snippets.json") == f'{above}    "b": "new",\n{below}'


@pytest.mark.parametrize("bad", ['{"at": "2026-03-04T10:00:00Z"},', "[", "// exported", '{"at": "2026-03-0'])
def test_a_bad_ledger_line_is_named_and_the_others_hold(plain_space, bad):
    plain_space.write("memory/glazes.md", "- celadon\n")
    note = best(plain_space, "celadon")
    event = json.dumps({"at": "2026-03-04T10:00:00Z", "action": "forgotten", "id": note.id})
    plain_space.write(LEDGER, f"\n{bad}\n{event}\n")
    result = plain_space.memory.recall("celadon")
    assert not result.hits
    [warning] = result.warnings
    assert warning.startswith(f"{LEDGER} has no valid record at line 2,")


def test_lines_joined_by_cr_are_named_and_never_changed_as_one(plain_space):
    board = "# Tasks\n- [ ] Order celadon\r- [ ] Fire the kiln\n"
    plain_space.write("active-tasks.md", board)
    [warning] = plain_space.memory.recall("celadon").warnings
    assert warning.startswith("active-tasks.md has lines that end in CR alone at line 2.")
    with pytest.raises(JizhuError, match="CR alone"):
        plain_space.memory.task_done("celadon")
    assert plain_space.read("active-tasks.md") == board


def test_a_pasted_progress_bar_is_no_fault(plain_space):
    plain_space.write("memory/2026-03-04.md", "# Log\n```\n 10%|#\r 90%|####\r100% celadon\n```\n")
    plain_space.memory.log("porcelain")
    result = plain_space.memory.recall("porcelain")
    assert (result.verdict, result.warnings) == ("found", [])


def test_no_break_spaces_read_as_spaces_in_accounts(plain_space):
    text = f"# Accounts\n\n{INTRODUCTION}\n\n- mail box: age:YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+\n"
    plain_space.write("memory/shared/accounts.md", text.replace(" ", "\xa0"))
    listed = plain_space.memory.secret_list()
    assert ([secret.name for secret in listed.secrets], listed.warnings) == (["mail box"], [])


@pytest.mark.parametrize("line", ["password: not-a-real-1", "the wifi password is not-a-real-1"])
def test_a_no_break_space_does_not_hide_a_secret(plain_space, line):
    plain_space.write("MEMORY.md", line.replace(" ", "\xa0"))
    assert best(plain_space, "password").text.endswith("\xa0[redacted]")


@pytest.mark.parametrize(
    "content",
    [
        '{"title": null, "channel": "blog", "url": null, "date": "2026/01/13"}',
        '{\n  "title": null,\n  "channel": "blog",\n  "timestamp": 1768295700\n}',
        '```json\n{\n  "title": null,\n  "channel": "blog",\n  "date": "2026-01-13"\n}\n```',
        "title:\rchannel:\xa0blog\rdate: 13 Jan 2026\r",
    ],
)
def test_a_lock_without_a_title_goes_by_its_name(plain_space, content):
    plain_space.write(".publish-locks/Glaze notes.lock", content)
    [lock] = plain_space.memory.publish_list().claims
    assert (lock.title, lock.channel, lock.url) == ("Glaze notes", "blog", None)
    assert lock.claimed_at.date() == date(2026, 1, 13)


@pytest.mark.parametrize("role", ["User", "human", "ｕｓｅｒ", "用户"])
def test_flush_knows_the_user_by_other_names(reading_space, role):
    assert reading_space.memory.flush([{"role": role, "content": "以后发票都寄到杭州"}]).written == 1


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"role": "Lin", "content": "以后发票都寄到杭州"}, 'Rename "lin"'),
        ({"role": "user", "text": "以后发票都寄到杭州"}, "Message 1 is not like"),
    ],
)
def test_flush_does_not_pass_over_a_transcript_in_silence(plain_space, message, cause):
    with pytest.raises(JizhuError, match=cause):
        plain_space.memory.flush([message])


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_an_empty_section_is_no_note_but_a_heading_that_says_something_is(plain_space, lang):
    plain_space.memory.init(lang=lang)
    for path in plain_space.files():
        if path.endswith(".md"):
            passages = passages_of(path, Document(plain_space.files()[path]))
            assert [passage.text for passage in passages if passage.form == "heading"] == []
    plain_space.write("bank/kiln.md", "## Celadon fires on Thursdays\n")
    assert best(plain_space, "celadon").ref == "bank/kiln.md:1"


@pytest.mark.parametrize("column", ["页面", "详情"])
def test_a_project_is_known_by_the_page_that_its_row_links_to(plain_space, column):
    plain_space.write("memory/projects/blog.md", "# Blog\n")
    table = f"| 项目 | {column} |\n|---|---|\n| 博客 | [blog](blog.md) |\n"
    plain_space.write("memory/projects/index.md", table)
    [project] = plain_space.memory.project_list().projects
    assert (project.path, project.indexed) == ("memory/projects/blog.md", True)


def test_a_write_cannot_take_a_file_past_the_limit_on_lines(plain_space):
    plain_space.write("memory/2026-03-04.md", "# Log\n")
    with pytest.raises(JizhuError, match="300,000 lines"):
        plain_space.memory.log("a\n" * 300_000)
    assert plain_space.read("memory/2026-03-04.md") == "# Log\n"
