"""What the owner had from the memory plugin that we displace: what comes along, and what does not."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from jizhu.errors import JizhuError
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.configure import set_setting

Config = Mapping[str, Any]
"""The sections `memory`, `agents` and `plugins` of OpenClaw's config."""


def _searches(config: Config, agent: str) -> list[dict[str, Any]]:
    """`memory.search` for all agents, and for this one."""
    agents = config["agents"]
    listed = {entry.get("id"): entry for entry in agents.get("list", ())} | agents.get("entries", {})
    return [config["memory"].get("search", {}), listed.get(agent, {}).get("memory", {}).get("search", {})]


def _as_setting(entry: str | dict[str, str]) -> str:
    if isinstance(entry, str):
        return entry
    return f"{entry['path'].rstrip('/')}/{entry['pattern']}" if entry.get("pattern") else entry["path"]


def carry_extra_paths(config: Config, workspaces: Mapping[str, Workspace]) -> tuple[list[str], list[str]]:
    """Returns what was changed, and warnings."""
    changed, warnings = [], []
    for agent, workspace in workspaces.items():
        theirs = [
            _as_setting(entry) for one in _searches(config, agent) for entry in one.get("extraPaths", ())
        ]
        try:
            ours = workspace.settings.extra_paths if theirs else ()
            if new := [path for path in dict.fromkeys(theirs) if path not in ours]:
                workspace.root.mkdir(parents=True, exist_ok=True)
                set_setting(workspace, "extra_paths", [*ours, *new])
                changed.append(
                    tr(
                        "Go on searching {paths}, through extra_paths in {root}/jizhu.toml",
                        paths=", ".join(new),
                        root=workspace.root,
                    )
                )
        except (JizhuError, OSError) as error:
            warnings.append(
                tr(
                    "The extraPaths of the agent {agent} are not searched yet. {error} Then install again.",
                    agent=agent,
                    error=error,
                )
            )
    return changed, warnings


def _intents(database: Path) -> int:
    """How many standing intents still wait for their trigger."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
            waiting = "SELECT count(*) FROM standing_intents WHERE status IN ('pending', 'armed', 'fired')"
            return int(db.execute(waiting).fetchone()[0])
    except sqlite3.Error:  # a new agent has no database, and one that never had an intent may have no table
        return 0


def losses(config: Config, agents: list[str], state: Path, displaced: str) -> Iterator[str]:
    if displaced not in ("memory-core", "none"):
        yield tr(
            "What {displaced} keeps outside your Markdown files stays on disk, but is no longer searched.",
            displaced=displaced,
        )
    databases = {agent: state / "agents" / agent / "agent" / "openclaw-agent.sqlite" for agent in agents}
    if any(database.is_file() for database in databases.values()):
        yield (
            tr(
                "memory_search finds your private conversations from now on, and no group's. "
                "To search the earlier ones too, run `jizhu import openclaw`."
            )
        )
    for agent, database in databases.items():
        if count := _intents(database):
            yield (
                tr(
                    "The standing intents of the agent {agent} will no longer fire ({count} are waiting). "
                    "Tell the agent each again, as a rule or a dated reminder.",
                    agent=agent,
                    count=count,
                )
            )
    searches = [search for agent in agents for search in _searches(config, agent)]
    if any(search.get("multimodal", {}).get("enabled") for search in searches):
        yield tr("Pictures and recordings in extraPaths are no longer searched; Markdown is.")
    if providers := sorted(
        {search.get("provider", "none") for search in searches} - {"none", "local", "auto"}
    ):
        yield (
            tr(
                "Notes are now embedded on this machine, not by {providers}. "
                "To use a service, set [models.embeddings] in jizhu.toml.",
                providers=", ".join(providers),
            )
        )
    if config["plugins"].get("entries", {}).get("memory-wiki", {}).get("enabled"):
        yield tr(
            "memory_search no longer covers the memory wiki. Add its vault to extra_paths in jizhu.toml."
        )
