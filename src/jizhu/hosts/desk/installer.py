"""Putting the hooks and the tools into a host's settings, checking them, and taking them out."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from jizhu.errors import JizhuError
from jizhu.hosts import upkeep
from jizhu.hosts.desk import hook
from jizhu.hosts.desk.configs import Config, JsonConfig
from jizhu.hosts.desk.host import Host
from jizhu.hosts.desk.installed import HOSTS, Installed, installed, record_of
from jizhu.hosts.openclaw.status import Check, Status
from jizhu.memory import Memory
from jizhu.models.keys import drop_keys, keep_keys
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk, find_workspace
from jizhu.workspace.connections import connect, disconnect

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
_HOOK_SECONDS = 60
_OURS = ["-P", "-m", "jizhu"]


class Changes(Struct):
    changed: list[str] = []
    backup: str | None = None
    """The copy of the hooks' file as it was."""
    workspace: str | None = None
    notices: list[str] = []
    """What the owner should know about learning."""
    warnings: list[str] = []


def _commands(host: Host, workspace: Path) -> tuple[str, list[str]]:
    """This very Python: a host that starts from the desktop has none of the shell's PATH."""
    jizhu, where = [sys.executable, *_OURS], ["-w", str(workspace)]
    return shlex.join([*jizhu, "hook", host.name, *where]), [*jizhu, "mcp", *where]


def _is_ours(tools: Config) -> bool:
    arguments = (tools.server or {}).get("args")
    return isinstance(arguments, list) and arguments[: len(_OURS)] == _OURS


def _planned(host: Host, workspace: Workspace) -> tuple[JsonConfig, Config]:
    hooks, tools = JsonConfig(host.hooks_file), host.tools_config()
    command, server = _commands(host, workspace.root)
    for event in _EVENTS:
        hooks.set_hook(event, {"type": "command", "command": command, "timeout": _HOOK_SECONDS})
    if tools.server is None or _is_ours(tools):
        tools.set_server((tools.server or {}) | host.server(server, workspace))
    return hooks, tools


def _stop_resident(workspace: str) -> None:
    with suppress(OSError):
        hook.ask(hook.address(workspace), {"stop": True})


def usual_workspace(name: str) -> Path:
    """Hosts work in code repositories, where a MEMORY.md does not make a workspace."""
    if not os.environ.get("JIZHU_WORKSPACE"):
        for host in (HOSTS[name], *HOSTS.values()):
            if record := installed(host()):
                return Path(record.workspace)
    return find_workspace(marks=("jizhu.toml", ".jizhu", "SOUL.md"))


def install(host: Host, folder: str | None) -> Changes:
    """Both files are read before either is written, so that a damaged one stops all of it."""
    memory, before = Memory(folder or usual_workspace(host.name)), installed(host)
    workspace = memory.workspace
    result = Changes(workspace=str(workspace.root))
    empty = {
        str(config.path): config.empty_parts()
        for config in (JsonConfig(host.hooks_file), host.tools_config())
    }
    hooks, tools = _planned(host, workspace)
    if not folder and not workspace.root.exists():
        with disk.reporting(workspace.root):
            disk.make_folder(workspace.root)
        result.changed.append(tr("Make the workspace {root}", root=workspace.root))
    workspace.require()
    found = shutil.which(host.program)
    program = str(Path(found).absolute()) if found else before.program if before else None
    record = Installed(str(workspace.root), program, before.empty if before else empty)
    with disk.reporting(record_of(host)):
        disk.replace(record_of(host), msgspec.json.encode(record))
        if hooks.is_changed and hooks.before is not None:
            disk.replace(
                copy := record_of(host).with_name(f"{hooks.path.name}.bak"), hooks.before, mode=0o600
            )
            result.backup = str(copy)
    for config, what in ((hooks, tr("hooks")), (tools, tr("memory tools"))):
        config.save()
        result.changed += [tr("Set the {what} in {path}", what=what, path=config.path)] * config.is_changed
    if before and before.workspace != record.workspace:
        _leave(host, before)
    connect(workspace, host.name)
    kept, result.warnings = keep_keys(host.name, [workspace])
    result.changed += kept
    if program:
        result.notices += filter(None, [memory.learning_notice()])
    else:
        result.warnings.append(_no_program(host))
    if not _is_ours(tools):
        result.warnings.append(
            tr(
                '{path} has an MCP server "jizhu" of your own, which was left as it is. '
                "Remove it and install again to have it managed.",
                path=tools.path,
            )
        )
    result.warnings += filter(None, [host.obstacle(program)])
    return result


