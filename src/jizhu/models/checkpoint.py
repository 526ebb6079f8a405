"""A model as its publisher saved it: finding its files, refusing what we cannot run, reading its weights."""

import base64
import json
import shutil
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches numpy the bfloat16 that most weights are saved in)
import numpy as np
from safetensors import safe_open

from jizhu.errors import Unavailable
from jizhu.models import DEFAULT_ENCODER, DEFAULT_JUDGE, DEFAULT_RERANKER, cache
from jizhu.models.download import HubFiles
from jizhu.models.network import WORD_TABLE, Floats
from jizhu.models.pins import PINS, digest_of
from jizhu.models.vocabulary import (
    BYTE_PAIRS,
    CHARACTER_PAIRS,
    SENTENCE_PIECES,
    UNIGRAMS,
    BytePairs,
    CharacterPairs,
    Unigrams,
)
from jizhu.translation import tr

_WORD_TENSORS = {
    "modernbert": "embeddings.tok_embeddings.weight",
    "xlm-roberta": "embeddings.word_embeddings.weight",
    "deberta-v2": "embeddings.word_embeddings.weight",
}
_PREFIXES = {"encoder": "", "reranker": "roberta.", "judge": "deberta."}
_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "position_buckets": 256,
    "position_biased_input": False,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
}
_ROWS_AT_ONCE = 8192


