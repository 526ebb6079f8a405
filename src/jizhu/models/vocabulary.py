"""Text to token ids. Text that spells a special token stays text.

The `tokenizers` library needs seconds and hundreds of megabytes to load either kind of vocabulary, and
tiktoken a third of a second. A query meets only a few hundred entries, so pairs are looked up on disk.
"""

import re
import sqlite3
import sys
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Protocol

BYTE_PAIRS = "vocabulary.sqlite"
CHARACTER_PAIRS = "merges.sqlite"
SENTENCE_PIECES = "sentencepiece.bpe.model"
UNIGRAMS = "unigrams.model"

_UNKNOWN = sys.maxsize
_LONGEST_WORD = 1024  # bytes or characters; merging is quadratic, so a longer run is taken in parts
_CHARACTERS_PER_TOKEN = 16  # generous; spares tokenising the tail that will be cut anyway


class Vocabulary(Protocol):
    start: int
    end: int

    def ids(self, text: str, limit: int) -> list[int]:
        """The first `limit` tokens of the text, without `start` and `end`."""

    def sequence(self, text: str, limit: int) -> list[int]:
        """The text as an encoder takes it: at most `limit` tokens, the special ones included."""
        return [self.start, *self.ids(text, limit - 2), self.end]


def load_vocabulary(folder: Path) -> Vocabulary:
    if (folder / BYTE_PAIRS).exists():
        return BytePairs(folder / BYTE_PAIRS)
    if (folder / CHARACTER_PAIRS).exists():
        return CharacterPairs(folder / CHARACTER_PAIRS)
    if (folder / UNIGRAMS).exists():
        return Unigrams(folder / UNIGRAMS)
    return SentencePieces(folder / SENTENCE_PIECES)


def _head(text: str, limit: int) -> str:
    """As much of the text as could fit, without lone surrogates."""
    return text[: limit * _CHARACTERS_PER_TOKEN].encode(errors="replace").decode()


class _Tables:
    """A database that never changes, shared between threads."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._lock = threading.Lock()

    def row(self, query: str, *values: object) -> Any:
        with self._lock:
            return self._db.execute(query, values).fetchone()


class BytePairs(Vocabulary):
    """Byte-level BPE in which a token's id is also the rank of the merge that makes it."""

    def __init__(self, path: Path) -> None:
        import regex  # type: ignore[import-untyped]

        self._tables = _Tables(path)
        pattern, self.start, self.end = self._tables.row("SELECT * FROM settings")
        self._words = regex.compile(pattern)
        self._rank = lru_cache(maxsize=1 << 15)(self._look_up)

    @staticmethod
    def save(path: Path, ranks: dict[bytes, int], pattern: str, start: int, end: int) -> None:
        db = sqlite3.connect(path)
        with db:
            db.execute("CREATE TABLE settings (pattern TEXT, start_id INTEGER, end_id INTEGER)")
            db.execute("CREATE TABLE tokens (token BLOB PRIMARY KEY, id INTEGER) WITHOUT ROWID")
            db.execute("INSERT INTO settings VALUES (?, ?, ?)", (pattern, start, end))
            db.executemany("INSERT INTO tokens VALUES (?, ?)", sorted(ranks.items()))
        db.close()

    def ids(self, text: str, limit: int) -> list[int]:
        ids: list[int] = []
        for match in self._words.finditer(_head(text, limit)):
            word = match[0].encode()
            for at in range(0, len(word), _LONGEST_WORD):
                ids += self._merge(word[at : at + _LONGEST_WORD])
                if len(ids) >= limit:
                    return ids[:limit]
        return ids

    def _merge(self, word: bytes) -> list[int]:
        if (whole := self._rank(word)) != _UNKNOWN:
            return [whole]
        parts = [word[at : at + 1] for at in range(len(word))]
        ranks = [self._rank(left + right) for left, right in pairwise(parts)]
        while ranks and (best := min(ranks)) != _UNKNOWN:
            at = ranks.index(best)
            parts[at] += parts.pop(at + 1)
            del ranks[at]
            for pair in (at - 1, at):
                if 0 <= pair < len(ranks):
                    ranks[pair] = self._rank(parts[pair] + parts[pair + 1])
        # A pruned vocabulary can lack a rare byte; the reference tokeniser drops it too.
        return [rank for rank in map(self._rank, parts) if rank != _UNKNOWN]

    def _look_up(self, token: bytes) -> int:
        row = self._tables.row("SELECT id FROM tokens WHERE token = ?", token)
        return int(row[0]) if row else _UNKNOWN


