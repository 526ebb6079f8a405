import os
import resource
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jizhu import JizhuError
from jizhu.text.document import Document
from jizhu.workspace import Workspace

LOG = "memory/2026-03-04.md"
BY_HAND = b"\xef\xbb\xbf# Mine\r\n- one\r\n- two"


def test_twenty_processes_append_at_once(plain_space):
    plain_space.write(LOG, BY_HAND)
    writers = [
        subprocess.Popen(plain_space.command("log", f"entry {n}."), stdout=subprocess.DEVNULL)
        for n in range(20)
    ]
    assert [writer.wait() for writer in writers] == [0] * 20
    data = plain_space.files()[LOG]
    assert data.startswith(BY_HAND + b"\r\n")
    assert [data.count(f"entry {n}.\r\n".encode()) for n in range(20)] == [1] * 20


def test_a_lock_names_its_holder_and_dies_with_it(plain_space):
    hold = "import sys, jizhu.workspace as w\nwith w.Workspace(sys.argv[1]).locked(): input('held\\n')"
    workspace = Workspace(plain_space.root)
    command = [sys.executable, "-c", hold, plain_space.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        lock = workspace.lock(workspace.local("write.lock"))
        with pytest.raises(JizhuError, match=f"process {holder.pid}"), lock.held(0.05):
            pass
        holder.send_signal(signal.SIGKILL)
    plain_space.write(".jizhu/write.holder", f"process {os.getppid()}")
    assert plain_space.memory.log("after").path == LOG


def test_a_rewrite_notices_an_outside_edit(plain_space):
    note, outside = plain_space.write("MEMORY.md", "- a\n"), ["- a\n- theirs\n"]

    def change(document):
        if outside:
            note.write_text(outside.pop())
        document.replace(1, 1, ["- ours"])

    Workspace(plain_space.root).edit("MEMORY.md", change)
    assert note.read_text() == "- ours\n- theirs\n"


def test_a_write_keeps_a_link_and_a_mode(plain_space):
    target = plain_space.write("notes/hot.md", "## Rules\n- a\n## Other\n")
    target.chmod(0o640)
    (plain_space.root / "MEMORY.md").symlink_to("notes/hot.md")
    plain_space.memory.remember("b", kind="rule")
    assert (plain_space.root / "MEMORY.md").is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("## Rules\n- a\n- b\n## Other\n", 0o640)


@pytest.mark.parametrize("size", [3000, 9000], ids=["append", "rewrite"])
def test_a_write_that_does_not_fit_is_not_acknowledged(plain_space, size):
    plain_space.write(LOG, BY_HAND)
    before = plain_space.files()
    done = subprocess.run(
        plain_space.command("log", "x" * size),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "Nothing was saved" in done.stderr
    assert plain_space.files() == before


def test_a_write_at_the_limit_is_kept_and_one_past_it_refused(plain_space):
    assert "1 MB" in plain_space.run("log", "-", stdin="a " * 2**19 + "b", status=1).stderr
    assert LOG not in plain_space.files()
    plain_space.run("log", "-", stdin="a " * (2**19 - 1) + "bc")
    assert plain_space.read(LOG).endswith(" bc\n")


@given(
    st.lists(
        st.binary(max_size=6).map(lambda line: b"x" + line.translate(None, b"\r\n")), min_size=1, max_size=8
    ),
    st.sampled_from([b"\n", b"\r\n"]),
    st.sampled_from([b"", b"\xef\xbb\xbf"]),
    st.data(),
)
def test_an_edit_changes_only_its_own_lines(lines, newline, bom, data):
    number = data.draw(st.integers(1, len(lines)))
    document = Document(bom + b"".join(line + newline for line in lines))
    document.replace(number, number, ["新"])
    lines[number - 1] = "新".encode()
    assert document.to_bytes() == bom + b"".join(line + newline for line in lines)
