"""OpenClaw and the Node that it needs, installed once into the user's cache.

Run this file to install them ahead of the tests.
"""

import os
import shutil
import subprocess
from pathlib import Path

import platformdirs
from filelock import FileLock

NODE, OPENCLAW = "node@24.16.0", "openclaw@2026.9.6"
FOLDER = platformdirs.user_cache_path("jizhu-tests") / OPENCLAW.replace("@", "-")
PATH = os.pathsep.join([str(FOLDER / "node_modules" / ".bin"), os.environ["PATH"]])


class NotInstalled(Exception):
    pass


def install(*packages):
    FOLDER.mkdir(parents=True, exist_ok=True)
    with FileLock(FOLDER / "install.lock"):
        for package in packages:
            if not (done := FOLDER / f"{package}.installed").exists():
                _npm_install(package)
                done.touch()


def _npm_install(package):
    if not shutil.which("npm"):
        raise NotInstalled(f"npm, to install {package}")
    command = ["npm", "install", "--prefix", FOLDER, "--no-audit", "--no-fund", "--save-exact", package]
    done = subprocess.run(command, env=os.environ | {"PATH": PATH}, capture_output=True, text=True)
    if done.returncode:
        raise NotInstalled(f"{package}, which npm could not install: {done.stderr.strip()[-400:]}")


if __name__ == "__main__":
    install(NODE, OPENCLAW)
    print(FOLDER)
