"""Every dependency has a wheel for each system and Python that the README names."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import REPOSITORY

pytestmark = pytest.mark.slow

INTEL_MAC, ARM_MAC = "x86_64-apple-darwin", "aarch64-apple-darwin"
LINUX = ("x86_64-manylinux_2_28", "aarch64-manylinux_2_28")
SYSTEMS = [
    *(
        (system, python, "13.0")
        for system in (INTEL_MAC, ARM_MAC, *LINUX)
        for python in ("3.11", "3.12", "3.13")
    ),
    *((system, "3.14", "14.0") for system in (ARM_MAC, *LINUX)),
]


def uv(*arguments, **variables):
    command = [REPOSITORY / "scripts/uv", "--quiet", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def lacking(requirements, system, python, macos):
    """Installers take the newest version even if it must be compiled, so wheels are asked for afterwards."""
    compiling = ["pip", "compile", "--no-config", "--python-platform", system, "--python-version", python]
    chosen = requirements.with_name(f"{requirements.stem}-{system}-{python}.txt")
    cached = ["--no-deps", "--offline"]  # locking has just fetched every package's list of files
    choosing = [requirements, "--output-file", chosen, *(cached if requirements.suffix == ".txt" else [])]
    done = uv(*compiling, *choosing, MACOSX_DEPLOYMENT_TARGET=macos)
    if not done.returncode:
        done = uv(*compiling, chosen, *cached, "--only-binary", ":all:", MACOSX_DEPLOYMENT_TARGET=macos)
    return done.stderr if done.returncode else None


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """With the versions that `scripts/demo` would lock, on any machine."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, folder)
    options = ["--no-dev", "--no-emit-project", "--no-hashes", "--output-file", folder / "locked.txt"]
    done = uv("export", "--project", folder, *options)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.parametrize("requirements", ["pyproject.toml", "locked.txt"])
def test_it_resolves_to_wheels(project, requirements):
    with ThreadPoolExecutor(8) as pool:  # it waits for the registry
        found = pool.map(lambda system: (system, lacking(project / requirements, *system)), SYSTEMS)
    assert {system: error for system, error in found if error} == {}


def test_a_python_without_wheels_is_noticed(project):
    assert "onnxruntime" in lacking(project / "pyproject.toml", INTEL_MAC, "3.14", "14.0")
