"""What the backups hold: a file's versions, and which one stood at a time."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta

from msgspec import Struct

from jizhu.backup.repository import Repository, nul_separated
from jizhu.errors import BadInput, NotFound, Unavailable
from jizhu.language.periods import find_dates
from jizhu.search.sources import shown_lines
from jizhu.text.document import Document
from jizhu.text.masking import mask
from jizhu.text.normal import bare, fold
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


def changes_in(
    repository: Repository, commits: Sequence[str], paths: Sequence[str] = (), *, topological: bool = False
) -> list[tuple[Version, str]]:
    """Each file that each of these commits, or one before it, changed, with its blob. The newest is first."""
    if not commits:
        return []
    options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--root", "--diff-merges=first-parent")
    order = "--topo-order" if topological else "--date-order"
    log = repository.git.run(
        "-c", "log.follow=false", "log", *options, order, "--format=%H %ct %s", *commits, "--", *paths
    )
    parts, zone, found, header = iter(nul_separated(log.data)), repository.workspace.zone, [], ""
    for part in parts:
        if not part.lstrip().startswith(":"):
            header = part
            continue
        commit, seconds, subject = header.split(" ", 2)
        *_, blob, change = part.split()
        at = datetime.fromtimestamp(int(seconds), zone).astimezone(zone)
        message = mask(subject.encode(errors="replace").decode())
        found.append((Version(commit, at, message, next(parts), change == "D"), blob))
    return found


def versions(workspace: Workspace, path: str, limit: int | None = 50) -> list[Version]:
    """Newest first."""
    repository, path = Repository(workspace), memory_path(workspace.root, path)
    found = [version for version, _ in changes_in(repository, repository.tips(), [path])]
    return sorted(found, key=lambda version: version.at, reverse=True)[:limit]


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
        moment = clock.parse_time(words.upper(), workspace.zone, "The time")
        # A list of versions shows minutes, so 09:15 takes in what was backed up at 09:15:40.
        return moment if re.search(r"[t ]\d\d:?\d\d:?\d\d", words) else moment.replace(second=59)
    periods, rest = find_dates(words, now.date())
    hour = re.fullmatch(r"(?:at )?([01]?\d|2[0-3]):([0-5]\d)", rest.strip())
    if len(periods) > 1 or not (hour or (periods and not bare(rest))):
        raise BadInput(
            f'"{when[:80]}" is not a time or a backup. Write it as 2026-03-04, 2026-03-04T18:30, yesterday, '
            '"2 hours ago", or as a commit from `jizhu restore FILE --list`.'
        )
    day = periods[0].last if periods else now.date()
    of_day = time(int(hour[1]), int(hour[2]), 59) if hour else time.max
    return datetime.combine(day, of_day, workspace.zone).astimezone(workspace.zone)


def version_at(repository: Repository, path: str, when: str) -> Version:
    """The version that stood at a time, or in a commit."""
    workspace, when = repository.workspace, when.strip()
    is_id = re.fullmatch(r"(?!(?:19|20)\d{6}$)[0-9a-f]{7,64}", when) and repository.exists()
    commit = repository.commit_named(when) if is_id else None
    moment = None if commit else _moment(workspace, when)
    known = versions(workspace, path, None)
    if not known:
        raise NotFound(f"No backup holds {path}. Check its name; `jizhu backup` makes the first one.")
    if commit:
        earlier = [version for version, _ in changes_in(repository, [commit], [path])]
    else:
        earlier = [version for version in known if moment and version.at <= moment]
    if earlier and not earlier[0].deleted:
        return earlier[0]
    cause = (
        f"it was deleted or moved by {earlier[0].at:%Y-%m-%d %H:%M}"
        if earlier
        else f"its first backup is of {known[-1].at:%Y-%m-%d %H:%M}"
    )
    raise NotFound(f"No backup holds {path} as of {when}: {cause}. See `jizhu restore {path} --list`.")


def text_at(workspace: Workspace, path: str, when: str) -> str:
    """A version as it may be shown: without secrets."""
    repository, path = Repository(workspace), memory_path(workspace.root, path)
    data = repository.content(version_at(repository, path, when).commit, path)
    return "\n".join(shown_lines(path, Document(data)))


def held(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those of the files whose present content is in the latest backup."""
    repository = Repository(workspace)
    try:
        tree = repository.tree(next(iter(repository.tips()), None))
        known = [path for path in paths if path in tree and (workspace.root / path).is_file()]
        now = repository.hashed(known, store=False) if known else {}
    except Unavailable:  # what cannot be shown to be held is not
        return set()
    return {path for path, blob in now.items() if blob == tree[path].blob}


def commits_holding(workspace: Workspace, text: str) -> list[Version]:
    """The versions of files that hold these words, however spaced, wrapped or marked up. Newest first."""
    repository, wanted = Repository(workspace), bare(text)
    if not wanted or not repository.tips():
        return []
    files = changes_in(repository, ["--all", "HEAD"])
    # Versions of a file share most of their lines, so each line is folded once.
    folded: dict[str, str] = {}

    def holds(data: bytes) -> bool:
        lines = Document(data).lines
        folded.update({line: bare(line.replace("\\n", " ")) for line in set(lines) - folded.keys()})
        return wanted in "".join(map(folded.__getitem__, lines))

    holding = {blob for blob, data in repository.texts(blob for _, blob in files) if holds(data)}
    return [version for version, blob in files if blob in holding]
