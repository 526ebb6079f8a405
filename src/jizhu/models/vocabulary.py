"""Text to token ids. Text that spells a special token stays text.

The `tokenizers` library needs seconds and hundreds of megabytes to load either kind of vocabulary, and
tiktoken a third of a second. A query meets only a few hundred entries, so byte pairs are looked up on disk.
"""

import sqlite3
import sys
import threading
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Protocol

BYTE_PAIRS = "vocabulary.sqlite"
SENTENCE_PIECES = "sentencepiece.bpe.model"
UNIGRAMS = "unigrams.model"

_UNKNOWN = sys.maxsize
_LONGEST_WORD = 1024  # bytes; merging is quadratic, so a longer run without a break is taken in parts
_CHARACTERS_PER_TOKEN = 16  # generous; spares tokenising the tail that will be cut anyway


class Vocabulary(Protocol):
    start: int
    end: int

    def ids(self, text: str, limit: int) -> list[int]:
        """The first `limit` tokens of the text, without `start` and `end`."""


def load_vocabulary(folder: Path) -> Vocabulary:
    if (folder / BYTE_PAIRS).exists():
        return BytePairs(folder / BYTE_PAIRS)
    if (folder / UNIGRAMS).exists():
        return Unigrams(folder / UNIGRAMS)
    return SentencePieces(folder / SENTENCE_PIECES)


def _head(text: str, limit: int) -> str:
    """As much of the text as could fit, without lone surrogates."""
    return text[: limit * _CHARACTERS_PER_TOKEN].encode(errors="replace").decode()


class BytePairs:
    """Byte-level BPE in which a token's id is also the rank of the merge that makes it."""

    def __init__(self, path: Path) -> None:
        import regex  # type: ignore[import-untyped]

        self._db = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._lock = threading.Lock()
        pattern, self.start, self.end = self._db.execute("SELECT * FROM settings").fetchone()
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
        with self._lock:
            row = self._db.execute("SELECT id FROM tokens WHERE token = ?", (token,)).fetchone()
        return int(row[0]) if row else _UNKNOWN


class SentencePieces:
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
