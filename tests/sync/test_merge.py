import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jizhu.sync.merge import DELETED, merge_file

RULES = "shared-knowledge/standards/rules.md"
LOG = "memory/shared/2026-03-04.md"
KB = "memory/shared/knowledge-base.json"


def merged(base, ours, theirs, path=RULES):
    """Texts are written with | for a line break."""
    sides = [None if text is None else text.replace("|", "\n").encode() for text in (base, ours, theirs)]
    result = merge_file(path, *sides)
    clashes = [(found.theirs, found.ours) for found in result.disagreements]
    return None if result.data is None else result.data.decode().replace("\n", "|"), clashes


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("- a|", "- a|- b|", "- a|- c|", "- a|- c|- b|"),
        ("- a", "- a|- b", "- a|- c", "- a|- c|- b|"),
        ("- a|", "- a|- x|- b|", "- a|- c|- x|", "- a|- c|- x|- b|"),
        ("- a|- b|", "- x|- a|- b|", "- a|- b|- x|- y|", "- x|- a|- b|- y|"),
        ("- port 1|- host a|", "- port 2|- host a|", "- port 1|- host b|", "- port 2|- host b|"),
        ("- a|- b|", "- a|", "- a|- b|- c|", "- a|- c|"),
        ("- a|- old|", "- a|- new thing|", "- a|", "- a|- new thing|"),
        (None, "# 规则||- 甲|", "# 规则||- 乙|", "# 规则||- 乙|- 甲|"),
        (None, "# R|## A|- 1|## B|- 2|", "# R|## B|- 3|## A|- 1|", "# R|## B|- 3|- 2||## A|- 1|"),
        ("- a|", "- a|  - detail|", "- a|- b|", "- a|  - detail|- b|"),
        ("- a|  - 1|", "- a|  - 1|  - 2|", "- a|  - 1|  - 3|", "- a|  - 1|  - 3|  - 2|"),
        ("## A|- a||## B|- b|", "## A|- a|", "## A|- a||## B|- b|- c|", "## A|- a||## B|- c|"),
        ("## A|- x|- a|## B|- b|", "## A|- a|## B|- b|- x|", "## A|- a|## B|- b|", "## A|- a|## B|- b|"),
        (
            "## A|- tax 1|- a|## B|- b|",
            "## A|- a|## B|- b|- tax 1|",
            "## A|- tax 2|- a|## B|- b|",
            "## A|- a|## B|- b|- tax 2|",
        ),
        ("x|", "x|```|# a|ls|```|", "x|```|# b|ls|```|", "x|```|# b|ls|```|```|# a|ls|```|"),
        ("x|", "x|- b|", "x|```|cut off|", "x|```|cut off|```|- b|"),
        ("```|a=1|b=1|```|", "```|a=2|b=1|```|", "```|a=1|b=2|```|", "```|a=2|b=2|```|"),
        ("One.|", "One.||Two.|", "One.||Three.|", "One.||Three.||Two.|"),
        ("- a|", "\ufeff- a\r|- b\r|", "- a|- c|", "\ufeff- a\r|- c\r|- b\r|"),
    ],
)
def test_changes_to_different_entries_are_all_kept(base, ours, theirs, expected):
    assert merged(base, ours, theirs) == (expected, [])


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("- [10:01] b|", "|## Retain|- W: c|", "- [10:01] b||## Retain|- W: c|"),
        ("|## Retain|- W: b|", "|## Retain|- W: c|", "|## Retain|- W: c|- W: b|"),
        ("|## Web|- x|- ok|", "|## Db|- y|- ok|", "|## Db|- y|- ok||## Web|- x|- ok|"),
        ("|## Deploy|- x|- ok|", "|## Deploy|- y|- ok|", "|## Deploy|- y|- ok||## Deploy|- x|- ok|"),
        ("- b|  - ok|", "- c|  - ok|", "- c|  - ok|- b|  - ok|"),
    ],
)
def test_log_entries_stay_whole_and_under_their_own_headings(ours, theirs, expected):
    base = "# 2026-03-04||- [09:00] a|"
    assert merged(base, base + ours, base + theirs, LOG) == (base + expected, [])


def test_one_entry_changed_twice_keeps_both_versions():
    assert merged("- a|- 周四发布|- z|", "- a|- 周五发布|- z|", "- a|- never ship|- z|") == (
        "- a|- never ship|- 周五发布|- z|",
        [("- never ship", "- 周五发布")],
    )
    assert merged("- a|- port 80|", "- a|", "- a|- port 81|") == ("- a|- port 81|", [("- port 81", DELETED)])


