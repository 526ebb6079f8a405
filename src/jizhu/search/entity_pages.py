"""Which page in `bank/entities/` is about whom."""

import re

from jizhu.search.corpus import Corpus
from jizhu.text.normal import bare, heading_key
from jizhu.workspace import layout


def file_stem(name: str) -> str:
    """A name that is safe on any file system, and that says nothing special to `layout`."""
    stem = "-".join(re.findall(r"[^\W_]+", name.replace("+", "p").replace("#", "sharp")))[:48].strip("-")
    is_special = stem.lower() in ("", "accounts", "memory", "index")
    return f"{stem}-notes".lstrip("-") if is_special else stem


def entity_key(name: str) -> str:
    """The same for any case, width or spacing, but not for C and C++."""
    return bare(file_stem(name))


class EntityPages:
    """A page answers to its file's name and to its title, as `wu-jie.md` does to 邬姐."""

    def __init__(self, corpus: Corpus) -> None:
        self.titles: dict[str, str] = {}
        self._by_name: dict[str, str] = {}
        self._by_first_word: dict[str, set[str]] = {}
        for path in sorted(corpus.segments):
            if (
                path.startswith(f"{layout.ENTITIES}/")
                and layout.tier_of(path) == "warm"
                and path.endswith(".md")
            ):
                stem = path.rpartition("/")[2].removesuffix(".md")
                first = corpus.passages_in(path)[:1]
                names = [*(title for p in first for title in p.headings[:1] if title in p.entities), stem]
                self.titles[path] = names[0]
                for name in names:
                    self._by_name.setdefault(entity_key(name), path)
                    first_word = heading_key(name).partition(" ")[0]
                    self._by_first_word.setdefault(first_word, set()).add(path)

    def existing(self, name: str) -> str | None:
        """@Marrowgate finds Marrowgate Clay, unless another page starts with that word too."""
        key = entity_key(name)
        starting = self._by_first_word.get(key, set())
        return self._by_name.get(key) or (min(starting) if len(starting) == 1 else None)
