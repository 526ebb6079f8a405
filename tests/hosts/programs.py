"""The hosts and the Node that they need, as `.ci/install-host` provides them."""

import functools
import os
import subprocess
from pathlib import Path

from support import REPOSITORY, missing


@functools.cache
def _installed(host):
    return subprocess.run([REPOSITORY / ".ci" / "install-host", host], capture_output=True, text=True)


def folder(host="openclaw"):
    """Installs it on first use."""
    if (done := _installed(host)).returncode:
        missing(f"{host}, which could not be installed: {done.stderr.strip()[-300:]}")
    return Path(done.stdout.strip())


def path():
    return os.pathsep.join([str(folder()), os.environ["PATH"]])