class Checkpoint:
    """Small files are fetched and checked first, so an unsupported model costs no large download."""

    def __init__(self, model: str, role: cache.Role) -> None:
        self._model = model
        self._role = role
        self._hub = None if cache.is_folder(model) else HubFiles(model)
        self.config: dict[str, Any] = self._json("config.json")
        self.family = self.config.get("model_type")
        if role == "judge":
            self._check_judge()
        elif self.family not in ("modernbert", "xlm-roberta"):
            raise self.unsupported(
                tr("its architecture is {family}, not ModernBERT or XLM-RoBERTa", family=self.family)
            )
        elif role == "encoder":
            self._check_encoder()
        else:
            self._check_reranker()
        self._vocabulary = self._file(SENTENCE_PIECES if self.family == "xlm-roberta" else "tokenizer.json")
        self._weights = self._file("model.safetensors")
        self._prefix = _PREFIXES[role]
        if (pin := PINS.get(model)) and self.digest != pin.digest:
            raise Unavailable(
                tr(
                    "The downloaded files of {model} are damaged, or are not those of revision {revision}. "
                    "Delete models--{folder} from the Hugging Face cache, and run `jizhu index`. "
                    "If HF_ENDPOINT names a mirror, try another.",
                    model=model,
                    revision=pin.revision,
                    folder=model.replace("/", "--"),
                )
            )

    def unsupported(self, cause: str) -> Unavailable:
        remedy = (
            tr(
                "Use {default_encoder}, or serve the model behind an OpenAI-compatible endpoint",
                default_encoder=DEFAULT_ENCODER,
            )
            if self._role == "encoder"
            else tr("Use {model}", model=DEFAULT_JUDGE if self._role == "judge" else DEFAULT_RERANKER)
        )
        return Unavailable(
            tr(
                "jizhu cannot run {model} as its {role}: {cause}. {remedy}.",
                model=self._model,
                role=self._role,
                cause=cause,
                remedy=remedy,
            )
        )

    @cached_property
    def digest(self) -> str:
        return digest_of([self._file("config.json"), self._vocabulary, self._weights])

    def tensor(self, name: str) -> Floats:
        with self._open() as weights:
            return np.asarray(weights.get_tensor(self._key(name)), np.float32)

    def bias(self, layer: str) -> Floats | None:
        with self._open() as weights:
            present = weights.keys()
        return self.tensor(f"{layer}.bias") if self._key(f"{layer}.bias") in present else None

    def save_word_table(self, folder: Path) -> None:
        key, words = self._key(_WORD_TENSORS[self.config["model_type"]]), self.config["vocab_size"]
        with (folder / WORD_TABLE).open("wb") as table:
            for row in range(0, words, _ROWS_AT_ONCE):
                with self._open() as weights:  # closing it gives back the pages that were read
                    rows = weights.get_slice(key)[row : min(row + _ROWS_AT_ONCE, words)]
                    table.write(rows.astype(np.float16).tobytes())

    def save_vocabulary(self, folder: Path) -> None:
        if self.family == "xlm-roberta":
            shutil.copyfile(self._vocabulary, folder / SENTENCE_PIECES)
            return
        match self._json("tokenizer.json"):
            case {
                "normalizer": {"normalizers": steps},
                "model": {"type": "Unigram", "unk_id": 3, "vocab": pieces},
            } if self._role == "judge":
                rules = next(
                    (step["precompiled_charsmap"] for step in steps if step["type"] == "Precompiled"), ""
                )
                Unigrams.save(folder / UNIGRAMS, pieces, base64.b64decode(rules))
            case {
                "normalizer": None,
                "pre_tokenizer": {
                    "pretokenizers": [
                        {"type": "Split", "pattern": {"Regex": pattern}},
                        {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False},
                    ]
                },
                "model": {
                    "type": "BPE",
                    "ignore_merges": True,
                    "vocab": ids,
                    "merges": [[_, _], *_] as merges,
                },
            } if all(a <= b for a, b in pairwise(ids[left + right] for left, right in merges)):
                start, end = self.config["cls_token_id"], self.config["sep_token_id"]
                BytePairs.save(folder / BYTE_PAIRS, _as_bytes(ids), pattern, start, end)
            case {
                "normalizer": {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
                "pre_tokenizer": None | {"type": "Split", "pattern": {"String": " "}},  # no space is left
                "post_processor": {"single": [{"SpecialToken": {"id": first}}, {"Sequence": _}]},
                "added_tokens": added,
                "model": {
                    "type": "BPE",
                    "byte_fallback": True,
                    "ignore_merges": False,
                    "vocab": ids,
                    "merges": [[_, _], *_] as merges,
                },
            } if all(f"<0x{byte:02X}>" in ids for byte in range(256)):
                # Thousands of "<unused…>" placeholders mean nothing to the model, and would slow each load.
                literals = {
                    token["content"]: token["id"]
                    for token in added
                    if not token["special"] and not token["content"].startswith("<unused")
                }
                ends = [ids[first], self.config["sep_token_id"]]
                CharacterPairs.save(folder / CHARACTER_PAIRS, ids, merges, literals, ends)
            case _:
                raise self.unsupported(
                    tr("its tokeniser is neither Gemma's nor a byte-level BPE ranked by id")
                )

    def _check_encoder(self) -> None:
        if any("Classification" in kind for kind in self.config.get("architectures") or []):
            raise self.unsupported(tr("it is a classifier or cross-encoder"))
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in self._json("modules.json")}
        if "Pooling" not in modules or modules.keys() - {"Transformer", "Pooling", "Normalize"}:
            raise self.unsupported(
                tr("its modules are {modules}, not Transformer and Pooling", modules=", ".join(modules))
            )
        pooling = self._json(f"{modules['Pooling']}/config.json")
        flags = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if "mode_" in key and on]
        mode = pooling.get("pooling_mode") or "+".join(flags)
        if mode not in ("cls", "cls_token"):
            raise self.unsupported(tr("its pooling is {mode}, not CLS", mode=mode))

    def _check_reranker(self) -> None:
        kinds, labels = self.config.get("architectures"), self.config.get("id2label", ())
        if kinds != ["XLMRobertaForSequenceClassification"] or len(labels) != 1:
            raise self.unsupported(tr("it is not an XLM-RoBERTa cross-encoder with one output"))

    def _check_judge(self) -> None:
        if any(self.config.get(key) != value for key, value in _DEBERTA_V3.items()):
            raise self.unsupported(tr("it is not a DeBERTa-v3 model"))
        self.contradiction_label()

    def contradiction_label(self) -> int:
        for number, label in self.config.get("id2label", {}).items():
            if label.lower() == "contradiction":
                return int(number)
        raise self.unsupported(tr('it has no label "contradiction"'))

    def _open(self) -> Any:
        return safe_open(self._weights, "numpy")

    def _key(self, name: str) -> str:
        return name if name.startswith(("classifier.", "pooler.")) else self._prefix + name

    def _json(self, name: str) -> Any:
        try:
            return json.loads(self._file(name).read_bytes())
        except ValueError as error:
            raise ValueError(tr("{name} is not JSON: {error}", name=name, error=error)) from error

    def _file(self, name: str) -> Path:
        if self._hub:
            if path := self._hub.get(name):
                return path
            raise self.unsupported(tr("it has no {name}", name=name))
        if (path := Path(self._model, name)).is_file():
            return path
        raise Unavailable(
            tr(
                "Cannot find {path}. Copy all of the model's files into its folder, or give a hub name such "
                "as {default_encoder}.",
                path=path,
                default_encoder=DEFAULT_ENCODER,
            )
        )


def _as_bytes(ids: dict[str, int]) -> dict[bytes, int]:
    """Undo byte-level BPE's spelling, in which unprintable bytes stand as the characters from U+0100 on."""
    unprintable = [*range(33), *range(127, 161), 173]
    spelling = dict(enumerate(unprintable, start=0x100))
    return {token.translate(spelling).encode("latin-1"): rank for token, rank in ids.items()}
