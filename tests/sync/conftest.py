import getpass
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import missing


@pytest.fixture(autouse=True)
def _own_configuration(tmp_path, monkeypatch):
    """Nothing of the developer's is read or written: no git settings, saved passwords or key."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/.config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def hub(tmp_path):
    return tmp_path / "hub.git"


@pytest.fixture
def node(make_space, hub):
    """Makes a workspace that uses the hub."""

    def make(name, url=hub, sync=""):
        space = make_space(name, model=False)
        space.settings(f'[models]\nencoder = "none"\n[sync]\n{sync}\n')
        space.memory.sync_setup(url)
        return space

    return make


@pytest.fixture
def in_hub(hub):
    """Every byte of every object that the hub holds."""
    command = ["git", "-C", hub, "cat-file", "--batch-all-objects", "--batch"]
    return lambda: subprocess.check_output(command).decode(errors="replace")


class Sshd:
    """A real sshd on a free loopback port, with throwaway keys."""

    def __init__(self, folder, program):
        folder.mkdir()
        for name in ("host", "user", "stranger"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "known").write_text(f"[127.0.0.1]:{self.port} {(folder / 'host.pub').read_text()}")
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {folder}/user.pub\nMaxStartups 50\nKexAlgorithms curve25519-sha256\n"
            f"PasswordAuthentication no\nPermitUserRC no\nSetEnv HOME={folder}\n"
        )
        self._folder, self._program = folder, program

    def client(self, key="user", known="known"):
        options = [f"UserKnownHostsFile={self._folder / known}", "IdentitiesOnly=yes", "IdentityAgent=none"]
        return shlex.join(["ssh", "-F", "none", "-i", str(self._folder / key), *(f"-o{o}" for o in options)])

    def url(self, path):
        return f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}{path}"

    def start(self):
        command = [self._program, "-D", "-f", self._folder / "config", "-E", self._folder / "log"]
        self.process = subprocess.Popen(command)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        pytest.fail((self._folder / "log").read_text())

    def stop(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def sshd(tmp_path, monkeypatch, hub):
    program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin") or missing("openssh-server")
    if os.geteuid() == 0 and sys.platform == "linux":  # sshd needs it then, and its service would make it
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    subprocess.run(["git", "init", "-q", "--bare", hub], check=True)
    server = Sshd(tmp_path / "sshd", program)
    monkeypatch.setenv("GIT_SSH_COMMAND", server.client())
    server.start()
    yield server
    server.stop()
