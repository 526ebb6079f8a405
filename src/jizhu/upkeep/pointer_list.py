"""The short list in a hot file that says where its moved sections went."""

import re
from collections.abc import Iterable

from jizhu.text.document import Document
from jizhu.text.inert import inert_line
from jizhu.text.tokens import clip, count_tokens
from jizhu.upkeep.derived import END, START
from jizhu.upkeep.hot_outline import Hold, pieces_of, title_of
from jizhu.workspace.settings import Language

_TITLES = {"en": "Kept elsewhere (read when needed)", "zh": "详情另存（用到再读）"}
_MORE = {"en": "More topics", "zh": "更多主题"}
_SIGNPOST = re.compile(r"- (?:(.+) → )?((?:bank|memory)/\S+)")


def _span(document: Document) -> tuple[int, int] | None:
    """The lines between the markers under our heading."""
    for heading in document.sections(_TITLES.values()):
        inside = [line.strip() for line in document.lines[heading.start : heading.last]]
        if START in inside and END in inside[inside.index(START) :]:
            first = inside.index(START)
            return heading.start + first + 2, heading.start + inside.index(END, first)
    return None


def _line(path: str, titles: Iterable[str]) -> str:
    """A file that is named for its section needs no label."""
    stem = path.rpartition("/")[2].removesuffix(".md")
    labels = [title for title in dict.fromkeys(titles) if title]
    is_plain = all("-".join(re.findall(r"[^\W_]+", title.casefold())) == stem for title in labels)
    return f"- {path}" if is_plain else f"- {inert_line(clip('; '.join(labels), 24))} → {path}"


def _within(lines: list[str], budget: int, language: Language) -> list[str]:
    """Too long a list gives way, from its oldest line, to the folder itself."""
    kept = list(lines)
    folders: dict[str, None] = {}
    for line in lines:
        found = _SIGNPOST.fullmatch(line)
        folder, _, name = found[2].rpartition("/") if found else ("", "", "")
        if folder.endswith("/topics") and (not name or count_tokens("\n".join(kept)) > budget):
            kept.remove(line)
            folders[folder] = None
    return [*kept, *(f"- {_MORE[language]} → {folder}/" for folder in folders)]


def add_signposts(
    document: Document, moved: Iterable[tuple[str, str]], language: Language, budget: int
) -> None:
    """`moved` pairs a section's title with its new file."""
    span = _span(document)
    lines = document.exact_lines(*span) if span else []
    listed = {found[2]: (n, found[1]) for n, line in enumerate(lines) if (found := _SIGNPOST.fullmatch(line))}
    titles: dict[str, list[str]] = {}
    for title, path in moved:
        titles.setdefault(path, []).append(title)
    if not titles:
        return
    for path, names in titles.items():
        if path not in listed:
            lines.append(_line(path, names))
        elif (label := listed[path][1]) and not label.endswith("…"):
            lines[listed[path][0]] = _line(path, [*label.split("; "), *names])
    lines = _within(lines, budget, language)
    if span:
        document.replace(*span, lines)
        return
    section = [f"## {_TITLES[language]}", "", START, *lines, END]
    if (before := _place(document)) is None:
        document.append_section(section[0], section[1:])
    else:
        document.insert(before - 1, [*section, ""])


def _place(document: Document) -> int | None:
    """Below what must be read first, and never last: agents add to the end of the file."""
    title = title_of(document)
    headings = [b for b in document.blocks if b.kind == "heading" and b is not title]
    tops = [heading for heading in headings if heading.level <= headings[0].level]
    loose = [piece.start for piece in pieces_of(document) if piece.hold < Hold.PINNED]
    later = (top.start for top in tops if any(top.start < line <= top.last for line in loose))
    return next(later, None)
