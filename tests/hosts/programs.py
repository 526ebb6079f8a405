"""OpenClaw and the Node that it needs, as `.ci/install-openclaw` provides them."""

import functools
import os
import subprocess
from pathlib import Path

from support import REPOSITORY, missing


@functools.cache
def _installed():
    return subprocess.run([REPOSITORY / ".ci" / "install-openclaw"], capture_output=True, text=True)


def folder():
    """Installs them on first use."""
    if (done := _installed()).returncode:
        missing(f"OpenClaw, which could not be installed: {done.stderr.strip()[-300:]}")
    return Path(done.stdout.strip())


def path():
    return os.pathsep.join([str(folder()), os.environ["PATH"]])