def _no_program(host: Host) -> str:
    return tr(
        "`{program}` was not found, so conversations are journalled but not learned from. "
        "Put it on PATH, and run `jizhu {name} install` again.",
        program=host.program,
        name=host.name,
    )


def _leave(host: Host, record: Installed) -> None:
    _stop_resident(record.workspace)
    disconnect(Memory(record.workspace).workspace, host.name)


def uninstall(host: Host) -> Changes:
    """Only our own entries go, so that the owner's edits since the install stay."""
    record, hooks, tools = installed(host), JsonConfig(host.hooks_file), host.tools_config()
    result = Changes(workspace=record.workspace if record else None)
    for event in _EVENTS:
        hooks.set_hook(event, None)
    if _is_ours(tools):
        tools.set_server(None)
    for config, what in ((hooks, tr("hooks")), (tools, tr("memory tools"))):
        was_empty = record.empty.get(str(config.path), [""]) if record else [""]
        config.prune(was_empty)
        config.save(keep_empty="" in was_empty)
        result.changed += [
            tr("Remove the {what} from {path}", what=what, path=config.path)
        ] * config.is_changed
    result.changed += drop_keys(host.name)
    if record:
        _leave(host, record)
        for file in (record_of(host), *record_of(host).parent.glob("*.bak")):
            file.unlink()
        with suppress(OSError):
            record_of(host).parent.rmdir()
    return result


def _learning(host: Host, record: Installed, memory: Memory) -> Check:
    learning = memory.learning_status()
    if not learning.enabled:
        return Check("learning", True, tr("It is turned off in jizhu.toml."))
    if not record.program or not os.access(record.program, os.X_OK):
        return Check("learning", False, _no_program(host))
    return Check(
        "learning", not learning.failure, learning.failure or tr("It runs {program}", program=record.program)
    )


def _checks(host: Host, record: Installed) -> Iterator[Check]:
    memory = Memory(record.workspace)
    workspace, remedy = memory.workspace, tr("Run `jizhu {name} install`.", name=host.name)
    workspace.require()
    with workspace.locked(), disk.reporting(probe := workspace.local("probe")):
        disk.replace(probe, b"")
        probe.unlink()
    yield Check("workspace", True, tr("{root} can be written.", root=workspace.root))
    for name, config in zip(("hooks", "tools"), _planned(host, workspace), strict=True):
        stale = tr("They are missing from {path}, or out of date. {remedy}", path=config.path, remedy=remedy)
        yield Check(
            name,
            not config.is_changed,
            stale if config.is_changed else tr("They are in {path}", path=config.path),
        )
    obstacle = host.obstacle(record.program)
    yield Check("trust", not obstacle, obstacle or tr("{title} may run the hooks.", title=host.title))
    try:
        answer = hook.ask(hook.address(record.workspace), {})
        running = tr("It is process {pid}.", pid=msgspec.json.decode(answer)["pid"]) if answer else None
        yield Check("resident", True, running or tr("It starts with the next conversation."))
    except OSError as error:
        yield Check("resident", False, f"{error}.")
    yield _learning(host, record, memory)
    failures = " ".join(upkeep.failures(record.workspace))
    yield Check("upkeep", not failures, failures or tr("Nothing has failed."))


def status(host: Host) -> Status:
    checks: list[Check] = []
    if record := installed(host):
        try:
            checks.extend(_checks(host, record))
        except JizhuError as error:
            checks.append(Check("settings", False, str(error)))
    else:
        checks.append(
            Check("hooks", False, tr("jizhu is not installed. Run `jizhu {name} install`.", name=host.name))
        )
    return Status(all(check.ok for check in checks), checks, [])
