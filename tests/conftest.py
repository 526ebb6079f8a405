import os
import signal

import pytest
from hypothesis import settings
from support import Space

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

# A shell starts a background job with SIGINT ignored. Our children would inherit that, and outlive a Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

os.environ["JIZHU_LANGUAGE"] = "en"  # tests assert English messages, and many of their workspaces are Chinese

SLOW_FIXTURES = {"browser", "sshd"}
SLOW_SECONDS = 1800


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("slow"):  # its time may include a download or an install
            item.add_marker(pytest.mark.timeout(SLOW_SECONDS))


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test may find, or write to, the developer's real workspace."""
    for name in [name for name in os.environ if name.startswith(("JIZHU_", "OPENCLAW_"))]:
        if name not in ("JIZHU_CACHE_DIR", "JIZHU_LANGUAGE"):
            monkeypatch.delenv(name)
    monkeypatch.setenv(
        "JIZHU_KEY_FILE", str(tmp_path_factory.getbasetemp() / os.urandom(6).hex() / "secrets.key")
    )


@pytest.fixture
def make_space(tmp_path, monkeypatch):
    """Makes empty workspaces, on UTC at 2026-03-04 10:00. With `model=False` they use keywords alone."""
    monkeypatch.setenv("JIZHU_NOW", "2026-03-04T10:00:00Z")
    monkeypatch.setenv("TZ", "UTC")
    spaces = []

    def make(name="workspace", *, model=True):
        spaces.append(Space(tmp_path / name, monkeypatch))
        if not model:
            spaces[-1].settings('[models]\nencoder = "none"\n')
        return spaces[-1]

    yield make
    for made in spaces:
        made.memory.close()


@pytest.fixture
def space(make_space):
    return make_space()


@pytest.fixture
def plain_space(make_space):
    return make_space(model=False)


@pytest.fixture
def reading_space(make_space):
    return make_space().with_reader()
