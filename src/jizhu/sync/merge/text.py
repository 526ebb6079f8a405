"""A three-way merge of text by entries.

Unlike git's, it lets both sides add at one place and edit neighbouring lines, and it writes no markers:
where both changed one entry, both versions stay.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from jizhu.secrets.accounts import name_key
from jizhu.sync.merge.changes import Changes, likeness
from jizhu.sync.merge.entries import has_words, heading_level, split_entries, unite_entries, unite_sections
from jizhu.sync.merge.outcome import DELETED, Disagreement

Style = Literal["markdown", "log", "accounts", "plain"]
"""A log is Markdown in which nothing moves. Accounts are `- name: age:...` lines, known by their names."""


def _name(entry: str) -> str:
    name, colon, _ = entry.rpartition("age:")
    return name_key(name) if colon else ""


def _same_name(one: str, other: str) -> float:
    return float(_name(one) == _name(other) != "")


class _Merge:
    def __init__(self, base: list[str], ours: list[str], theirs: list[str], style: Style) -> None:
        self._base, self._style, self._counts = base, style, Counter(base)
        self._alike = _same_name if style == "accounts" else likeness
        self._ours, self._theirs = (Changes(base, side, self._alike) for side in (ours, theirs))
        self._moved: dict[str, list[str]] = {}
        """Entries that one side moved, as the other side left them."""
        self._entries: list[str] = []
        self._dropped_heading: tuple[str, Changes] | None = None
        self.disagreements: list[Disagreement] = []

    def entries(self) -> list[str]:
        for at, entry in enumerate(self._base):
            self._write(self._added(at))
            ours, theirs = self._ours.became[at], self._theirs.became[at]
            if heading_level(entry) and {ours, theirs} == {entry, None}:
                self._dropped_heading = (entry, self._ours if ours else self._theirs)
            else:
                self._write(self._versions(entry, ours, theirs))
        self._write(self._added(len(self._base)))
        entries = self._once([now for entry in self._entries for now in self._moved.get(entry, [entry])])
        if self._style == "accounts":
            self._note_names_set_twice()
        return entries

    def _write(self, entries: Sequence[str]) -> None:
        """A deleted heading comes back if the other side put something under it."""
        for entry in entries:
            if self._dropped_heading and has_words(entry):
                (heading, keeper), self._dropped_heading = self._dropped_heading, None
                if keeper.counts[entry] > self._counts[entry] and not heading_level(entry):
                    self._entries += ["", heading] if self._entries and self._entries[-1] else [heading]
            self._entries.append(entry)

    def _added(self, at: int) -> list[str]:
        ours, theirs = self._ours.added.get(at, []), self._theirs.added.get(at, [])
        if not ours or not theirs or ours == theirs:
            return ours or theirs
        if self._style == "plain":
            return unite_entries(theirs, ours)
        return unite_sections(theirs, ours, is_log=self._style == "log")

    def _is_movable(self, entry: str) -> bool:
        return self._style != "log" and self._counts[entry] == 1 and has_words(entry)

    def _versions(self, old: str, ours: str | None, theirs: str | None) -> list[str]:
        if old in (ours, theirs):
            return [entry for entry in [theirs if ours == old else ours] if entry is not None]
        versions = list(dict.fromkeys(entry for entry in (theirs, ours) if entry is not None))
        if self._is_movable(old) and self._ours.counts[old] + self._theirs.counts[old] == 1:
            self._moved[old] = versions
            return []
        if ours is not None and theirs is not None:
            return versions if ours == theirs else self._both_edited(old, ours, theirs)
        if versions and self._alike(old, versions[0]):
            self.disagreements.append(Disagreement("text", theirs or DELETED, ours or DELETED))
        return versions

    def _both_edited(self, old: str, ours: str, theirs: str) -> list[str]:
        is_one_entry = self._alike(old, ours) and self._alike(old, theirs)
        if is_one_entry and "\n" in ours + theirs:
            lines, disagreements = merge_lines(old.split("\n"), ours.split("\n"), theirs.split("\n"), "plain")
            if not disagreements:
                return ["\n".join(lines)]
        is_known_to_both = self._theirs.counts[ours] or self._ours.counts[theirs]
        if not is_known_to_both and self._style != "accounts":
            self.disagreements.append(Disagreement("text", theirs, ours))
        return [theirs, ours]

    def _once(self, entries: list[str]) -> list[str]:
        """What each side has once stands once, though they put it in different places of its section."""
        once: list[str] = []
        in_section, anywhere = set[str](), set[str]()
        for entry in entries:
            if heading_level(entry):
                in_section.clear()
            elif has_words(entry) and self._ours.counts[entry] == self._theirs.counts[entry] == 1:
                if entry in (anywhere if self._is_movable(entry) else in_section):
                    continue
                in_section.add(entry)
                anywhere.add(entry)
            once.append(entry)
        return once

    def _note_names_set_twice(self) -> None:
        theirs, ours = (
            {
                _name(entry): entry
                for entry in side.counts
                if not self._counts[entry] and not other.counts[entry]
            }
            for side, other in ((self._theirs, self._ours), (self._ours, self._theirs))
        )
        self.disagreements += [Disagreement("text", theirs[n], ours[n]) for n in theirs if n and n in ours]


def merge_lines(
    base: list[str], ours: list[str], theirs: list[str], style: Style = "markdown"
) -> tuple[list[str], list[Disagreement]]:
    """The merged lines, and where both sides changed one entry. Theirs comes first where both added."""
    if base in (ours, theirs) or ours == theirs:
        return (theirs if ours == base else ours), []
    split = list if style == "plain" else split_entries
    merge = _Merge(split(base), split(ours), split(theirs), style)
    return [line for entry in merge.entries() for line in entry.split("\n")], merge.disagreements


def merge_records(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """For files with one record a line, such as the ledgers, where no line is a version of another."""
    known, kept, present = set(base), set(ours), set(theirs)
    return [
        *(line for line in theirs if line in kept or line not in known),
        *(line for line in ours if line not in known and line not in present),
    ]