def test_a_secret_set_on_two_nodes_is_a_clash_and_two_secrets_are_not():
    path = "memory/shared/accounts.md"
    assert merged("#|", "#|- db: age:AA|", "#|- db: age:BB|", path)[1] == [("- db: age:BB", "- db: age:AA")]
    assert merged("- x: age:AA|", "- db: age:AB|", "- web: age:AC|", path)[1] == []


def test_a_deleted_file_that_was_changed_stays_but_an_archived_log_keeps_only_the_news():
    assert merged("- a|", None, "- a|- b|") == ("- a|- b|", [(RULES, DELETED)])
    assert merged("# Day|- a|", None, "# Day|- a|- b|", LOG) == ("# Day|- b|", [])
    assert merged("# Day|- a|- b|", None, "# Day|- a|", LOG) == (None, [])


def test_bytes_that_are_not_utf8_survive():
    assert merge_file(RULES, b"- \xff\n", b"- \xff\n- a\n", b"- \xff\n- b\n").data == b"- \xff\n- b\n- a\n"


def merged_json(*sides):
    result = merge_file(KB, *(None if side is None else json.dumps(side).encode() for side in sides))
    return json.loads(result.data), [(found.at, found.theirs, found.ours) for found in result.disagreements]


def test_json_merges_by_entry_and_field_with_deletions():
    one, two = {"id": "kb-001", "title": "甲", "tags": ["a", "b"], "x": 1}, {"id": "kb-002"}
    base = {"entries": [one, two], "own": {"k": 1}, "lastUpdated": "1"}
    ours = {"entries": [one | {"title": "乙", "tags": ["b", "c"]}], "own": {"k": 1}, "lastUpdated": "2"}
    theirs = {
        "entries": [one | {"tags": ["a", "b", "d"], "x": True}, two, {"id": "kb-003"}],
        "own": {},
        "lastUpdated": "3",
    }
    entries = [{"id": "kb-001", "title": "乙", "tags": ["b", "d", "c"], "x": True}, {"id": "kb-003"}]
    assert merged_json(base, ours, theirs) == ({"entries": entries, "own": {}, "lastUpdated": "3"}, [])


@pytest.mark.parametrize("created", [({}, {}), ({"created": "1"},) * 2, ({"created": "1"}, {"created": "2"})])
def test_one_id_given_to_two_entries_never_merges_them(created):
    ours, theirs = {"id": "kb-001", "title": "a", **created[0]}, {"id": "kb-001", "title": "b", **created[1]}
    entries, clashes = merged_json([], [ours], [theirs])
    assert ([entry["title"] for entry in entries], clashes) == (["b", "a"], [])
    assert entries[0]["id"] == "kb-001" != entries[1]["id"]
    assert merged_json(None, [ours], entries)[0] == entries
    assert len(merged_json({}, {"kb-001": ours}, {"kb-001": theirs})[0]) == 2


def test_a_field_changed_twice_is_a_clash():
    base, ours, theirs = ({"snippets": [{"key": "k", "value": v, "agent": v}]} for v in "abc")
    assert merged_json(base, ours, theirs) == (theirs, [(("snippets", {"key": "k"}, "value"), "c", "b")])
    assert merged_json(base, ours, {"snippets": []})[0] == ours


def test_json_keeps_its_indentation_and_its_chinese():
    result = merge_file(KB, b"[]", '[\r\n\t"甲"\r\n]'.encode(), b'["\\u4e59"]')
    assert result.data.decode() == '[\r\n\t"乙",\r\n\t"甲"\r\n]\r\n'


CHANGES = st.lists(
    st.tuples(st.sampled_from(["add", "section", "delete", "edit"]), st.integers(0, 30)), max_size=8
)


@given(st.integers(0, 12), CHANGES, CHANGES, st.sampled_from([RULES, LOG]))
def test_what_was_added_stands_once_and_what_was_deleted_is_gone(size, our_changes, their_changes, path):
    base = [line for n in range(size) for line in ([f"- old {n}"] if n % 4 else ["", f"## Part {n}"])]

    def changed(side, changes):
        lines = list(base)
        for number, (change, at) in enumerate(changes):
            at %= len(lines) + 1
            if change in ("add", "section"):
                lines[at:at] = ["", "## New"] * (change == "section") + [f"- {side} {number}"]
            elif lines[at:] and lines[at].startswith("- "):
                lines[at : at + 1] = [f"{lines[at]} {side}"] * (change == "edit")
        return lines

    ours, theirs = changed("ours", our_changes), changed("theirs", their_changes)
    text, _ = merged(*("".join(f"{line}|" for line in lines) for lines in (base, ours, theirs)), path)
    expected = (set(ours) & set(theirs)) | (set(ours + theirs) - set(base))
    assert sorted(line for line in text.split("|") if line[:1] == "-") == sorted(
        line for line in expected if line[:1] == "-"
    )
