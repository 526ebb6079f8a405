import base64
import subprocess

import pyrage
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jizhu.errors import Ambiguous, BadInput, Forbidden, NotFound, TooLarge, Unreadable
from jizhu.secrets.accounts import account_notices, plaintext_lines
from jizhu.text.document import Document

ACCOUNTS = "memory/shared/accounts.md"
VALUE = "heron-Plum-731"

PLAIN = """\
# 账号

> 别外传

## GitHub
- 用户名：kiln-bot
- **密码**：`plum-one`
- API key = plum-two

## 服务器
- 青松
  - root password: plum-three
- 路由器密码 plum-four 备注: 在客厅

| 平台 | 账号 | 密码 |
|---|---|---|
| 微博 | qi@example.org | plum\\|five |

## Deploy
```
-----BEGIN KEY-----
# plum-six

-----END KEY-----
```
"""


@pytest.fixture(autouse=True)
def key_file(_own_environment, tmp_path, monkeypatch):
    monkeypatch.setenv("JIZHU_KEY_FILE", str(tmp_path / "keys" / "secrets.key"))
    return tmp_path / "keys" / "secrets.key"


def values(space):
    return {s.name: space.memory.secret_get(s.name).value for s in space.memory.secret_list().secrets}


def test_a_secret_is_set_read_listed_and_removed_from_the_command_line(plain_space, key_file):
    first = plain_space.run("secret", "set", "飞书 token", VALUE)
    assert str(key_file) in first.stderr
    assert VALUE not in first.stdout + first.stderr
    assert key_file.stat().st_mode & 0o777 == 0o600
    assert plain_space.run("secret", "get", "飞书 TOKEN").stdout == f"{VALUE}\n"
    assert plain_space.json("secret", "list")["secrets"] == [
        {"name": "飞书 token", "path": ACCOUNTS, "line": 5}
    ]
    plain_space.run("secret", "rm", "飞书 token")
    assert plain_space.json("secret", "get", "飞书 token", status=1)["error"]["code"] == "not-found"


@pytest.mark.parametrize(
    ("piped", "stored"),
    [("pw\n", "pw"), ("\ufeffpw\r\n", "pw"), (" a\n\nb \x1b[0m\n\n", " a\n\nb \x1b[0m\n")],
)
def test_standard_input_loses_only_its_last_line_end(plain_space, piped, stored):
    plain_space.run("secret", "set", "db", "-", stdin=piped)
    assert plain_space.run("secret", "get", "db").stdout == f"{stored}\n"


@pytest.mark.parametrize(
    "arguments", [["db", "two", "plum"], ["db", "-wplum"], ["db", "--plum"], ["db=plum"]]
)
def test_a_mistyped_command_does_not_repeat_the_value(plain_space, arguments):
    command = plain_space.command("--json", "secret", "set", *arguments)
    done = subprocess.run(command, input="x", capture_output=True, text=True)
    assert done.returncode in (1, 2)
    assert "plum" not in done.stdout + done.stderr
    assert ACCOUNTS not in plain_space.files()


def test_the_value_is_in_no_file_and_recall_says_how_to_get_it(plain_space):
    memory = plain_space.memory
    memory.secret_set("router password", VALUE)
    [hit] = memory.recall("what is the router password").hits
    assert "jizhu secret get 'router password'" in hit.text
    shown = [
        memory.boot().text,
        memory.get(ACCOUNTS).text,
        memory.doctor(),
        memory.secret_get("router password"),
    ]
    assert VALUE not in repr(shown)
    assert "age:" not in repr(shown)
    assert not any(VALUE.encode() in data for data in plain_space.files(local=True).values())
    assert memory.recall("router password", audience="subagent").hits == []


def test_a_value_is_an_ordinary_age_file(plain_space, key_file):
    line = plain_space.line(ACCOUNTS, plain_space.memory.secret_set("db", VALUE).line)
    key = pyrage.x25519.Identity.from_str(key_file.read_text().strip())
    assert pyrage.decrypt(base64.b64decode(line.removeprefix("- db: age:")), [key]) == VALUE.encode()


def test_setting_again_changes_one_line_and_only_for_a_new_value(plain_space):
    memory = plain_space.memory
    memory.secret_set("a", "one")
    memory.secret_set("b", "two")
    saved = b"\xef\xbb\xbf" + plain_space.read(ACCOUNTS).replace("\n", "\r\n").strip().encode()
    plain_space.write(ACCOUNTS, saved)
    assert not memory.secret_set("Ａ", "one").created
    assert plain_space.files()[ACCOUNTS] == saved
    memory.secret_set("a", "three")
    changed = set(plain_space.files()[ACCOUNTS].split(b"\r\n")) - set(saved.split(b"\r\n"))
    assert len(changed) == 1
    assert values(plain_space) == {"a": "three", "b": "two"}


