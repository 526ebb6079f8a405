"""The plugin as OpenClaw installs it: our JavaScript, and manifests made from the tool definitions."""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

from jizhu.hosts.openclaw.program import OLDEST
from jizhu.tools import TOOLS

_SOURCE = Path(__file__).with_name("plugin")
# OpenClaw reads `dreaming` from whichever plugin has the memory slot.
_SETTINGS = {"dreaming": {"type": "object"}}
# A gateway that runs as a service has none of the shell's variables, and must find the same models.
_PASSED_ON = ("JIZHU_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "HF_ENDPOINT", "HF_HOME")
LAUNCH = "launch.json"


def _manifests() -> dict[str, object]:
    compatible = {"pluginApi": f">={'.'.join(map(str, OLDEST))}"}
    return {
        "package.json": {
            "name": "jizhu",
            "version": version("jizhu"),
            "type": "module",
            "openclaw": {"extensions": ["./index.js"], "compat": compatible},
        },
        "openclaw.plugin.json": {
            "id": "jizhu",
            "name": "jizhu",
            "description": "Long-term memory on the Markdown files you already keep.",
            "kind": "memory",
            "activation": {"onStartup": True},
            "skills": ["./skills"],
            "contracts": {"tools": list(TOOLS)},
            "toolMetadata": {name: {"profiles": ["coding", "messaging", "full"]} for name in TOOLS},
            "configSchema": {"type": "object", "additionalProperties": False, "properties": _SETTINGS},
        },
        "tools.json": [
            {
                "name": tool.name,
                "label": tool.label,
                "description": tool.description(),
                "parameters": tool.schema(),
                "readOnly": tool.read_only,
            }
            for tool in TOOLS.values()
        ],
    }


def files() -> dict[str, bytes]:
    sources = [*_SOURCE.glob("*.js"), *_SOURCE.glob("skills/*/*.md")]
    made = {name: json.dumps(value, indent=2).encode() for name, value in _manifests().items()}
    return {file.relative_to(_SOURCE).as_posix(): file.read_bytes() for file in sources} | made


def launch() -> bytes:
    """How to start this very Python."""
    environment = {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
    return json.dumps({"python": sys.executable, "env": environment}).encode()


def write(folder: Path) -> None:
    for name, data in (files() | {LAUNCH: launch()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def is_current(folder: Path, *, with_launch: bool = False) -> bool:
    wanted = files() | ({LAUNCH: launch()} if with_launch else {})
    found = ((folder / name, data) for name, data in wanted.items())
    return all(file.is_file() and file.read_bytes() == data for file, data in found)
