"""As a stranger gets it: outside the checkout, with none of the development tools."""

import json
import re
import shutil
import subprocess
import tomllib

import httpx2
import pytest
from hosts.across import one_memory_across_hosts
from hosts.gateway import OpenClaw
from support import REPOSITORY

pytestmark = pytest.mark.slow

OLDEST_PYTHON = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["requires-python"][2:6]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments):
    return run(REPOSITORY / "scripts/uv", *arguments)


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        uv("build", "--wheel", "--out-dir", folder)
        [source] = folder.glob("*.whl")
    else:
        source = (
            f"git+{REPOSITORY.resolve().as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=REPOSITORY).strip()}"
        )
    uv("venv", "--python", OLDEST_PYTHON, folder / "env")
    uv("pip", "install", "--no-config", "--python", folder / "env", source)
    yield folder / "env"
    shutil.rmtree(folder)


@pytest.fixture
def jizhu(environment, space, monkeypatch):
    space.write("MEMORY.md", "- 发布窗口改到周四晚上\n- The kiln is in the shed\n")
    monkeypatch.chdir(space.root)
    return environment / "bin/jizhu"


def test_it_is_small(environment):
    assert sum(file.lstat().st_size for file in environment.rglob("*") if file.suffix != ".pyc") < 300e6


def test_it_recalls(jizhu):
    result = json.loads(run(jizhu, "recall", "when is the release window", "--json"))
    assert (result["hits"][0]["start_line"], result["degraded"]) == (1, False)
    assert run(jizhu, "--version").startswith("jizhu")


def test_it_serves_the_dashboard(jizhu):
    with subprocess.Popen([jizhu, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            with httpx2.Client(
                base_url=json.loads(server.stdout.readline())["url"], trust_env=False
            ) as client:
                assets = re.findall(r'assets/[^"]+', client.get("/").text)
                assert {client.get(asset).status_code for asset in assets} == {200}
                assert client.get("/api/kb").json() == {"entries": []}
        finally:
            server.terminate()


def test_it_installs_the_plugin(jizhu, tmp_path):
    host = OpenClaw(tmp_path)
    run(jizhu, "openclaw", "install", env=host.environment)
    assert json.loads(host.config_path.read_text())["plugins"]["slots"]["memory"] == "jizhu"
    assert (host.state / "extensions/jizhu/openclaw.plugin.json").exists()


@pytest.mark.parametrize("environment", ["wheel"], indirect=True)
def test_it_gives_one_memory_to_the_three_hosts(jizhu, tmp_path):
    one_memory_across_hosts(tmp_path, [str(jizhu)])


def test_the_readmes_first_command_cites_the_right_lines():
    chinese, english = run(REPOSITORY / "scripts/demo").split("$ jizhu recall")[1:]
    assert "memory/2026-03-02.md:4-" in chinese
    assert "外链图片" in chinese
    assert "memory/2026-03-04-backup.md:4-5" in english
