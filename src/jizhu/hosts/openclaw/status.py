"""Follows the chain from OpenClaw's config through the gateway and the child to each workspace."""

import json
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from msgspec import Struct

from jizhu.errors import Unavailable
from jizhu.hosts import upkeep
from jizhu.hosts.openclaw import advice, package
from jizhu.hosts.openclaw.installer import unmet
from jizhu.hosts.openclaw.jobs import KEY_PREFIX
from jizhu.hosts.openclaw.program import Host
from jizhu.tools import TOOLS
from jizhu.translation import later, tr

_HOOKS = ("before_dispatch", "before_prompt_build", "before_agent_run", "before_tool_call", "agent_end")
_INSTALL = later("Run `jizhu openclaw install`.")
_PATIENCE_SECONDS = 120


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


class Status(Struct, frozen=True):
    ok: bool
    checks: list[Check]
    warnings: list[str]


def _check(name: str, fault: str | None, fine: str) -> Check:
    return Check(name, not fault, fault or fine)


def _loaded(host: Host) -> Check:
    report = host.json("plugins", "inspect", "jizhu", "--runtime")
    present = {hook["name"] for hook in report["typedHooks"]}
    present |= {name for tool in report["tools"] for name in tool["names"]}
    fault = None
    if report["plugin"]["status"] != "loaded":
        fault = tr(
            "OpenClaw does not load it: {cause}.",
            cause=report["plugin"].get("error") or report["plugin"]["status"],
        )
    elif lacking := [name for name in (*_HOOKS, *TOOLS) if name not in present]:
        fault = tr("OpenClaw has not registered {lacking}.", lacking=", ".join(lacking))
    elif not package.is_current(host.plugin_folder):
        fault = tr("It is from another version of jizhu.")
    return _check(
        "plugin",
        fault and f"{fault} {tr(_INSTALL)}",
        tr("loaded, with its hooks and {count} tools", count=len(TOOLS)),
    )


def _probe_alone(host: Host) -> dict[str, Any]:
    """With no gateway, start the child as the plugin would."""
    workspaces = list(dict.fromkeys(agent["workspace"] for agent in host.json("agents", "list")))
    request = json.dumps({"id": 1, "method": "probe", "params": {"workspaces": workspaces}})
    try:
        python = json.loads((host.plugin_folder / package.LAUNCH).read_bytes())["python"]
        command = [python, "-P", "-m", "jizhu.openclaw.bridge"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
            assert child.stdin and child.stdout  # noqa: PT018
            child.stdin.write(f"{request}\n".encode())
            answer: dict[str, Any] = next(filter(None, map(json.loads, child.stdout)), {})
    except (OSError, ValueError) as error:
        return {"error": tr("Python could not be started: {error}.", error=error)}
    return dict(
        answer.get("result")
        or {"error": answer.get("error", tr("{python} cannot run jizhu.", python=python))}
    )


def _probed(probe: dict[str, Any]) -> Iterator[Check]:
    if error := probe.get("error"):
        yield Check("python", False, f"{error} {tr(_INSTALL)}")
        return
    is_stale = probe["version"] != version("jizhu")
    stale = tr(
        "It runs jizhu {running}, and this is {version}. {install}",
        running=probe["version"],
        version=version("jizhu"),
        install=tr(_INSTALL),
    )
    yield _check(
        "python",
        stale if is_stale else None,
        tr("jizhu {version}, process {pid}", version=probe["version"], pid=probe["pid"]),
    )
    for space in probe["workspaces"]:
        yield Check(
            "workspace", not space["error"], f"{space['workspace']}: {space['error'] or space['detail']}"
        )


def _job_fault(job: dict[str, Any]) -> str | None:
    runs = f"`openclaw cron runs --id {job['id']}`"
    if job["state"].get("autoDisabled"):
        return tr("OpenClaw turned {job} off, as it kept failing; see {runs}.", job=job["name"], runs=runs)
    if job["enabled"] and job["state"].get("lastRunStatus") == "error":
        return tr("{job} failed; see {runs}.", job=job["name"], runs=runs)
    return None


def _jobs(jobs: list[dict[str, Any]], probe: dict[str, Any]) -> Check:
    faults = list(filter(None, map(_job_fault, jobs)))
    for folder in (space["workspace"] for space in probe.get("workspaces", ()) if not space["error"]):
        faults += (f"{folder}: {failure}" for failure in upkeep.failures(folder))
    names = sorted(job["name"] + ("" if job["enabled"] else " (off)") for job in jobs)
    return _check("jobs", " ".join(faults), ", ".join(names) or "none")


def _checks(host: Host, warnings: list[str]) -> Iterator[Check]:
    yield Check("openclaw", True, host.version())
    if not host.plugin_folder.is_dir():
        yield Check(
            "plugin",
            False,
            tr("It is not installed in {state}. {install}", state=host.state, install=tr(_INSTALL)),
        )
        return
    todo = unmet(host.section("plugins"))
    fine = tr("jizhu has the memory slot and its hook access; dreaming is off")
    yield _check(
        "config",
        tr("Still to do: {todo}. {install}", todo="; ".join(todo), install=tr(_INSTALL)) if todo else None,
        fine,
    )
    yield _loaded(host)
    warnings += advice.warnings(host.section)
    try:
        jobs = host.jobs(KEY_PREFIX)
    except Unavailable:
        warnings.append(tr("No gateway answers, so no upkeep runs. Start one with `openclaw gateway run`."))
        yield from _probed(probe := _probe_alone(host))
        if not (check := _jobs([], probe)).ok:
            yield check
        return
    try:
        probe = host.json("gateway", "call", "jizhu.status", "--timeout", str(_PATIENCE_SECONDS * 1000))
    except Unavailable as error:
        yield Check(
            "gateway",
            False,
            tr("It runs without the plugin. Run `openclaw gateway restart`. {error}", error=error),
        )
        return
    seen = tr("no turn yet")
    if last := probe.get("lastTurn"):
        seen = tr(
            "last turn at {at:%Y-%m-%d %H:%M}", at=datetime.fromtimestamp(last / 1000, UTC).astimezone()
        )
    yield Check("gateway", True, tr("the plugin answers; {seen}", seen=seen))
    yield from _probed(probe)
    yield _jobs(jobs, probe)


def status() -> Status:
    warnings: list[str] = []
    checks = list(_checks(Host(), warnings))
    return Status(all(check.ok for check in checks), checks, warnings)
