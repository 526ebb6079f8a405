"""The first use of a hub model, against a mirror on the loopback interface."""

import hashlib
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from jizhu.errors import Unavailable
from jizhu.models import cache, is_built, local_encoder
from jizhu.models.pins import PINNED_FILES, digest_of

MODEL = "acme/small"
PINNED = "b" * 40


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        _, _, rest = self.path.partition(f"/{MODEL}/resolve/")
        revision, _, name = rest.partition("/")
        self.server.asked.add(revision)
        commit = self.server.main if revision == "main" else revision
        if rest and commit not in (self.server.main, *self.server.history):
            self.send_error(404)
            return
        path = self.server.folder / name
        body = path.read_bytes() if path.is_file() else b""
        elsewhere = self.server.redirects.get(name)
        self.send_response(302 if elsewhere else 200 if body else 404)
        if elsewhere:
            self.send_header("Location", elsewhere)
            self.send_header("X-Linked-Size", str(len(body)))
        if not body:
            self.send_header("X-Error-Code", "EntryNotFound" if rest else "RepoNotFound")
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET" and body:
            self.server.served.append(name)
            self.wfile.write(body)

    def do_GET(self):
        self.do_HEAD()

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(small_model, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.folder, server.served, server.redirects = small_model, [], {}
        server.main, server.history, server.asked = "a" * 40, [], set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "3")
        for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        yield server
        server.shutdown()


@pytest.fixture
def silent_host():
    """Takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def address(listener):
    return f"http://localhost:{listener.getsockname()[1]}"


@pytest.fixture
def build_pinned(small_model):
    """Builds in a child, as the hub's client reads its settings on import. Gives the error, if any."""
    digest = digest_of(small_model / name for name in PINNED_FILES)
    script = (
        "from jizhu.models import build, pins\n"
        f"pins.PINS[{MODEL!r}] = pins.Pin({PINNED!r}, {digest!r})\n"
        f"raise SystemExit(build.main({MODEL!r}, 'encoder'))"
    )

    def build():
        child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
        return child.returncode and (child.stdout or child.stderr)

    return build


def test_a_pinned_model_is_fetched_at_its_revision(mirror, build_pinned, monkeypatch):
    mirror.history.append(PINNED)
    assert not build_pinned()
    assert mirror.asked & {PINNED, "main"} == {PINNED}

    shutil.rmtree(cache.folder_for(MODEL))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert not build_pinned()


def test_a_mirror_with_only_the_main_branch_can_serve_the_pinned_files(mirror, build_pinned):
    assert not build_pinned()
    assert is_built(MODEL)


def test_other_files_than_the_pinned_ones_are_refused(mirror, small_model, build_pinned):
    weights = small_model / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"new!")

    assert f"not those of revision {PINNED}" in build_pinned()
    assert not is_built(MODEL)


def test_files_fetched_before_the_pin_are_not_fetched_or_embedded_again(mirror, build_pinned):
    local_encoder(MODEL)
    before = cache.find(MODEL)
    shutil.rmtree(before.folder)
    mirror.asked.clear()

    assert not build_pinned()
    assert not mirror.asked
    assert cache.find(MODEL).digest == before.digest


def test_only_the_needed_files_are_fetched_and_a_rebuild_needs_no_network(mirror, small_model, monkeypatch):
    needed = ["1_Pooling/config.json", "config.json", "model.safetensors", "modules.json", "tokenizer.json"]
    (small_model / "pytorch_model.bin").write_text("the same weights again")
    encoder = local_encoder(MODEL)
    assert sorted(mirror.served) == needed

    shutil.rmtree(cache.folder_for(MODEL))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert encoder.encode(["hello"]).shape == (1, 384)
    assert is_built(MODEL)


def test_an_unsupported_model_is_refused_before_its_weights_are_fetched(mirror, small_model):
    (small_model / "config.json").write_text('{"model_type": "bert"}')

    with pytest.raises(Unavailable, match="architecture is bert"):
        local_encoder(MODEL)
    assert mirror.served == ["config.json"]


def test_a_model_without_safetensors_is_refused(mirror, small_model):
    (small_model / "model.safetensors").unlink()

    with pytest.raises(Unavailable, match=r"has no model\.safetensors"):
        local_encoder(MODEL)


def test_a_mistyped_name_is_reported(mirror):
    with pytest.raises(Unavailable, match=r"does not serve the model acme/smal .*Check the name"):
        local_encoder("acme/smal")


def test_offline_mode_is_obeyed(mirror, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    with pytest.raises(Unavailable, match=r"HF_HUB_OFFLINE is set.*folder"):
        local_encoder(MODEL)
    assert mirror.served == []


def test_a_mirror_that_is_down_is_named_without_its_password(mirror, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://me:hunter2@127.0.0.1:{mirror.server_port}")
    mirror.shutdown()
    mirror.server_close()

    with pytest.raises(Unavailable, match=rf"127.0.0.1:{mirror.server_port}.*HF_ENDPOINT") as failure:
        local_encoder(MODEL)
    assert "hunter2" not in str(failure.value)


def test_a_silent_hub_is_waited_for_once_and_a_new_mirror_is_tried_at_once(mirror, silent_host, monkeypatch):
    with monkeypatch.context() as blocked:
        blocked.setenv("HF_ENDPOINT", address(silent_host))
        blocked.setenv("HF_HUB_ETAG_TIMEOUT", "1")
        with pytest.raises(Unavailable, match="does not answer"):
            local_encoder(MODEL)
        silent_host.close()  # asking again would now give "connection refused"
        with pytest.raises(Unavailable, match="does not answer"):
            local_encoder(MODEL)
        with pytest.raises(Unavailable, match="refused"):
            local_encoder(MODEL, progress=True)

    assert local_encoder(MODEL).encode(["hello"]).shape == (1, 384)


def test_a_silent_file_server_behind_a_working_hub_is_given_up_on(mirror, silent_host):
    mirror.redirects["model.safetensors"] = address(silent_host)

    with pytest.raises(Unavailable, match="does not answer"):
        local_encoder(MODEL)
