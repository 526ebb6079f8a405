"""Changing one setting in `jizhu.toml`, and leaving its comments and layout alone."""

import tomlkit

from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.limits import checked
from jizhu.workspace import Workspace
from jizhu.workspace.settings import SETTINGS_FILE, parse_settings


def set_setting(workspace: Workspace, name: str, value: str | list[str] | bool | None) -> None:
    """`name` is `key` or `section.key`. None removes it."""
    section, _, key = name.rpartition(".")

    def change(document: Document) -> None:
        settings = tomlkit.parse(document.text)
        if value is not None:
            (settings.setdefault(section, {}) if section else settings)[key] = value
        elif key in settings.get(section, ()):
            table = settings.get(section, {})
            del table[key]
            if not table:
                del settings[section]
        document.set_text(tomlkit.dumps(settings))
        parse_settings(document.to_bytes())

    workspace.edit(SETTINGS_FILE, change)


def name_agent(workspace: Workspace, agent: str | None) -> None:
    if agent is not None:
        set_setting(workspace, "agent", one_line(checked(agent, "agent's name", 1024)))