@pytest.mark.parametrize("state", ["missing", "wrong", "junk", "open to others"])
def test_without_the_right_key_nothing_changes(plain_space, key_file, state):
    memory = plain_space.memory
    memory.secret_set("db", VALUE)
    plain_space.write("memory/accounts.md", "- mail: plum\n")
    before = plain_space.files()
    {
        "missing": key_file.unlink,
        "wrong": lambda: key_file.write_text(str(pyrage.x25519.Identity.generate())),
        "junk": lambda: key_file.write_bytes(b"plum \xff"),
        "open to others": lambda: key_file.chmod(0o644),
    }[state]()
    attempts = [(memory.secret_get, "db"), (memory.secret_rm, "db"), (memory.secret_set, "new", "x")]
    for attempt, *arguments in [*attempts, (memory.secret_import,)]:
        with pytest.raises((Forbidden, BadInput), match=r"secrets\.key") as refusal:
            attempt(*arguments)
        assert "plum" not in str(refusal.value)
    assert plain_space.files() == before
    assert key_file.exists() == (state != "missing")
    assert [secret.name for secret in memory.secret_list().secrets] == ["db"]


def test_a_key_inside_the_workspace_is_refused(plain_space, monkeypatch):
    monkeypatch.setenv("JIZHU_KEY_FILE", str(plain_space.root / "memory" / "key"))
    with pytest.raises(Forbidden, match="inside the workspace"):
        plain_space.memory.secret_set("db", VALUE)


def test_a_second_node_is_admitted_and_writes_what_the_first_can_read(make_space, key_file, monkeypatch):
    first, second, elsewhere = (make_space(name, model=False) for name in ("first", "second", "elsewhere"))
    first.memory.secret_set("db", VALUE)
    second.write(ACCOUNTS, first.read(ACCOUNTS))
    monkeypatch.setenv("JIZHU_KEY_FILE", str(key_file.with_name("second.key")))
    elsewhere.memory.secret_set("own", "kept")
    assert "add-key" in second.run("secret", "get", "db", status=1).stderr
    assert second.json("secret", "add-key", "-", stdin=key_file.read_text())["readable"] == 1
    second.memory.secret_set("mail", "plum")
    assert values(elsewhere) == {"own": "kept"}

    monkeypatch.setenv("JIZHU_KEY_FILE", str(key_file))
    first.write(ACCOUNTS, second.read(ACCOUNTS))
    assert values(first) == {"db": VALUE, "mail": "plum"}


def test_a_damaged_or_doubled_line_is_named_and_can_be_set_again(plain_space):
    memory = plain_space.memory
    lines = [plain_space.line(ACCOUNTS, memory.secret_set("db", value).line) for value in ("one", "two")]
    for text, error in [("\n".join(lines), Ambiguous), (lines[0][:-20], Unreadable)]:
        plain_space.write(ACCOUNTS, text)
        with pytest.raises(error, match="again"):
            memory.secret_get("db")
        memory.secret_set("db", "three")
        assert values(plain_space) == {"db": "three"}


def test_bad_names_and_values_are_refused(plain_space):
    for name in ("", "# heading", "x" * 101, "sk-" + "a1B2" * 10):
        with pytest.raises(BadInput):
            plain_space.memory.secret_set(name, VALUE)
    with pytest.raises(BadInput, match="empty"):
        plain_space.memory.secret_set("db", " \n")
    with pytest.raises(TooLarge):
        plain_space.memory.secret_set("db", "x" * (2 << 20))
    with pytest.raises(NotFound):
        plain_space.memory.secret_rm("db")
    assert ACCOUNTS not in plain_space.files()


