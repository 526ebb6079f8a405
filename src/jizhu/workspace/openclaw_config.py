"""The owner's time zone as OpenClaw has it. The file is read here, as asking the program takes seconds."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

_NAME = "openclaw.json"
_DEEPEST_INCLUDE = 10


def _home() -> Path:
    return Path(os.environ.get("OPENCLAW_HOME") or "~").expanduser()


def state_folder() -> Path:
    """That of the profile which this shell names."""
    profile = os.environ.get("OPENCLAW_PROFILE", "")
    default = _home() / (".openclaw" if profile in ("", "default") else f".openclaw-{profile}")
    return Path(os.environ.get("OPENCLAW_STATE_DIR") or default).expanduser().absolute()


def _configs(root: Path) -> Iterator[tuple[Path, Path]]:
    """Each config that may serve this workspace, with its state folder. A shell may not name the profile."""
    state = state_folder()
    yield Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / _NAME).expanduser(), state
    yield root.parent / _NAME, root.parent
    yield from ((folder / _NAME, folder) for folder in sorted(_home().glob(".openclaw*")))


@lru_cache(maxsize=16)
def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:  # written by hand: OpenClaw itself saves plain JSON, which is far quicker to read
        import json5

        return json5.loads(data.decode("utf-8-sig"))


def _merged(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merged(under.get(key), value) for key, value in over.items()}
    return over


def _with_includes(value: Any, folder: Path, depth: int = 0) -> Any:
    if not isinstance(value, dict) or depth > _DEEPEST_INCLUDE:
        return value
    own = {key: _with_includes(inner, folder, depth) for key, inner in value.items() if key != "$include"}
    names = value.get("$include", [])
    included: Any = {}
    for file in (folder / name for name in ([names] if isinstance(names, str) else names)):
        included = _merged(included, _with_includes(_parsed(file.read_bytes()), file.parent, depth + 1))
    return _merged(included, own) if own else included


def _workspaces(agents: dict[str, Any]) -> list[str]:
    entries = [agents["defaults"], *agents.get("entries", {}).values(), *agents.get("list", ())]
    named = [*(entry.get("workspace") for entry in entries), os.environ.get("OPENCLAW_WORKSPACE_DIR")]
    return [os.path.expandvars(folder) for folder in named if folder]


def user_timezone(root: Path) -> str | None:
    """`agents.defaults.userTimezone`, if this is the workspace of one of OpenClaw's agents."""
    # A config that is missing, broken or of another shape is OpenClaw's to complain of.
    unusable = (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError)
    with suppress(*unusable):
        for file, state in _configs(root):
            with suppress(*unusable):
                data = file.read_bytes()
                if b"userTimezone" not in data and b"$include" not in data:
                    continue
                agents = _with_includes(_parsed(data), file.parent)["agents"]
                folders = [state, *state.glob("workspace*"), *map(Path, _workspaces(agents))]
                if any(root.is_relative_to(folder.expanduser().resolve()) for folder in folders):
                    return str(os.path.expandvars(agents["defaults"]["userTimezone"].strip()))
    return None
