"""What is masked on a write can be got back by its owner, and by nobody else."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import REPOSITORY

from jizhu.changes import change, record
from jizhu.errors import Forbidden, NotFound
from jizhu.secrets import masked

VALUE = "Heron#4410x"
SAID = f"The NAS password is {VALUE}"
WRITES = {
    "turn": lambda memory: memory.turn(SAID, recall=False),
    "flush": lambda memory: memory.flush([{"role": "user", "content": SAID}]),
    "log": lambda memory: memory.log(SAID),
    "remember": lambda memory: memory.remember(SAID),
    "task": lambda memory: memory.task_add(SAID),
    "kb": lambda memory: memory.kb_add(title="NAS password", content=VALUE),
    "kb edit": lambda memory: memory.kb_edit(memory.kb_add(title="NAS", content="x").id, content=SAID),
    "snippet": lambda memory: memory.snippet_set("NAS password", VALUE),
}


def values(space):
    return [space.memory.secret_get(one.name).value for one in space.memory.secret_list().masked]


@pytest.mark.parametrize("write", WRITES)
def test_every_write_keeps_what_it_masks_once_and_never_in_the_clear(plain_space, write):
    for _ in range(2):
        WRITES[write](plain_space.memory)
    assert values(plain_space) == [VALUE]
    assert not any(VALUE.encode() in data for data in plain_space.files(local=True).values())
    assert not any(b"YWdlLWVuY3J5" in data for data in plain_space.files().values())


def test_the_owner_lists_gets_and_removes_a_value(plain_space):
    assert "secret list" in plain_space.run("log", SAID).stderr
    listed = plain_space.run("secret", "list").stdout
    assert listed.endswith("2026-03-04 10:00  The NAS password is [redacted]\n")
    name = listed.split()[0]
    assert plain_space.run("secret", "get", name).stdout == f"{VALUE}\n"
    plain_space.run("secret", "rm", name)
    with pytest.raises(NotFound):
        plain_space.memory.secret_get(name)


def test_a_read_a_dry_run_and_talk_off_the_record_keep_nothing(plain_space):
    memory = plain_space.memory
    memory.turn(SAID, dry_run=True)
    memory.turn(SAID, audience="group")
    memory.recall(SAID)
    memory.turn(f"Off the record: {SAID}", recall=False)
    memory.flush([{"role": "user", "content": f"Off the record: {SAID}"}])
    with change(memory.workspace, dry_run=True):
        assert VALUE not in masked(memory.workspace, SAID)
    assert not plain_space.exists(".jizhu/masked.json")


def test_erasing_a_note_destroys_its_value_alone_and_a_flush_does_not_bring_it_back(plain_space):
    memory = plain_space.memory
    memory.remember("password is Plum#7731y")
    note = memory.remember(SAID)
    memory.forget(note.id, erase=True, dry_run=True)
    assert len(values(plain_space)) == 2
    memory.forget(note.id, erase=True)
    memory.flush([{"role": "user", "content": SAID}])
    assert values(plain_space) == ["Plum#7731y"]


def test_a_key_of_many_lines_and_a_long_export_come_back_whole(plain_space):
    body = "q7Zr2LmX9vTb4NcK8sWd1HyF6gJp\n" * 3 + "Ab=="
    export = "\n".join(f"site{n} password: Kiln#{n}run" for n in range(300))
    plain_space.memory.log(f"-----BEGIN {'PRIVATE'} KEY-----\n{body}\n-----END PRIVATE KEY-----")
    plain_space.memory.log(export)
    assert values(plain_space) == [export, body]


def test_the_key_is_its_own_and_outside_the_workspace(plain_space):
    plain_space.memory.log(SAID)
    key = Path(os.environ["JIZHU_KEY_FILE"]).with_name("masked.key")
    assert (key.stat().st_mode & 0o777, key.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert "Made the key" in plain_space.memory.secret_set("nas", "x").warnings[0]
    key.unlink()
    with pytest.raises(Forbidden, match=r"masked\.key"):
        values(plain_space)


@pytest.mark.parametrize("place", ["/dev/null/secrets.key", "{root}/secrets.key"])
def test_a_write_loses_nothing_where_no_key_can_be_kept_outside(plain_space, monkeypatch, place):
    monkeypatch.setenv("JIZHU_KEY_FILE", place.format(root=plain_space.root))
    plain_space.memory.log(SAID)
    assert values(plain_space) == [VALUE]


@pytest.mark.parametrize("path", ["MEMORY.md", "memory/shared/accounts.md"])
def test_an_import_clears_the_plain_text_from_the_change_record(plain_space, path):
    workspace = plain_space.memory.workspace
    with change(workspace, "Moved a line"):
        workspace.edit(path, lambda document: document.append(["## NAS", f"- password: {VALUE}", "- a"]))
    assert VALUE in repr(list(record.records(workspace)))
    plain_space.memory.secret_import(path)
    assert VALUE not in repr(list(record.records(workspace)))


def test_the_held_out_set_is_masked_as_well_as_the_docs_say():
    command = [sys.executable, "benchmarks/masking.py", "benchmarks/data/secrets-test.jsonl"]
    printed = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=True).stdout
    masked_count, kept_count = (int(line.split()[-1].split("/")[0]) for line in printed.splitlines()[::3])
    assert masked_count >= 94
    assert kept_count >= 99
