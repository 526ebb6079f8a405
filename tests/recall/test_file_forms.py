"""Files as real workspaces hold them."""

import json
import os
from datetime import date

import pytest


def best(space, query, **options):
    return space.memory.recall(query, **options).hits[0]


def cited(space, query):
    return [hit.ref for hit in space.memory.recall(query).hits]


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("memory/2026-03-01.md", date(2026, 3, 1)),
        ("memory/2026-03-01-kiln-repair.md", date(2026, 3, 1)),
        ("memory/2026-03-01-0915.md", date(2026, 3, 1)),
        ("memory/review-2026-03-01.md", date(2026, 3, 1)),
        ("memory/run_20260301_091500.md", date(2026, 3, 1)),
        ("memory/archive/2026-01/2026-01-09.md", date(2026, 1, 9)),
        ("memory/2026-03.md", None),
        ("memory/2026-W10.md", None),
        ("memory/2026-13-45.md", None),
        ("memory/projects/陶窑.md", None),
        ("shared-knowledge/01-配方/青釉.md", None),
    ],
)
def test_the_date_comes_from_the_name(plain_space, path, day):
    plain_space.write(path, "- bought celadon\n")
    hit = best(plain_space, "celadon")
    assert (hit.path, hit.date) == (path, day)


def test_a_month_or_week_is_a_range(plain_space):
    for name in ("2026-02", "2026-W07", "2026-01"):
        plain_space.write(f"memory/{name}.md", f"- celadon in {name}\n")
    hits = plain_space.memory.recall("celadon", since="2026-02-10", until="2026-02-11").hits
    assert {hit.path for hit in hits} == {"memory/2026-02.md", "memory/2026-W07.md"}


@pytest.mark.parametrize(
    "path",
    [
        "memory/heartbeat-state.json",
        "memory/.cache/x.md",
        "memory/x.txt",
        "memory/node_modules/a/README.md",
        "skills/kiln/README.md",
        "skills/kiln/assets/MEMORY.md",
        "~/notes/a.md",
    ],
)
def test_other_programs_files_are_not_memory(plain_space, path):
    plain_space.write(path, '"celadon"\n')
    assert plain_space.memory.recall("celadon").verdict == "none"


def test_a_backup_copy_cites_the_live_file_once(plain_space):
    for path in ("memory/backups/0301/2026-02-27.md", "memory/2026-02-27.md"):
        plain_space.write(path, "- bought celadon\n")
    assert cited(plain_space, "celadon") == ["memory/2026-02-27.md:1"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("- ", "-\u3000").encode(),
    ],
    ids=["bom", "crlf", "no final newline", "wide space"],
)
def test_how_a_file_was_saved_does_not_matter(plain_space, saved):
    plain_space.write("memory/2026-03-01.md", saved("# Kiln\n\n## Retain\n- W @窑: 上限1280度\n"))
    hit = best(plain_space, "上限", entity="窑", kind="world")
    assert (hit.start_line, hit.heading) == (4, "Kiln > Retain")
    assert "\r" not in hit.text


def test_only_a_line_feed_ends_a_line(plain_space):
    plain_space.write("MEMORY.md", "- ran \x0cormat.py\x07 \u2028 now\n- done\\n\\n## Next\n- celadon\n")
    assert (best(plain_space, "celadon").start_line, best(plain_space, "celadon").heading) == (3, "")


def test_invalid_bytes_are_named_and_the_rest_is_read(plain_space):
    plain_space.write("memory/2026-03-04.md", b"- cel\xffadon\n- porcelain\n")
    result = plain_space.memory.recall("porcelain")
    assert result.hits[0].start_line == 2
    assert "memory/2026-03-04.md" in result.warnings[0]
    plain_space.memory.log("more")
    assert plain_space.files()["memory/2026-03-04.md"].startswith(b"- cel\xffadon\n")


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("memory/a.md", "- celadon".encode("utf-16"), "UTF-16"),
        ("memory/a.md", b"x" * (16 * 2**20 + 1), "16 MB"),
        ("memory/a.md", "- a\n" * 300_001, "300,000 lines"),
        ("memory/shared/knowledge-base.json", '{"entries": [\n{"id": }', "line 2, column 8"),
        ("memory/shared/knowledge-base.json", "[" * 101 + "]" * 101, "limit of 100"),
        ("memory/shared/knowledge-base.json", "[" + "0," * 500_000 + "0]", "500,000 values"),
    ],
    ids=["utf-16", "large", "many lines", "broken", "deep", "many values"],
)
def test_an_unreadable_file_is_named_and_the_rest_are_served(plain_space, path, content, cause):
    plain_space.write(path, content)
    plain_space.write("MEMORY.md", "- porcelain\n")
    result = plain_space.memory.recall("porcelain")
    assert result.verdict == "found"
    [warning] = result.warnings
    assert path in warning
    assert cause in warning


def test_a_long_line_shows_a_short_window(plain_space):
    plain_space.write("memory/a.md", json.dumps([f"item {n}" for n in range(5000)] + ["celadon"]))
    hit = best(plain_space, "celadon")
    assert "celadon" in hit.text
    assert len(hit.text) < 2100


