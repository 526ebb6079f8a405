"""The Markdown that `extra_paths` names. It is searched as `extra/NAME/…`, and never written."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from jizhu.text.patterns import regex
from jizhu.translation import tr
from jizhu.workspace import layout
from jizhu.workspace.scan import Listing

MOST_FILES = 20_000
_WILDCARD = regex(r"[*?\[]")


class Source(NamedTuple):
    setting: str
    folder: Path
    pattern: tuple[str, ...]


def _source(root: Path, setting: str) -> Source:
    """The setting is a folder, a file, or a folder with a pattern such as `runbooks/**/*.md` after it."""
    path = root / os.path.expanduser(setting)  # noqa: PTH111  (an unknown ~user is a missing folder)
    if os.path.isfile(path):  # noqa: PTH113
        return Source(setting, path.parent.resolve(), (re.sub(r"[*?\[]", r"[\g<0>]", path.name),))
    folder = next(p for p in (path, *path.parents) if os.path.isdir(p) or not _WILDCARD.search(str(p)))  # noqa: PTH112
    return Source(setting, folder.resolve(), path.relative_to(folder).parts or ("**", "*"))


def sources(root: Path, settings: Sequence[str]) -> list[tuple[str, Source]]:
    """Each with the path under which its folder is shown."""
    found, names = [_source(root, setting) for setting in settings], dict[Path, str]()
    for source in found:
        shown = f"{layout.EXTRA}/{source.folder.name.lstrip('.') or 'root'}"
        free = (name for n in count(1) if (name := f"{shown}-{n}" if n > 1 else shown) not in names.values())
        names.setdefault(source.folder, next(free))
    return [(names[source.folder], source) for source in found]


@lru_cache(maxsize=4 * MOST_FILES)
def _fits(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if not pattern or not parts:
        return not parts and not pattern
    if pattern[0] == "**":
        return len(pattern) == 1 or _fits(parts, pattern[1:]) or _fits(parts[1:], pattern)
    return fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])


def _is_own(root: Path, file: str) -> bool:
    return file.startswith(f"{root}/") and layout.is_memory_file(file.removeprefix(f"{root}/"))


def _files(source: Source, parts: tuple[str, ...] = ()) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Links are not followed."""
    with os.scandir(source.folder.joinpath(*parts)) as found:
        entries = [
            entry for entry in found if layout.is_searched_folder(entry.name) and entry.name.isprintable()
        ]
    for entry in entries:
        here = (*parts, entry.name)
        if entry.is_dir(follow_symlinks=False) and (
            "**" in source.pattern or len(here) < len(source.pattern)
        ):
            with suppress(OSError):
                yield from _files(source, here)
        elif entry.is_file(follow_symlinks=False) and _fits(here, source.pattern):
            yield "/".join(here), entry


def scan(root: Path, settings: Sequence[str]) -> Listing:
    listing = Listing({}, {})
    for shown, source in sources(root, settings):
        try:
            for name, entry in _files(source):
                if len(listing.files) == MOST_FILES:
                    listing.skipped[shown] = tr(
                        "`extra_paths` in jizhu.toml names over {most_files:,} files, and the rest were "
                        "skipped. Name smaller folders.",
                        most_files=MOST_FILES,
                    )
                    return listing
                if layout.is_extra(path := f"{shown}/{name}") and not _is_own(root, entry.path):
                    with suppress(FileNotFoundError):
                        status = entry.stat()
                        listing.files[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        except OSError as error:
            listing.skipped[shown] = tr(
                "Cannot search {setting}: {reason}. Correct `extra_paths` in jizhu.toml.",
                setting=source.setting,
                reason=error.strerror,
            )
    return listing


def locate(root: Path, settings: Sequence[str], path: str) -> Path | None:
    """Where the file really is, if the settings name it."""
    for shown, source in sources(root, settings):
        parts = tuple(path.removeprefix(f"{shown}/").split("/"))
        file = source.folder.joinpath(*parts)
        if (
            path.startswith(f"{shown}/")
            and _fits(parts, source.pattern)
            and os.path.realpath(file) == str(file)
        ):
            return file
    return None
