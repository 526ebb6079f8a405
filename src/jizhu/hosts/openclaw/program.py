"""The `openclaw` program. Its config is JSON5 with includes, so we leave reading and writing to it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from jizhu.errors import Unavailable
from jizhu.translation import tr
from jizhu.workspace.openclaw_config import state_folder

OLDEST = (2026, 9, 6)
_PATIENCE_SECONDS = 300


def _said(done: subprocess.CompletedProcess[str]) -> str:
    return (done.stderr.strip() or done.stdout.strip())[-800:]


class Host:
    def __init__(self) -> None:
        if not (program := shutil.which("openclaw")):
            raise Unavailable(
                tr("`openclaw` is not on PATH. Install it with `npm install -g openclaw`, or add its folder.")
            )
        self._program = program

    @property
    def state(self) -> Path:
        return state_folder()

    @property
    def plugin_folder(self) -> Path:
        return self.state / "extensions" / "jizhu"

    def _run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self._program, *arguments],
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"NO_COLOR": "1"},
                timeout=_PATIENCE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Unavailable(
                tr("`openclaw {arguments}` hung. Run `openclaw doctor`.", arguments=" ".join(arguments[:2]))
            ) from None

    def run(self, *arguments: str, stdin: str = "") -> str:
        if (done := self._run(*arguments, stdin=stdin)).returncode:
            raise Unavailable(
                tr(
                    "`openclaw {arguments}` failed: {cause}",
                    arguments=" ".join(arguments[:2]),
                    cause=_said(done),
                )
            )
        return done.stdout

    def json(self, *arguments: str) -> Any:
        printed = self.run(*arguments, "--json")
        try:
            return json.loads(printed)
        except ValueError:
            raise Unavailable(
                tr(
                    "`openclaw {arguments}` gave no JSON: {printed}",
                    arguments=" ".join(arguments[:2]),
                    printed=printed[:200],
                )
            ) from None

    def version(self) -> str:
        found = re.search(r"(\d{4})\.(\d+)\.(\d+)", self.run("--version"))
        if not found or tuple(map(int, found.groups())) < OLDEST:
            raise Unavailable(
                tr(
                    "jizhu needs OpenClaw {oldest} or later, and this is {found}. Run `openclaw update`.",
                    oldest=".".join(map(str, OLDEST)),
                    found=found[0] if found else tr("an unknown version"),
                )
            )
        return found[0]

    def config_file(self) -> Path:
        named = os.environ.get("OPENCLAW_CONFIG_PATH") or self.json("config", "file")["path"]
        return Path(named).expanduser().absolute()

    def section(self, name: str) -> dict[str, Any]:
        """One top-level part of the config, with its secrets hidden. Empty if it is not set."""
        done = self._run("config", "get", name, "--json")
        if not done.returncode:
            return dict(json.loads(done.stdout))
        if "unset" in done.stdout:
            return {}
        raise Unavailable(
            tr("Cannot read OpenClaw's config: {cause} Run `openclaw config validate`.", cause=_said(done))
        )

    def patch(self, changes: dict[str, Any]) -> None:
        """Objects are merged, and None removes a key."""
        self.run("config", "patch", "--stdin", stdin=json.dumps(changes))

    def jobs(self, prefix: str) -> list[dict[str, Any]]:
        """Raises `Unavailable` if no gateway runs."""
        jobs = self.json("cron", "list", "--all")["jobs"]
        return [job for job in jobs if (job.get("declarationKey") or "").startswith(prefix)]

    def remove_jobs(self, prefix: str) -> list[str]:
        # A job that does this is stopped by its own removal, so it goes last.
        jobs = sorted(self.jobs(prefix), key=lambda job: bool(job.get("state", {}).get("runningAtMs")))
        for job in jobs:
            self.run("cron", "rm", job["id"])
        return [job["name"] for job in jobs]
