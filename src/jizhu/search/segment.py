"""One file's passages in the compact form that is stored and searched."""

import hashlib
from array import array
from enum import IntEnum
from zlib import crc32

import msgspec
from msgspec import Struct

from jizhu.language.terms import facet, letters_and_pairs, term_hash, words_of
from jizhu.records.statement import is_retain_heading
from jizhu.search.passage import Passage
from jizhu.search.traits import is_noise, label_of, traits_of
from jizhu.text.normal import is_chinese
from jizhu.text.patterns import regex
from jizhu.text.tokens import clip, count_tokens
from jizhu.workspace import layout
from jizhu.workspace.scan import Stamp

_NUMBER = regex(r"\d[\d.,]*")
_decode_passages = msgspec.msgpack.Decoder(list[Passage]).decode


class Column(IntEnum):
    VECTOR_KEY = 0
    ID = 1
    FIRST_DAY = 2
    LAST_DAY = 3
    SECTION = 4
    BODY_TERMS = 5
    CONTEXT_TERMS = 6
    FACETS = 7
    TOKENS = 8
    CHINESE = 9
    TRAITS = 10
    LABEL = 11
    SERIES = 12
    """The same for lines that differ only in their numbers."""


_WIDTH = len(Column)
TERM_COUNTS = slice(Column.BODY_TERMS, Column.FACETS + 1)


class Segment(Struct, array_like=True, gc=False):
    stamp: Stamp
    checksum: int
    settled: bool
    """False if the file was read so soon after a write that another write could have the same stamp."""
    problem: str | None
    count: int
    packed: bytes
    columns: bytes
    """int64, a row of `Column`s for each passage."""
    terms: bytes
    """uint32 hashes: for each passage its body's, then its context's, then its facets' and letters'."""

    def passages(self) -> list[Passage]:
        return _decode_passages(self.packed)

    def column(self, column: Column) -> memoryview:
        return memoryview(self.columns).cast("q")[column::_WIDTH]

    def extends(self, earlier: "Segment") -> bool:
        """Whether its first passages are those of `earlier`, as far as a search can tell."""
        if self.columns is earlier.columns:
            return True
        return self.columns.startswith(earlier.columns) and self.terms.startswith(earlier.terms)

    def after(self, earlier: "Segment") -> "Segment":
        """The columns and terms that it adds to `earlier`."""
        columns, terms = self.columns[len(earlier.columns) :], self.terms[len(earlier.terms) :]
        return msgspec.structs.replace(self, count=self.count - earlier.count, columns=columns, terms=terms)


def key_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _titles(passage: Passage) -> list[str]:
    """The headings that say what a passage is about: not a date, a file's name or Retain."""
    return [
        title
        for title in passage.headings
        if any(map(str.isalpha, title)) and not is_retain_heading(title) and not _is_generic(title)
    ]


def _is_generic(title: str) -> bool:
    return (title[:4].isdigit() and len(title) <= 14) or title.startswith(("Session:", "MEMORY"))


def embedded_text(passage: Passage) -> str:
    """Noise is found by its words alone, so all of it shares one vector."""
    return "…" if is_noise(passage) else with_headings(passage)


def with_headings(passage: Passage) -> str:
    about = [*_titles(passage)[-2:], passage.context, *passage.entities[:1]]
    lead = clip(" / ".join(dict.fromkeys(filter(None, about))), 60)
    words = " ".join(passage.words.split())
    text = f"{lead}: {words}" if lead else words
    return f"{text} ({passage.cues})" if passage.cues else text


def _facets(passage: Passage) -> list[str]:
    projects = [passage.project] if passage.project else passage.entities
    return [
        facet("kind", passage.kind),
        *(facet("tag", tag) for tag in passage.tags),
        *(facet("entity", name) for name in passage.entities),
        *(facet("project", name) for name in projects),
        *[facet("of", "a project")] * bool(passage.project),
    ]


