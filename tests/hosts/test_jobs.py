"""Scheduled work outlives an outage, and says so."""

import pytest

from jizhu.hosts import upkeep
from jizhu.hosts.openclaw import jobs, status


def report(*spaces, job=None):
    probe = {"workspaces": [{"workspace": str(space.root), "error": None} for space in spaces]}
    return status._jobs([job] if job else [], probe)


@pytest.mark.parametrize("name", ["backup", "sync"])
def test_a_remote_that_is_down_fails_no_job_and_stops_no_other_workspace(make_space, tmp_path, name):
    down, up = spaces = [make_space(folder, model=False) for folder in ("down", "up")]
    for space in spaces:
        space.write("shared-knowledge/kiln.md", "- The kiln is in the shed\n")
        getattr(space.memory, f"{name}_setup")(f"{space.root}.git")
    away = (tmp_path / "down.git").rename(tmp_path / "away")

    assert jobs.main(name, str(tmp_path), str(down.root), str(up.root)) == 0
    assert not upkeep.run(name, [str(down.root)])
    assert any((tmp_path / "up.git/refs/heads").rglob("main" if name == "backup" else "files"))
    assert report(up).ok
    assert not report(down, up).ok
    assert "down.git" in report(down, up).detail

    away.rename(tmp_path / "down.git")
    down.run(name)
    assert report(down, up).ok


def test_a_step_that_failed_is_reported_until_it_succeeds(plain_space):
    settings = plain_space.read("jizhu.toml")
    plain_space.settings('timezone = "Nowhere/Else"')
    assert not upkeep.run("weekly", [str(plain_space.root)])
    plain_space.settings(settings)
    assert "Nowhere/Else" in report(plain_space).detail
    assert upkeep.run("weekly", [str(plain_space.root)])
    assert report(plain_space).ok


def test_a_job_that_the_host_turned_off_is_a_fault_and_one_that_the_owner_did_is_not():
    job = {"id": "7", "name": "jizhu sync", "enabled": False, "state": {"lastRunStatus": "error"}}
    assert report(job=job).ok
    job["state"]["autoDisabled"] = {"reason": "consecutive-failures", "atMs": 1, "consecutiveErrors": 10}
    assert not report(job=job).ok
