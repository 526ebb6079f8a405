"""With no `timezone` set, a workspace of OpenClaw's keeps OpenClaw's time. It is 23:00 on 4 March in UTC."""

import pytest

SHANGHAI = '{"agents": {"defaults": {"userTimezone": "Asia/Shanghai"}}}'
BY_HAND = (
    "// 我的配置\n{agents: {defaults: {userTimezone: 'Asia/Shanghai',}, entries: {a: {workspace: '~/a'}}}}"
)


@pytest.fixture
def day_in(make_space, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))

    def log(folder, files, settings=""):
        space = make_space(folder, model=False)
        space.settings(f"{settings}\n{space.read('jizhu.toml')}")
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_text(text)
        space.at("2026-03-04T23:00:00Z")
        space.run("log", "Fixed the kiln")
        return int(next(space.root.glob("memory/*.md")).stem[-2:])

    return log


@pytest.mark.parametrize(
    ("folder", "files", "day"),
    [
        (".openclaw/workspace", {".openclaw/openclaw.json": SHANGHAI}, 5),
        (".openclaw-work/workspace-b", {".openclaw-work/openclaw.json": SHANGHAI}, 5),
        ("a", {".openclaw/openclaw.json": BY_HAND}, 5),
        (
            "a",
            {".openclaw/openclaw.json": '{$include: ["./more.json5"]}', ".openclaw/more.json5": BY_HAND},
            5,
        ),
        ("unrelated", {".openclaw/openclaw.json": SHANGHAI}, 4),
        (".openclaw/workspace", {".openclaw/openclaw.json": SHANGHAI[:-3]}, 4),
        (".openclaw/workspace", {".openclaw/openclaw.json": SHANGHAI.replace("Asia", "Mars")}, 4),
    ],
)
def test_the_command_line_follows_openclaws_zone(day_in, folder, files, day):
    assert day_in(folder, files) == day


def test_the_config_may_be_anywhere(day_in, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(tmp_path / "etc/claw.json"))
    assert day_in("a", {"etc/claw.json": BY_HAND}) == 5


def test_our_own_setting_comes_first(day_in):
    assert day_in(".openclaw/workspace", {".openclaw/openclaw.json": SHANGHAI}, 'timezone = "UTC"') == 4