def test_a_fence_holds_no_heading_or_fact(plain_space):
    plain_space.write(
        "memory/a.md", "# Ops\n```sh\n# restart it\n## Retain\n- W @窑: celadon\n```\nporcelain\n"
    )
    assert best(plain_space, "porcelain").heading == "Ops"
    assert best(plain_space, "celadon").kind == "note"


def test_what_we_append_after_an_open_fence_is_still_ours(plain_space):
    plain_space.write("memory/2026-03-04.md", "# Chat\n```\ncut off celadon")
    plain_space.memory.remember("porcelain is fired last", about="kiln")
    assert best(plain_space, "porcelain").kind == "world"
    assert best(plain_space, "celadon").path == "memory/2026-03-04.md"


def test_front_matter_counts_only_at_the_top(plain_space):
    plain_space.write("memory/a.md", "---\ntags: [kiln]\n---\n- celadon one\n")
    plain_space.write("memory/b.md", "text\n\n---\ntags: [kiln]\n---\n- celadon two\n")
    assert {hit.path for hit in plain_space.memory.recall("celadon", tag="kiln").hits} == {"memory/a.md"}


def test_a_table_row_keeps_its_header(plain_space):
    plain_space.write("memory/a.md", "| 材料 | 库存 |\n|---|---|\n| 高岭土 | 9 kg |\n| 釉料 | 3 kg |\n")
    hit = best(plain_space, "釉料库存")
    assert (hit.start_line, hit.heading) == (4, "材料 | 库存")


@pytest.mark.parametrize(
    ("line", "kind", "entity"),
    [
        ("- W @陶窑: celadon", "world", "陶窑"),
        ("  - O(c=0.80) @kiln-app: celadon: too slow", "opinion", "kiln-app"),
        ("- B: celadon", "activity", None),
        ("- E: celadon", "fact", None),
        ("- W ＠陶窑：celadon", "world", "陶窑"),
    ],
)
def test_retain_lines(plain_space, line, kind, entity):
    plain_space.write("memory/2026-03-01.md", f"## 🧠 Retain - 要点\n{line}\n")
    assert best(plain_space, "celadon", entity=entity).kind == kind


def test_what_only_looks_like_a_fact(plain_space):
    plain_space.write(
        "memory/a.md", "### Why we use Retain\n- B: celadon for lin@example.org and @scope/pkg\n"
    )
    assert best(plain_space, "celadon").kind == "note"
    assert not plain_space.memory.recall("celadon", entity="scope").hits


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("shared/knowledge-base.json", {"entries": [{"id": "kb-1", "title": "釉", "content": "celadon"}]}),
        ("knowledge-base.json", {"tools": [{"name": "kiln", "insights": ["slow", "celadon"]}]}),
        ("knowledge-base.json", [{"title": "celadon", "created": 1772600000000}]),
        ("snippets.json", {"version": 1, "snippets": {"fire": {"content": "celadon", "lang": "sh"}}}),
    ],
)
def test_json_of_any_shape_is_cited_by_line(plain_space, name, data):
    plain_space.write(f"memory/{name}", json.dumps(data, indent=2))
    assert "celadon" in plain_space.memory.get(best(plain_space, "celadon").ref).text


def test_links_are_skipped_by_one_rule_and_named(plain_space, tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/a.md").write_text("- celadon\n")
    folder = plain_space.write("memory/a.md", "- porcelain\n").parent
    (folder / "vault").symlink_to(tmp_path / "vault")
    (folder / "dead.md").symlink_to("nowhere")
    (folder / "loop").symlink_to(".")
    os.mkfifo(folder / "pipe.md")
    result = plain_space.memory.recall("celadon")
    assert not result.hits
    assert [warning.split()[0] for warning in result.warnings] == [
        "memory/dead.md",
        "memory/loop",
        "memory/vault",
    ]
    plain_space.settings(f'follow_links = ["{tmp_path}"]\n[models]\nencoder = "none"\n')
    assert cited(plain_space, "celadon") == ["memory/vault/a.md:1"]
    assert cited(plain_space, "porcelain") == ["memory/a.md:1"]


def test_reading_changes_no_byte(plain_space):
    plain_space.write("MEMORY.md", b"\xef\xbb\xbf# M\r\n- celadon\xff")
    before = plain_space.files()
    note = best(plain_space, "celadon")
    for read in (plain_space.memory.get, plain_space.memory.history, plain_space.memory.entity):
        read(note.id)
    plain_space.memory.index(rebuild=True)
    assert plain_space.files() == before
    assert plain_space.read(".jizhu/.gitignore") == "*\n"


def test_a_file_with_cr_line_ends_is_named_and_left_as_it_is(plain_space):
    saved = "# Tasks\r- [ ] Order celadon\r"
    plain_space.write("active-tasks.md", saved)
    for result in (plain_space.memory.recall("celadon"), plain_space.memory.task_list()):
        assert result.warnings[0].startswith("active-tasks.md ends its lines with CR alone")
    assert "CR alone" in plain_space.run("task", "add", "Fire the kiln", status=1).stderr
    assert plain_space.read("active-tasks.md") == saved