def _stands_alone(passage: Passage) -> bool:
    """Whether it has nothing to do with the lines around it."""
    if passage.answers and (passage.speaker != "owner" or passage.answers.text):
        return False
    is_captured = passage.speaker is not None or (passage.path == layout.STATE and passage.day is not None)
    return passage.form == "entry" or (is_captured and not passage.context)


def _name_words(path: str) -> str:
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return "" if "/" not in path else "".join(c if c.isalpha() else " " for c in stem)


def _apart_from_lines(passage: Passage) -> tuple[object, ...]:
    fields = msgspec.structs.astuple(passage)
    return fields[:2] + fields[4:]


def _rows_of(segment: Segment) -> dict[tuple[object, ...], tuple[bytes, bytes]]:
    """Each passage's columns and terms."""
    rows, columns, start = {}, memoryview(segment.columns).cast("q"), 0
    for number, passage in enumerate(segment.passages()):
        row = columns[number * _WIDTH : (number + 1) * _WIDTH]
        end = start + 4 * sum(row[TERM_COUNTS])
        rows[_apart_from_lines(passage)] = (row.tobytes(), segment.terms[start:end])
        start = end
    return rows


def make_segment(
    path: str,
    passages: list[Passage],
    stamp: Stamp,
    data: bytes,
    problem: str | None,
    earlier: Segment | None = None,
    last_section: int = 0,
) -> Segment:
    """What the file's `earlier` segment knows of a passage is not worked out again."""
    known = _rows_of(earlier) if earlier else {}
    columns, terms = array("q"), array("I")
    period, name = layout.period_of(path), _name_words(path)
    contexts: dict[str, list[int]] = {}
    section, headings = last_section, passages[0].headings if last_section and passages else None
    for passage in passages:
        if passage.headings != headings or _stands_alone(passage):
            section, headings = section + 1, passage.headings
        if known and (row := known.get(_apart_from_lines(passage))):
            columns.frombytes(row[0])
            columns[Column.SECTION - _WIDTH] = section
            terms.frombytes(row[1])
            continue
        about = " ".join(
            [name, *_titles(passage), passage.context, *passage.entities, *passage.tags, passage.cues]
        )
        if about not in contexts:
            contexts[about] = list(dict.fromkeys(term_hash(word.term) for word in words_of(about)))
        body = [term_hash(word.term) for word in words_of(passage.words)]
        letters = sorted(
            set(map(term_hash, letters_and_pairs(f"{passage.words} {passage.cues}"))).difference(body)
        )
        facets = [*map(term_hash, _facets(passage)), *letters]
        terms.extend([*body, *contexts[about], *facets])
        days = [day.toordinal() for day in ((passage.day,) * 2 if passage.day else period or ())] or [0, 0]
        columns.extend([key_of(embedded_text(passage)), key_of(passage.id), *days, section])
        columns.extend([len(body), len(contexts[about]), len(facets), count_tokens(passage.shown)])
        columns.extend([is_chinese(passage.words), traits_of(passage), term_hash(label_of(passage.words))])
        columns.append(key_of(_NUMBER.sub("0", with_headings(passage))))
    packed = msgspec.msgpack.encode(passages)
    return Segment(
        stamp, crc32(data), False, problem, len(passages), packed, columns.tobytes(), terms.tobytes()
    )


def _list_header(count: int) -> bytes:
    """What MessagePack puts before so many items. It writes None as one byte."""
    return msgspec.msgpack.encode([None] * count)[: -count or None]


def appended(path: str, earlier: Segment, passages: list[Passage], data: bytes) -> Segment:
    """`passages` are those of `earlier` and then some more."""
    last_section = earlier.column(Column.SECTION)[-1]
    more = make_segment(path, passages[earlier.count :], earlier.stamp, data, None, None, last_section)
    items = (memoryview(part.packed)[len(_list_header(part.count)) :] for part in (earlier, more))
    return msgspec.structs.replace(
        more,
        count=len(passages),
        packed=b"".join([_list_header(len(passages)), *items]),
        columns=earlier.columns + more.columns,
        terms=earlier.terms + more.terms,
    )
