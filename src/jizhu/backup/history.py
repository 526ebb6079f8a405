"""What the backups hold: a file's versions, and which one stood at a time."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import NamedTuple

from msgspec import Struct

from jizhu.backup.committing import is_backed_up
from jizhu.backup.repository import BY_US, WITHHELD, Repository, repositories
from jizhu.backup.screening import mark_erased
from jizhu.errors import BadInput, NotFound, Unavailable
from jizhu.git.objects import Change
from jizhu.git.runner import EMAIL, GitFailed
from jizhu.language.periods import find_dates
from jizhu.search.sources import shown_lines
from jizhu.text.document import Document
from jizhu.text.masking import mask
from jizhu.text.normal import bare, fold
from jizhu.translation import tr
from jizhu.workspace import Workspace, clock
from jizhu.workspace.refs import memory_path

_AGO = re.compile(r"(\d{1,5}|an?|一|两|半) ?个?(m|mins?|minutes?|分钟|h|hours?|小时)(?: ago|以?前|之前)")
_COUNTS = {"a": 1, "an": 1, "一": 1, "两": 2, "半": 0.5}


class Version(Struct, frozen=True):
    commit: str
    at: datetime
    message: str
    path: str
    deleted: bool


class Versions(Struct, frozen=True):
    versions: list[Version]


class Stored(NamedTuple):
    repository: Repository
    change: Change

    @property
    def version(self) -> Version:
        change, zone = self.change, self.repository.workspace.zone
        at = datetime.fromtimestamp(change.seconds, zone).astimezone(zone)
        message = mask(change.subject.encode(errors="replace").decode())
        return Version(change.commit, at, message, change.path, change.file is None)

    def content(self) -> bytes:
        return self.repository.content(self.change.commit, self.change.path)


def _log(repository: Repository, *selection: str, path: str | None = None) -> list[Stored]:
    if not repository.exists():
        return []
    options = ("--diff-merges=first-parent", "--date-order", "--ignore-missing")
    changes = repository.git.changes(*options, *selection, paths=[path] if path else [])
    return [Stored(repository, change) for change in changes]


def _history(workspace: Workspace, path: str) -> list[Stored]:
    """Newest first, from both repositories: backups may have gone to the other one before."""
    current, other = repositories(workspace)
    found, earlier = _log(current, "HEAD", f"--glob={WITHHELD}/*", path=path), []
    with suppress(GitFailed):  # a fault in that one must not bar the way to the rest
        earlier = _log(other, "HEAD", path=path)
    for repository in (current, other):
        if not repository.is_apart:  # a backup stays on the branch that was checked out at the time
            with suppress(GitFailed):
                earlier += _log(repository, "--all", BY_US, path=path)
    # Once we keep the file's history, the user's own commits say nothing of what it held at a time.
    since = min((stored.change.seconds for stored in found), default=float("inf"))
    found += (one for one in earlier if one.change.email == EMAIL or one.change.seconds <= since)
    once = {stored.change.commit: stored for stored in found}
    return sorted(once.values(), key=lambda stored: stored.change.seconds, reverse=True)


def paths_ever_held(workspace: Workspace) -> set[str]:
    current, other = repositories(workspace)
    added = _log(current, "HEAD", f"--glob={WITHHELD}/*", "--diff-filter=A")
    with suppress(GitFailed):
        added += _log(other, "--all", BY_US, "--diff-filter=A")
    return {stored.change.path for stored in added}


def versions(workspace: Workspace, path: str, limit: int | None = 50) -> list[Version]:
    """Newest first."""
    return [stored.version for stored in _history(workspace, memory_path(workspace.root, path))[:limit]]


def _moment(workspace: Workspace, when: str) -> datetime:
    """A day, a week or a month stands for its end."""
    words, now = fold(when).strip(), workspace.now()
    words = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", words)
    if words in ("now", "现在"):
        return now
    if ago := _AGO.fullmatch(words):
        count = _COUNTS.get(ago[1]) or int(ago[1])
        return now - timedelta(minutes=count * (1 if ago[2][0] in "m分" else 60))
    if re.match(r"\d{4}-?\d\d-?\d\d[t ]\d", words):
        moment = clock.parse_time(words.upper(), workspace.zone, tr("The time"))
        # A list of versions shows minutes, so 09:15 takes in what was backed up at 09:15:40.
        return moment if re.search(r"[t ]\d\d:?\d\d:?\d\d", words) else moment.replace(second=59)
    periods, rest = find_dates(words, now.date())
    hour = re.fullmatch(r"(?:at )?([01]?\d|2[0-3]):([0-5]\d)", rest.strip())
    if len(periods) > 1 or not (hour or (periods and not bare(rest))):
        raise BadInput(
            tr(
                '"{when}" is not a time or a backup. Write it as 2026-03-04, 2026-03-04T18:30, yesterday, '
                '"2 hours ago", or as a commit from `jizhu restore FILE --list`.',
                when=when[:80],
            )
        )
    day = periods[0].last if periods else now.date()
    of_day = time(int(hour[1]), int(hour[2]), 59) if hour else time.max
    return datetime.combine(day, of_day, workspace.zone).astimezone(workspace.zone)


def version_at(workspace: Workspace, path: str, when: str) -> Stored:
    """The version that stood at a time, or in a commit."""
    when = when.strip()
    is_id = re.fullmatch(r"(?!(?:19|20)\d{6}$)[0-9a-f]{7,64}", when)
    holder = next((one for one in repositories(workspace) if one.holds(when)), None) if is_id else None
    moment = None if holder else _moment(workspace, when)
    if not (known := _history(workspace, path)):
        raise NotFound(
            tr("No backup holds {path}. Check its name; `jizhu backup` makes the first one.", path=path)
        )
    if holder:
        earlier = _log(holder, when, path=path)
    else:
        earlier = [stored for stored in known if moment and stored.change.seconds <= moment.timestamp()]
    if earlier and earlier[0].change.file:
        return earlier[0]
    cause = (
        tr("it was deleted or moved by {at:%Y-%m-%d %H:%M}", at=earlier[0].version.at)
        if earlier
        else tr("its first backup is of {at:%Y-%m-%d %H:%M}", at=known[-1].version.at)
    )
    raise NotFound(
        tr(
            "No backup holds {path} as of {when}: {cause}. See `jizhu restore {path} --list`.",
            path=path,
            when=when,
            cause=cause,
        )
    )


def text_at(workspace: Workspace, path: str, when: str) -> str:
    """A version as it may be shown: without secrets."""
    path = memory_path(workspace.root, path)
    return "\n".join(shown_lines(path, Document(version_at(workspace, path, when).content())))


def held(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those of the files whose present content is in the latest backup."""
    repository, _ = repositories(workspace)
    try:
        tree = repository.git.tree(repository.head())
        known = [path for path in paths if path in tree and (workspace.root / path).is_file()]
        now = repository.hashed(known, store=False) if known else {}
    except Unavailable:  # what cannot be shown to be held is not
        return set()
    return {path for path, blob in now.items() if blob == tree[path].blob}


