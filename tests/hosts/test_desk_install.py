"""Installing into Claude Code's and Codex's settings, as people really keep them."""

import json
import tomllib

import pytest

THEIRS = '{"type": "command", "command": "say done"}'
SETTINGS = [
    None,
    "{}",
    '{"hooks":{"Stop":[]},"n":1.50}',
    '\ufeff{\r\n\t"model" : "窑",\r\n\t"hooks": {}\r\n}\r\n',
    f'{{\n  "hooks": {{\n    "Stop": [{{"hooks": [{THEIRS}]}}]\n  }},\n  "mcpServers": {{"a": {{}}}}\n}}\n',
]
CONFIGS = [
    None,
    "",
    'model = "m" # no last line end',
    '\ufeffmodel = "窑"\r\n\r\n[mcp_servers.a]\r\ncommand = "a"\r\n',
    '[mcp_servers.jizhu2]\ncommand = "a"\n\n\n# The end\n',
]
FILES = {
    "claude-code": (".claude/settings.json", ".claude.json"),
    "codex": (".codex/hooks.json", ".codex/config.toml"),
}


@pytest.fixture(params=FILES)
def host(request, home):
    return request.param


def put(home, path, text):
    if text is not None:
        (home / path).parent.mkdir(exist_ok=True)
        (home / path).write_bytes(text.encode() if isinstance(text, str) else text)


def files(home):
    return {str(file.relative_to(home)): file.read_bytes() for file in home.rglob("*") if file.is_file()}


def checks(space, host):
    return {check["name"]: check["ok"] for check in space.json(host, "status", status=3)["checks"]}


@pytest.mark.parametrize(("settings", "config"), list(zip(SETTINGS, CONFIGS, strict=True)), ids=range(5))
def test_install_only_adds_and_uninstall_gives_every_byte_back(plain_space, home, host, settings, config):
    put(home, FILES[host][0], settings)
    put(home, FILES[host][1], config if host == "codex" else settings)
    before = files(home)
    assert len(plain_space.json(host, "install")["changed"]) == 2
    after = files(home)
    for name, data in before.items():
        rest = iter(after[name])
        assert all(byte in rest for byte in data)
    hooks = json.loads(after[FILES[host][0]])["hooks"]
    assert all(
        f"hook {host}" in json.dumps(hooks[event]) for event in ("SessionStart", "UserPromptSubmit", "Stop")
    )
    assert plain_space.json(host, "install")["changed"] == []
    assert files(home) == after
    plain_space.run(host, "uninstall")
    assert files(home) == before


def test_edits_since_the_install_stay(plain_space, make_space, home):
    plain_space.run("codex", "install")
    hooks, config = (home / name for name in FILES["codex"])
    data = json.loads(hooks.read_text())
    data["hooks"]["Stop"][0]["hooks"].append(json.loads(THEIRS))
    hooks.write_text(json.dumps(data))
    theirs = '\n# Mine\n[tui]\ntheme = "dark"\n'
    config.write_text(
        f'{config.read_text()}tool_timeout_sec = 9\n\n[mcp_servers.jizhu.env]\nA = "b"\n{theirs}'
    )
    make_space("other").run("codex", "install")
    server = tomllib.loads(config.read_text())["mcp_servers"]["jizhu"]
    assert (server["args"][-1].endswith("other"), server["env"], server["tool_timeout_sec"]) == (
        True,
        {"A": "b"},
        9,
    )
    assert (hooks.read_text().count("/other"), hooks.read_text().count("jizhu hook")) == (3, 3)
    plain_space.run("codex", "uninstall")
    assert json.loads(hooks.read_text()) == {"hooks": {"Stop": [{"hooks": [json.loads(THEIRS)]}]}}
    assert config.read_text() == theirs


@pytest.mark.parametrize(
    ("host", "place", "text"),
    [
        ("claude-code", 0, '{"model": "m",}'),
        ("claude-code", 0, '{"hooks": {"Stop": {}}}'),
        ("claude-code", 0, "{}".encode("utf-16")),
        ("claude-code", 1, "[]"),
        ("codex", 0, '{"hooks": null}'),
        ("codex", 1, "model = "),
        ("codex", 1, 'mcp_servers = { a = { command = "a" } }'),
    ],
)
def test_a_damaged_config_is_named_and_nothing_is_changed(plain_space, home, host, place, text):
    put(home, FILES[host][place], text)
    before = files(home)
    assert FILES[host][place] in plain_space.run(host, "install", status=1).stderr
    assert files(home) == before


def test_a_linked_config_stays_a_link(plain_space, home):
    put(home, "dotfiles/settings.json", "{}\n")
    (home / ".claude").mkdir()
    (link := home / ".claude/settings.json").symlink_to("../dotfiles/settings.json")
    plain_space.run("claude-code", "install")
    assert link.is_symlink()
    assert "hook claude-code" in link.read_text()


def test_the_owners_own_server_is_left(plain_space, home):
    put(home, ".codex/config.toml", own := '[mcp_servers.jizhu]\ncommand = "jizhu"\nargs = ["mcp"]\n')
    assert "of your own" in plain_space.run("codex", "install").stderr
    plain_space.run("codex", "uninstall")
    assert (home / ".codex/config.toml").read_text() == own


def test_codex_is_told_which_keys_to_pass_on_and_to_wait(plain_space, home, monkeypatch):
    monkeypatch.setenv("EMBED_KEY", "sesame")
    plain_space.settings(
        '[models.embeddings]\nurl = "http://127.0.0.1:9"\nmodel = "m"\nkey_env = "EMBED_KEY"\n'
    )
    assert "/hooks" in plain_space.run("codex", "install").stderr
    config = (home / ".codex/config.toml").read_text()
    server = tomllib.loads(config)["mcp_servers"]["jizhu"]
    assert ("EMBED_KEY" in server["env_vars"], "sesame" in config) == (True, False)
    assert server["startup_timeout_sec"] > 10
    assert "memory_forget" not in server["tools"]


def test_status_finds_the_broken_link(plain_space, home):
    assert checks(plain_space, "claude-code") == {"hooks": False}
    plain_space.run("claude-code", "install")
    assert [name for name, ok in checks(plain_space, "claude-code").items() if not ok] == ["learning"]
    put(home, ".claude/settings.json", '{"disableAllHooks": true}')
    assert [name for name, ok in checks(plain_space, "claude-code").items() if not ok] == [
        "hooks",
        "trust",
        "learning",
    ]


def test_a_code_repository_is_not_taken_for_the_workspace(home, monkeypatch):
    from jizhu.hosts.desk import installer
    from jizhu.hosts.desk.codex import Codex

    put(home, "kiln/MEMORY.md", "- The build needs CMake\n")
    monkeypatch.chdir(home / "kiln")
    assert installer.install(Codex(), None).workspace == str((home / ".openclaw/workspace").resolve())
    assert list(files(home / "kiln")) == ["MEMORY.md"]
