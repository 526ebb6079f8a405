import fcntl
import shlex
import sys

import pytest

from jizhu import JizhuError
from jizhu.git.runner import Git, GitTimedOut, checked_url, without_credentials


def test_the_callers_repository_hooks_and_signing_are_ignored(tmp_path, monkeypatch):
    hook = tmp_path / "hooks/pre-commit"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    settings = f"[core]\nhooksPath={hook.parent}\nautocrlf=true\n[commit]\ngpgSign=true\n"
    (tmp_path / "config").write_text(settings)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "other-index"))
    (tmp_path / "a.md").write_bytes(b"one\r\n")

    git = Git(tmp_path, author="<写手>")
    for command in (["init"], ["add", "a.md"], ["commit", "-m", "First"]):
        git.run(*command)
    assert git.run("show", "HEAD:a.md").data == b"one\r\n"
    assert git.run("log", "--format=%an").text == "写手"
    assert not list(tmp_path.glob("other*"))


def test_a_time_out_ends_what_git_started(tmp_path, monkeypatch):
    held = tmp_path / "held"
    stubborn = (
        "import fcntl, signal, sys, time; signal.signal(15, signal.SIG_IGN); "
        "f = open(sys.argv[1], 'w'); fcntl.flock(f, fcntl.LOCK_EX); time.sleep(3600)"
    )
    monkeypatch.setenv("GIT_SSH_COMMAND", shlex.join([sys.executable, "-Sc", stubborn, str(held)]))
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    with pytest.raises(GitTimedOut, match=r"no answer in 1\.5 s"):
        Git(tmp_path).remote("ls-remote", url="localhost:hub", timeout=1.5)
    with held.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # blocks for as long as the child lives


def test_a_missing_git_comes_with_its_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(JizhuError, match="apt install git"):
        Git(tmp_path).run("version")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://lin:s3cret@example.org/a.git", "https://example.org/a.git"),
        ("cannot reach 'https://t0ken@example.org/a'", "cannot reach 'https://example.org/a'"),
        ("https://lin:p@ss/w:rd@example.org/a", "https://example.org/a"),
        ("https://example.org/a?token=s3cret", "https://example.org/a"),
        ("ssh://git:s3cret@example.org/a", "ssh://git@example.org/a"),
        ("git@example.org:a.git", "git@example.org:a.git"),
    ],
)
def test_credentials_are_never_shown(text, shown):
    assert without_credentials(text) == shown


@pytest.mark.parametrize(
    "url", ["", "--upload-pack=true", "ext::true", "ssh://-oX/a", "a\nb", "https://a:b c@d/e"]
)
def test_what_is_no_url_is_refused(url):
    with pytest.raises(JizhuError, match="not a git URL"):
        checked_url(url)