def _holding(repository: Repository, text: str) -> dict[Stored, str]:
    """Each version with its blob."""
    if not (wanted := bare(text)):
        return {}
    changed = _log(repository, "--all", "HEAD")
    blobs = {
        one: one.change.file.blob for one in changed if one.change.file and is_backed_up(one.change.path)
    }
    # Versions of a file share most of their lines, so each line is folded once.
    folded: dict[str, str] = {}

    def holds(data: bytes) -> bool:
        lines = Document(data).lines
        folded.update({line: bare(line.replace("\\n", " ")) for line in set(lines) - folded.keys()})
        return wanted in "".join(map(folded.__getitem__, lines))

    holding = {blob for blob, data in repository.texts(blobs.values()) if holds(data)}
    return {stored: blob for stored, blob in blobs.items() if blob in holding}


def commits_holding(workspace: Workspace, text: str) -> list[Version]:
    """The versions of files that hold these words, however spaced, wrapped or marked up. Newest first."""
    return [stored.version for one in repositories(workspace) for stored in _holding(one, text)]


def never_send(workspace: Workspace, text: str) -> list[Version]:
    """As `commits_holding`, for words that were just erased: no push of a whole branch takes those along."""
    found = []
    for repository in repositories(workspace):
        if (holding := _holding(repository, text)) and not repository.is_apart:
            mark_erased(repository, holding.values())
        found += [stored.version for stored in holding]
    return found