class CharacterPairs(Vocabulary):
    """Gemma's BPE: it merges characters, spells a space "▁", and gives an unknown character as its bytes.

    Its ids do not follow the order of its merges, so the merges themselves are stored.
    """

    def __init__(self, path: Path) -> None:
        self._tables = _Tables(path)
        literals, words, self.start, self.end = self._tables.row("SELECT * FROM settings")
        self._literals, self._words = re.compile(literals), re.compile(words, re.DOTALL)
        self._spell = lru_cache(maxsize=1 << 13)(self._look_up_token)
        self._join = lru_cache(maxsize=1 << 15)(self._look_up_merge)

    @staticmethod
    def save(
        path: Path, ids: dict[str, int], merges: list[list[str]], literals: dict[str, int], ends: list[int]
    ) -> None:
        """`literals` are taken whole before any merging: runs of newlines or tabs, and HTML tags."""
        longest_first = "|".join(map(re.escape, sorted(literals, key=len, reverse=True))) or "(?!)"
        # Text is merged a word at a time, so it may be cut only at a space that no token reaches across.
        joiners = {before for token in ids for before, after in pairwise(token) if after == "▁"}
        words = f".(?:[^▁]|(?<=[▁{re.escape(''.join(sorted(joiners)))}])▁){{0,{_LONGEST_WORD - 1}}}"
        tokens = {token: ids[token] for token in ids if len(token) == 1 or token.startswith("<0x")} | literals
        rows = [(_pair(ids[a], ids[b]), rank, ids[a + b]) for rank, (a, b) in enumerate(merges)]
        db = sqlite3.connect(path)
        with db:
            db.execute("CREATE TABLE settings (literals TEXT, words TEXT, start_id INTEGER, end_id INTEGER)")
            db.execute("CREATE TABLE tokens (token TEXT PRIMARY KEY, id INTEGER) WITHOUT ROWID")
            db.execute("CREATE TABLE merges (pair INTEGER PRIMARY KEY, rank INTEGER, id INTEGER)")
            db.execute("INSERT INTO settings VALUES (?, ?, ?, ?)", (f"({longest_first})", words, *ends))
            db.executemany("INSERT INTO tokens VALUES (?, ?)", sorted(tokens.items()))
            db.executemany("INSERT INTO merges VALUES (?, ?, ?)", sorted(rows))
        db.close()

    def sequence(self, text: str, limit: int) -> list[int]:
        return [self.start, *self.ids(text, limit - 1)]  # the model was trained with no closing token

    def ids(self, text: str, limit: int) -> list[int]:
        return list(islice(self._tokens(_head(text, limit)), limit))

    def _tokens(self, text: str) -> Iterator[int]:
        for index, part in enumerate(self._literals.split(text)):
            if index % 2:
                yield from self._spell(part)
            else:
                for word in self._words.findall(part.replace(" ", "▁")):
                    yield from self._merge(word)

    def _merge(self, word: str) -> list[int]:
        parts = [token for character in word for token in self._spell(character)]
        ranks = [self._join(left, right)[0] for left, right in pairwise(parts)]
        while ranks and (best := min(ranks)) != _UNKNOWN:
            at = ranks.index(best)
            parts[at] = self._join(parts[at], parts.pop(at + 1))[1]
            del ranks[at]
            for pair in (at - 1, at):
                if 0 <= pair < len(ranks):
                    ranks[pair] = self._join(parts[pair], parts[pair + 1])[0]
        return parts

    def _look_up_token(self, token: str) -> tuple[int, ...]:
        """Its id, or else the ids of its bytes."""
        query = "SELECT id FROM tokens WHERE token = ?"
        row: tuple[int] | None = self._tables.row(query, token)
        return row or tuple(self._tables.row(query, f"<0x{byte:02X}>")[0] for byte in token.encode())

    def _look_up_merge(self, left: int, right: int) -> tuple[int, int]:
        """Its rank, and the id of the token that it makes."""
        query = "SELECT rank, id FROM merges WHERE pair = ?"
        return self._tables.row(query, _pair(left, right)) or (_UNKNOWN, _UNKNOWN)


def _pair(left: int, right: int) -> int:
    return left << 24 | right


class SentencePieces(Vocabulary):
    """XLM-R's vocabulary: SentencePiece's ids moved up by one, with the unknown piece at 3."""

    start = 0
    end = 2

    def __init__(self, path: Path) -> None:
        import sentencepiece

        self._pieces = sentencepiece.SentencePieceProcessor(model_file=str(path))

    def ids(self, text: str, limit: int) -> list[int]:
        return [piece + 1 if piece else 3 for piece in self._pieces.encode(_head(text, limit))[:limit]]


class Unigrams(SentencePieces):
    """DeBERTa's vocabulary: SentencePiece's own ids, after [PAD], [CLS], [SEP] and [UNK]."""

    start = 1

    @staticmethod
    def save(path: Path, pieces: list[tuple[str, float]], normalisation: bytes) -> None:
        """From the contents of a tokenizer.json, which not every copy has a SentencePiece model beside."""
        from sentencepiece import sentencepiece_model_pb2

        model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
        model.normalizer_spec.precompiled_charsmap = normalisation
        kinds = model.SentencePiece
        special = (kinds.CONTROL, kinds.CONTROL, kinds.CONTROL, kinds.UNKNOWN)
        for index, (piece, score) in enumerate(pieces):
            model.pieces.add(piece=piece, score=score, type=special[index] if index < 4 else kinds.NORMAL)
        path.write_bytes(model.SerializeToString())

    def ids(self, text: str, limit: int) -> list[int]:
        return list(self._pieces.encode(_head(text, limit))[:limit])
