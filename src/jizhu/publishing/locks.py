"""Publish locks: one file in `.publish-locks/` for each title that was claimed on a channel."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from jizhu.errors import BadInput, Conflict, JizhuError, NotFound, Unreadable
from jizhu.language.dates import date_in
from jizhu.publishing.titles import channel_names, is_near_duplicate, title_key
from jizhu.records.json_fields import time_of
from jizhu.text.inert import one_line
from jizhu.text.limits import MAX_QUERY_BYTES, checked, storable
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace, clock, disk, layout

State = Literal["claimed", "published", "released"]

_SUFFIX = re.compile(r"(?:\.(?:lock|lck|json|txt|md|done|published))+$", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_T ]\d{4}(?:\d\d)?(?!\d))?")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_MEMBER = re.compile(rf'"(\w+)"\s*:\s*({_STRING}|[\d.]*)')
_FIELD = re.compile(rf'(?:^|[{{,])[-* "]*+(\w+)[*"]* ?[:：=][* ]*({_STRING}|.*)', re.MULTILINE)
_FIELD_NAMES = {
    "title": ("title", "标题", "標題", "article"),
    "channel": ("channel", "platform", "平台", "渠道"),
    "holder": ("holder", "agent", "by"),
    "state": ("state", "status", "状态", "狀態"),
    "at": ("published_at", "publishedat", "claimed_at", "time", "date", "timestamp", "时间"),
    "url": ("url", "link", "链接"),
}
_UNDER_WAY = re.compile(r"claim|pending|publishing|progress|lock|发布中|發布中|进行中", re.IGNORECASE)
_NOT_LOCKS = {"readme", "readme.md", "readme.txt", "node_modules"}


class Claim(Struct, frozen=True, kw_only=True):
    id: str
    channel: str
    """Empty for a hand-made lock that does not say."""
    title: str
    state: State
    """`claimed` means that the outcome is unknown. It stays so until someone settles it."""
    holder: str
    claimed_at: datetime
    published_at: datetime | None = None
    url: str | None = None
    path: str = ""
    revision: int = 0
    """How many changes the hub has recorded; 0 if it has not seen this state."""


class Claims(Struct, frozen=True):
    claims: list[Claim]


class Decision(Struct, frozen=True):
    granted: bool
    id: str
    holder: str
    state: State | Literal["unknown"]
    """`unknown` if the hub could not be asked."""
    reason: str | None
    """Why it was refused, and what to do."""
    similar: list[Claim]
    """Near-duplicates on the same channel."""


def claim_id(channel: str, title: str) -> str:
    return hashlib.sha256(f"{channel_names(channel)[0]}\n{title_key(title)}".encode()).hexdigest()[:12]


def new_claim(workspace: Workspace, channel: str, title: str) -> Claim:
    channel, title = (
        one_line(storable(checked(text, what, MAX_QUERY_BYTES)))
        for text, what in ((channel, "channel"), (title, "title"))
    )
    if not title_key(channel) or not title_key(title):
        raise BadInput(tr("The channel or the title is blank. Give both, as in: blog 'Firing a kiln'."))
    return Claim(
        id=claim_id(channel, title),
        channel=channel,
        title=title,
        state="claimed",
        holder=workspace.agent,
        claimed_at=workspace.now().replace(microsecond=0),
    )


def _own_path(lock_id: str) -> str:
    return f"{layout.PUBLISH_LOCKS}/{lock_id}.json"


def _lock_paths(workspace: Workspace, folder: str = layout.PUBLISH_LOCKS) -> Iterator[str]:
    """Files, and the empty folders that `mkdir` leaves as locks. A folder with files in it is a channel."""
    try:
        with os.scandir(workspace.root / folder) as found:
            entries = [e for e in found if not e.name.startswith(".") and e.name.lower() not in _NOT_LOCKS]
    except FileNotFoundError:
        if (workspace.root / folder).is_symlink():
            raise Unreadable(
                tr("{folder} is a link that leads nowhere. Mend or remove it.", folder=folder)
            ) from None
        return
    except OSError as error:
        raise Unreadable(
            tr("Cannot read {folder}: {reason}. Check its permissions.", folder=folder, reason=error.strerror)
        ) from None
    for entry in entries:
        path = f"{folder}/{entry.name}"
        is_channel = entry.is_dir(follow_symlinks=False) and not _SUFFIX.search(entry.name)
        yield from (is_channel and list(_lock_paths(workspace, path))) or [path]


def _fields(text: str) -> dict[str, str]:
    """From JSON, whole or cut short, or from `name: value` lines."""
    found: dict[str, str] = {}
    start = "\n".join(map(one_line, text[:MAX_QUERY_BYTES].splitlines())).lstrip()
    members = _MEMBER.findall(start) if start.startswith(("{", "[", '"')) else []
    for name, written in members or _FIELD.findall(start):
        value = "" if written.strip(" ,}") in ("null", "None", "~") else written
        with suppress(msgspec.DecodeError):
            value = msgspec.json.decode(value, type=str)
        if value := mask(one_line(value)):
            found.setdefault(name.lower(), value)
    return {key: next((found[n] for n in names if n in found), "") for key, names in _FIELD_NAMES.items()}


def _made_at(workspace: Workspace, path: str, stated: str) -> datetime:
    stated, dated = time_of(stated) or "", _DATE.search(path)
    for text in (stated, str(date_in(stated) or ""), re.sub(r"\D", "", dated[0])[:8] if dated else ""):
        with suppress(BadInput):
            return clock.parse_time(text, workspace.zone, "time")
    with suppress(OSError):
        return datetime.fromtimestamp(int((workspace.root / path).lstat().st_mtime), UTC)
    return workspace.now()


def _hand_made(workspace: Workspace, path: str, text: str) -> Claim:
    fields, shown = _fields(text), path.encode(errors="replace").decode()
    *folders, name = shown.split("/")[1:]
    channel = fields["channel"] or next((folder for folder in folders if not _DATE.match(folder)), "")
    title, at = (
        fields["title"] or mask(one_line(_SUFFIX.sub("", name))),
        _made_at(workspace, path, fields["at"]),
    )
    # One of our own files, damaged, still stands for the claim that it is named after.
    is_ours = re.fullmatch(r"[0-9a-f]{12}\.json", name) is not None
    under_way = _UNDER_WAY.search(fields["state"]) or (is_ours and not fields["state"])
    return Claim(
        id=name[:12] if is_ours else claim_id(channel, title),
        channel=channel,
        title=title,
        state="claimed" if under_way else "published",
        holder=fields["holder"] or "unknown",
        claimed_at=at,
        published_at=None if under_way else at,
        url=fields["url"] or None,
        path=shown,
    )


def _read_lock(workspace: Workspace, path: str) -> Claim:
    text = ""
    with suppress(JizhuError, msgspec.DecodeError, RecursionError):  # its name alone still counts
        text = workspace.read(path).text
        lock = msgspec.json.decode(text, type=Claim)
        if path == _own_path(lock.id) and lock.claimed_at.tzinfo:
            return replace(lock, path=path)
    return _hand_made(workspace, path, text)


def read_locks(workspace: Workspace) -> list[Claim]:
    return [_read_lock(workspace, path) for path in sorted(_lock_paths(workspace))]


def list_claims(workspace: Workspace) -> list[Claim]:
    """Newest first. Our own record of a claim speaks for a hand-made file about the same one."""
    workspace.require()
    locks = sorted(read_locks(workspace), key=lambda lock: lock.path == _own_path(lock.id))
    standing = (lock for lock in {lock.id: lock for lock in locks}.values() if lock.state != "released")
    return sorted(standing, key=lambda lock: lock.claimed_at, reverse=True)


def _spellings(wanted: Claim) -> set[str]:
    """What a script or an agent might have called the lock file of this claim."""
    names, title = channel_names(wanted.channel), wanted.title
    joined = [title, *(f"{name}-{title}" for name in names), *(f"{title}-{name}" for name in names)]
    hashed = [
        hashlib.new(kind, f"{title}{end}".encode(), usedforsecurity=False).hexdigest()
        for kind in ("md5", "sha1", "sha256")
        for end in ("", "\n")
    ]
    return {title_key(text) for text in (*joined, *hashed, *(f"{n}-{h}" for n in names for h in hashed))}


def decide(wanted: Claim, locks: Sequence[Claim]) -> Decision:
    channel, spellings = channel_names(wanted.channel)[0], _spellings(wanted)
    nearby = [lock for lock in locks if not lock.channel or channel_names(lock.channel)[0] == channel]

    def blocks(lock: Claim) -> bool:
        is_file_name = not lock.channel or lock.holder == "unknown"
        titles = (lock.title, _DATE.sub("", lock.title, 1)) if is_file_name else (lock.title,)
        return any(title_key(title) in spellings for title in titles)

    held = next((lock for lock in locks if lock.id == wanted.id), None) or next(filter(blocks, nearby), None)
    similar = [lock for lock in nearby if lock is not held and is_near_duplicate(lock.title, wanted.title)][
        :5
    ]
    if held is None:
        return Decision(True, wanted.id, wanted.holder, "claimed", None, similar)
    return Decision(False, held.id, held.holder, held.state, _refusal(held), similar)


def _refusal(lock: Claim) -> str:
    by = "" if lock.holder == "unknown" else tr(" by {holder}", holder=lock.holder)
    if lock.state == "published":
        when = lock.published_at or lock.claimed_at
        return tr(
            "Already published{by} on {when:%Y-%m-%d} ({url}). Do not publish it again.",
            by=by,
            when=when,
            url=lock.url or lock.path,
        )
    return tr(
        "Claimed{by} at {claimed_at:%Y-%m-%d %H:%M}, outcome unknown. Look at the channel, then run `jizhu "
        "publish done {id}` if it is there, or `jizhu publish release {id}` if it is not.",
        by=by,
        claimed_at=lock.claimed_at,
        id=lock.id,
    )


def lock_json(lock: Claim) -> str:
    fields = {key: value for key, value in msgspec.to_builtins(lock).items() if value and key != "path"}
    return msgspec.json.format(msgspec.json.encode({"channel": "", "title": ""} | fields)).decode() + "\n"


def store(workspace: Workspace, lock: Claim) -> Claim:
    """Make the files say this. A released claim has no file."""
    with workspace.locked():
        if lock.state == "released":
            for path in (found.path for found in read_locks(workspace) if found.id == lock.id):
                _remove(workspace.root / path)
            return lock
        workspace.edit(_own_path(lock.id), lambda document: document.set_bytes(lock_json(lock).encode()))
    return replace(lock, path=_own_path(lock.id))


def _remove(lock: Path) -> None:
    with disk.reporting(lock):
        shutil.rmtree(lock) if lock.is_dir() and not lock.is_symlink() else lock.unlink()
        disk.sync_folder(lock.parent)


def find_claim(locks: Sequence[Claim], lock_id: str) -> Claim:
    wanted = checked(lock_id, "id", MAX_QUERY_BYTES)
    if found := next((lock for lock in locks if lock.id == wanted.lower()), None):
        return found
    raise NotFound(tr('No claim has the id "{wanted}". Take one from `jizhu publish list`.', wanted=wanted))


def as_published(workspace: Workspace, lock: Claim, url: str | None) -> Claim:
    link = one_line(storable(checked(url, "URL", MAX_QUERY_BYTES))) if url else lock.url
    when = lock.published_at or workspace.now().replace(microsecond=0)
    settled = replace(lock, state="published", published_at=when, url=link)
    return lock if settled == lock else replace(settled, revision=0)


def as_released(lock: Claim, force: bool) -> Claim:
    if lock.state == "published" and not force:
        raise Conflict(
            tr(
                '"{title}" was published. To let it be published again, release it with --force.',
                title=lock.title,
            )
        )
    return replace(lock, state="released")


def claim(workspace: Workspace, channel: str, title: str) -> Decision:
    wanted = new_claim(workspace, channel, title)
    with workspace.locked():
        decision = decide(wanted, list_claims(workspace))
        if decision.granted:
            store(workspace, wanted)
    return decision


def done(workspace: Workspace, lock_id: str, url: str | None) -> Claim:
    with workspace.locked():
        return store(workspace, as_published(workspace, find_claim(list_claims(workspace), lock_id), url))


def release(workspace: Workspace, lock_id: str, force: bool) -> Claim:
    with workspace.locked():
        return store(workspace, as_released(find_claim(list_claims(workspace), lock_id), force))
