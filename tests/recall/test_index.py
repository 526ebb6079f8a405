"""The index follows the files, and its loss or its model's costs only time."""

import os
import shutil
import sqlite3
import subprocess
import time

import pytest
from mock_embedder import MockEmbedder

from jizhu import Memory


def use(space, server):
    space.settings(f'[models.embeddings]\nurl = "{server.url}"\nmodel = "{server.model}"\n')


def test_hand_edits_and_deletions_show_at_once(plain_space):
    note = plain_space.write("MEMORY.md", "- gate code 4471\n")
    log = plain_space.write("memory/2026-03-01.md", "- celadon\n")
    assert plain_space.memory.recall("4471").verdict == "found"
    before = note.stat()
    note.write_text("- gate code 9902\n")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    log.unlink()
    for ask in (
        lambda q: plain_space.memory.recall(q).verdict,
        lambda q: plain_space.json("recall", q)["verdict"],
    ):
        assert [ask(query) for query in ("9902", "4471", "celadon")] == ["found", "none", "none"]


@pytest.mark.parametrize("damage", ["junk", "cut short", "deleted"])
def test_a_damaged_index_is_rebuilt(plain_space, damage):
    plain_space.write("MEMORY.md", "".join(f"- celadon {n}\n" for n in range(500)))
    plain_space.run("index")
    index = plain_space.root / ".jizhu/index.sqlite"
    index.write_bytes(os.urandom(9000) if damage == "junk" else index.read_bytes()[:6000])
    if damage == "deleted":
        shutil.rmtree(index.parent)
    assert plain_space.json("recall", "celadon 7")["hits"][0]["start_line"] == 8
    assert sqlite3.connect(index).execute("SELECT count(*) FROM segments").fetchone() == (1,)


def test_a_locked_index_stops_neither_reads_nor_writes(plain_space):
    plain_space.run("log", "celadon")
    plain_space.run("index")
    with sqlite3.connect(plain_space.root / ".jizhu/index.sqlite") as holder:
        holder.execute("BEGIN IMMEDIATE")
        plain_space.run("log", "porcelain")
        assert plain_space.json("recall", "porcelain")["verdict"] == "found"


def test_recall_and_capture_go_on_during_a_rebuild(plain_space):
    for day in range(1, 29):
        plain_space.write(f"memory/2026-02-{day:02}.md", "".join(f"- item {day} {n}\n" for n in range(200)))
    with subprocess.Popen(plain_space.command("index", "--rebuild"), stdout=subprocess.DEVNULL) as rebuild:
        for count in range(5):
            plain_space.memory.remember(f"celadon{count} is kept")
            assert plain_space.memory.recall(f"celadon{count}").verdict == "found"
    assert rebuild.returncode == 0


def test_nothing_is_embedded_twice(space):
    with MockEmbedder() as server:
        use(space, server)
        log = space.write("memory/2026-01-05.md", "- celadon\n- porcelain\n")
        space.memory.index()
        server.texts.clear()
        space.write("memory/archive/2026-01-05.md", log.read_text() + "- stoneware\n")
        log.unlink()
        assert space.json("index")["embedded"] == 3
        assert server.texts == ["stoneware"]


def test_vectors_of_two_models_are_never_compared(space):
    space.write("MEMORY.md", "- celadon\n- porcelain\n")
    for width, model in ((384, "a"), (768, "b"), (384, "c")):
        with MockEmbedder(width, model) as server:
            use(space, server)
            result = space.memory.recall("celadon")
            assert (result.hits[0].start_line, result.degraded) == (1, False)
            assert "porcelain" in server.texts


def test_another_width_behind_the_same_name_is_embedded_anew(space):
    space.write("MEMORY.md", "- celadon\n- porcelain\n")
    with MockEmbedder(384) as server:
        use(space, server)
        space.memory.index()
        server.width, server.texts = 768, []
        assert not space.json("recall", "celadon")["degraded"]
        assert "porcelain" in server.texts


def test_with_the_model_down_keywords_go_on_and_say_so(space):
    space.write("MEMORY.md", "- celadon\n")
    with MockEmbedder(status=429) as server:
        use(space, server)
        result = space.memory.recall("celadon")
    assert (result.verdict, result.degraded) == ("found", True)
    assert "429" in result.warnings[0]


def test_offline_with_no_model_keywords_answer(space, tmp_path, monkeypatch):
    for name, value in {
        "JIZHU_CACHE_DIR": tmp_path / "a",
        "HF_HOME": tmp_path / "b",
        "HF_HUB_OFFLINE": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    space.write("MEMORY.md", "- celadon\n")
    done = space.run("recall", "celadon", process=True)
    assert "MEMORY.md:1" in done.stdout
    assert "keywords alone" in done.stderr


def test_one_long_chinese_line_is_split_to_fit(space):
    space.write("memory/a.md", "窑火未熄釉色渐青" * 1125 + "白鹭标记\n")
    space.write("memory/b.md", "- celadon\n")
    with MockEmbedder(token_limit=512) as server:
        use(space, server)
        status = space.memory.index()
        assert status.embedded == status.passages
        assert "白鹭标记" in space.memory.recall("白鹭标记").hits[0].text


def test_a_backlog_does_not_block_a_long_lived_process(space):
    space.write("MEMORY.md", "".join(f"- celadon {word}\n" for word in range(100)))
    with MockEmbedder() as server, Memory(space.root, background=True) as memory:
        use(space, server)
        first = memory.recall("celadon 7")
        assert (first.hits[0].start_line, first.degraded) == (8, True)
        for _ in range(600):
            if memory.status().embedded == 100:
                break
            time.sleep(0.05)
        assert not memory.recall("celadon 7").degraded


def test_a_long_lived_process_embeds_a_message_after_its_turn(space):
    space.write("MEMORY.md", "- celadon is fired at cone 9\n")
    with MockEmbedder() as server, Memory(space.root, background=True) as memory:
        use(space, server)
        memory.index()
        assert "cone 9" in memory.turn("celadon is fired at cone what number").context
        for _ in range(600):
            if (status := memory.status()).embedded == status.passages:
                break
            time.sleep(0.05)
        assert status.embedded == status.passages > 1
