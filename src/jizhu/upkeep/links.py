"""Paths in notes, kept true when the file that they name, or that holds them, moves."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from jizhu.text.document import Document

_LINK = re.compile(r"(\]\(<|\]\(|^\s{0,3}\[[^\]]+\]:\s+<?)((?<=<)[^>#]+|[^\s()<>#]+)")
_IN_A_PATH = re.compile(r"(?!(?<=\\)[nt])[A-Za-z0-9_./~-]")  # but for a line break or a tab in JSON


def _any_of(names: set[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


class Repointer:
    """Only a pointer that leads somewhere now is changed, so running it twice changes nothing more."""

    def __init__(self, root: Path, moves: Mapping[str, str]) -> None:
        self._root, self._moves = root, moves
        self._roots = ["", "./", f"{root}/"]
        if root.is_relative_to(home := Path.home().resolve()):
            self._roots.append(f"~/{root.relative_to(home)}/")
        names = _any_of({posixpath.basename(path) for path in moves})
        # Chinese runs straight into a path, so a path is known by its end and read backwards from there.
        self._name = re.compile(rf"(?:{names})(?![A-Za-z0-9_/-]|\.[A-Za-z0-9])")
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(moves, key=len, reverse=True):
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def may_concern(self, holder: str, text: str) -> bool:
        return holder in self._moves or "[[" in text or self._name.search(unquote(text)) is not None

    def changes(self, holder: str, document: Document) -> dict[int, str]:
        """The new text of each line that needs one, by its number. A code fence stays word for word."""
        lines = enumerate(document.exact_lines(1, len(document.lines)), 1)
        changed = {number: new for number, line in lines if (new := self.line(holder, line)) != line}
        for block in document.blocks if changed and not holder.endswith(".json") else ():
            for number in range(block.start, block.end + 1) if block.kind == "code" else ():
                changed.pop(number, None)
        return changed

    def line(self, holder: str, line: str) -> str:
        parts, done = [], 0
        for link in _LINK.finditer(line):
            parts += [self._prose(holder, line[done : link.end(1)]), self._link(holder, link[2])]
            done = link.end()
        return "".join([*parts, self._prose(holder, line[done:])])

    def _link(self, holder: str, written: str) -> str:
        folder, target = posixpath.dirname(holder), unquote(written)
        old = posixpath.normpath(posixpath.join(folder, target))
        is_relative = not re.match(r"/|[A-Za-z][\w+.-]*:", target) and "\0" not in target
        if not is_relative or not (old in self._moves or (holder in self._moves and self._exists(old))):
            return self._prose(holder, written)
        new = self._seen_from(holder, old)
        return written if new == target else quote(new) if target != written else new

    def _exists(self, path: str) -> bool:
        try:
            return (self._root / path).exists()
        except OSError:  # no file could have such a name
            return False

    def _seen_from(self, holder: str, path: str) -> str:
        folder = posixpath.dirname(self._moves.get(holder, holder))
        return posixpath.relpath(self._root / self._moves.get(path, path), self._root / folder)

    def _prose(self, holder: str, text: str) -> str:
        for found in reversed(list(self._name.finditer(text))):
            for written, new in self._spellings(holder, found[0]):
                start = found.end() - len(written)
                is_inside = _IN_A_PATH.search(text, max(start - 1, 0), start)
                if text.endswith(written, 0, found.end()) and not is_inside:
                    text = text[:start] + new + text[found.end() :]
                    break
        return re.sub(r"(?<=\[\[)memory/[^\]|#]+", self._wikilink, text)

    def _spellings(self, holder: str, name: str) -> list[tuple[str, str]]:
        """Each way to write a moved file of this name, with the same way to write its new place."""
        spellings = []
        for path in self._by_name[name]:
            spellings += [(root + path, root + self._moves[path]) for root in self._roots]
            near = posixpath.relpath(self._root / path, (self._root / holder).parent)
            spellings += [(dot + near, dot + self._seen_from(holder, path)) for dot in ("./", "")]
        return spellings

    def _wikilink(self, found: re.Match[str]) -> str:
        return self._moves.get(f"{found[0]}.md", found[0]).removesuffix(
            "" if found[0].endswith(".md") else ".md"
        )