def test_first_writers_at_once_share_one_key(plain_space):
    writers = [subprocess.Popen(plain_space.command("secret", "set", f"n{n}", f"v{n}")) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert values(plain_space) == {f"n{n}": f"v{n}" for n in range(4)}


@pytest.mark.parametrize("path", [ACCOUNTS, "memory/accounts.md", "accounts.md"])
@pytest.mark.parametrize("saved", [PLAIN, "\ufeff" + PLAIN.replace("\n", "\r\n").strip()], ids=["lf", "crlf"])
def test_plain_text_is_offered_for_import_and_moves_in_whole(plain_space, path, saved):
    memory = plain_space.memory
    plain_space.write(path, saved)
    assert "secret import" in memory.secret_list().warnings[0]
    assert "plum" not in repr([memory.recall("GitHub 密码 plum").hits, memory.secret_import(dry_run=True)])
    assert plain_space.read(path) == saved

    assert len(memory.secret_import().secrets) == 9
    assert values(plain_space) == {
        "notes": "> 别外传",
        "GitHub 用户名": "kiln-bot",
        "GitHub 密码": "plum-one",
        "GitHub API key": "plum-two",
        "服务器 青松 root password": "plum-three",
        "服务器": "路由器密码 plum-four 备注: 在客厅",
        "服务器 微博 账号": "qi@example.org",
        "服务器 微博 密码": "plum|five",
        "Deploy": "```\n-----BEGIN KEY-----\n# plum-six\n\n-----END KEY-----\n```",
    }
    after = plain_space.files()
    assert not any(b"plum-" in data for data in plain_space.files(local=True).values())
    assert memory.secret_import().secrets == memory.secret_list().warnings == []
    assert plain_space.files() == after


def test_import_overwrites_no_secret_and_finishes_an_interrupted_run(plain_space):
    plain_space.memory.secret_set("mail", "newer")
    plain_space.memory.secret_set("db", "stored before the kill")
    plain_space.write("memory/accounts.md", "- mail: older\n- db: stored before the kill\n")
    plain_space.memory.secret_import()
    assert values(plain_space) == {"mail": "newer", "db": "stored before the kill", "mail 2": "older"}


_FORMS = [
    *(
        "- password: {}",
        "密码：{}",
        "{}",
        "- admin / {}",
        "## token: {}",
        "<!-- {} -->",
        "> pin {} note: old",
    ),
    *("| key | site |\n|---|---|\n| {} | shop |", "| site | pw |\n|---|---|\n| shop | {} |", "```\n{}\n```"),
    *("- db: age:{}", "https://me:{}@example.org", "- {}\n  - note: old", "| a | {} |\n|---|---|"),
]


@given(st.lists(st.sampled_from(_FORMS), min_size=1, max_size=5))
def test_no_way_of_writing_a_value_gets_it_shown_or_passed_as_clean(forms):
    document = Document("\n\n".join(form.format("plum7x") for form in forms).encode())
    holding = {number for number, line in enumerate(document.lines, 1) if "plum7x" in line}
    assert holding <= set(plaintext_lines(document))
    assert "plum7x" not in str(account_notices(document))


def test_a_secret_in_a_note_moves_in_and_leaves_the_rest_of_its_line(plain_space):
    plain_space.write("memory/2026-03-01.md", "- fired the kiln\r\n- 路由器密码：not-a-real-one\r\n- done")
    plain_space.memory.secret_import("memory/2026-03-01.md")
    assert (
        plain_space.read("memory/2026-03-01.md") == "- fired the kiln\r\n- 路由器密码：[redacted]\r\n- done"
    )
    assert values(plain_space) == {"2026-03-01 line 2": "- 路由器密码：not-a-real-one"}


def test_secrets_pass_through_the_hub_and_a_pushed_backup_encrypted(make_space, tmp_path):
    first, second = (make_space(name, model=False) for name in ("first", "second"))
    hub, remote = tmp_path / "hub.git", tmp_path / "remote.git"
    subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
    first.settings(f'[models]\nencoder = "none"\n[backup]\nremote = "{remote}"\n')
    first.memory.secret_set("db password", VALUE)
    for node in (first, second):
        node.memory.sync_setup(str(hub))
        node.memory.sync()
    first.memory.secret_set("mail token", "plum-one")
    second.memory.secret_set("微博密码", "plum-two")
    for node in (first, second, first):
        node.memory.sync()
    assert (
        values(first)
        == values(second)
        == {"db password": VALUE, "mail token": "plum-one", "微博密码": "plum-two"}
    )
    assert first.memory.backup().pushed

    second.write(ACCOUNTS, second.read(ACCOUNTS) + "- router: plum-three\n")
    second.memory.sync()
    assert {"secret", "sync"} <= {finding.check for finding in second.memory.doctor().findings}
    for repository in (hub, remote):
        stored = subprocess.check_output(
            ["git", "-C", repository, "cat-file", "--batch-all-objects", "--batch"]
        )
        assert b"db password" in stored
        assert b"plum-" not in stored.lower()
