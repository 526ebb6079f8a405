"""Our graphs and tokenisers against the reference implementation.

uv run --group parity pytest tests/models/test_parity.py

With WRITE_REFERENCE=1 it also rewrites reference.json, which the tests without torch read.
"""

import json
import os
import random

import numpy as np
import pytest
from models.samples import AWKWARD, ENCODERS, EVERY_ENCODER, FAST_ENCODER, QUERY, REFERENCE, TEXTS

from jizhu.models import DEFAULT_RERANKER, LARGE_ENCODER, build, cache, local_encoder, local_reranker
from jizhu.models.checkpoint import Checkpoint
from jizhu.models.network import MAX_TOKENS, Network
from jizhu.models.vocabulary import load_vocabulary

pytestmark = pytest.mark.slow
reference = pytest.importorskip("sentence_transformers", reason="needs torch: uv sync --group parity")

FLOAT32 = {"device": "cpu", "model_kwargs": {"dtype": "float32"}}


def their_encoder(model):
    encoder = reference.SentenceTransformer(model, **FLOAT32)
    encoder.max_seq_length = MAX_TOKENS
    return encoder


def their_logits():
    reranker = reference.CrossEncoder(DEFAULT_RERANKER, max_length=MAX_TOKENS, **FLOAT32)
    return reranker.predict([(QUERY, text) for text in TEXTS])


def float32_network(model, role, folder):
    checkpoint = Checkpoint(model, role)
    checkpoint.save_vocabulary(folder)
    checkpoint.save_word_table(folder)
    build.write_graph(folder, checkpoint, role, "float32")
    return Network(folder, "float32")


@pytest.mark.parametrize("model", EVERY_ENCODER)
def test_vectors_match(model, tmp_path):
    theirs = their_encoder(model).encode(TEXTS)

    np.testing.assert_allclose(float32_network(model, "encoder", tmp_path).encode(TEXTS), theirs, atol=1e-4)
    assert (local_encoder(model).encode(TEXTS) * theirs).sum(axis=1).min() > 0.998


def test_logits_match(tmp_path):
    theirs = their_logits()

    exact = float32_network(DEFAULT_RERANKER, "reranker", tmp_path)
    np.testing.assert_allclose(exact.score(QUERY, TEXTS), theirs, atol=0.01)
    np.testing.assert_allclose(local_reranker(DEFAULT_RERANKER).score(QUERY, TEXTS), theirs, atol=0.4)


@pytest.mark.parametrize("model", EVERY_ENCODER)
def test_token_ids_match_on_shuffled_text(model):
    local_encoder(model)
    ours, theirs = load_vocabulary(cache.folder_for(model)), their_encoder(model).tokenizer
    chance, source = random.Random(0), " ".join(TEXTS[:3])
    if model != FAST_ENCODER:
        source += AWKWARD
    for _ in range(2000):
        starts = chance.sample(range(len(source)), 6)
        text = "".join(source[at : at + chance.randint(1, 12)] for at in starts).strip()
        found, expected = ours.sequence(text, MAX_TOKENS), theirs(text)["input_ids"]
        if model == FAST_ENCODER:  # "`" + "``" and "``" + "`" tie, and the two libraries differ on ties
            found, expected = sorted(found), sorted(expected)
        assert found == expected, text


def test_a_folder_saved_by_sentence_transformers_is_read(tmp_path, monkeypatch):
    monkeypatch.setenv("JIZHU_CACHE_DIR", str(tmp_path / "cache"))
    theirs = their_encoder(ENCODERS[0])
    theirs.save(str(tmp_path / "saved"))

    ours = local_encoder(str(tmp_path / "saved"))
    assert (ours.encode(TEXTS) * theirs.encode(TEXTS)).sum(axis=1).min() > 0.998


def test_the_kept_reference_outputs_are_current():
    outputs = {model: their_encoder(model).encode(TEXTS) for model in (*ENCODERS, LARGE_ENCODER)}
    outputs[DEFAULT_RERANKER] = their_logits()
    if os.environ.get("WRITE_REFERENCE"):
        rounded = {model: values.astype(float).round(3).tolist() for model, values in outputs.items()}
        REFERENCE.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")

    for model, kept in json.loads(REFERENCE.read_text()).items():
        np.testing.assert_allclose(kept, outputs[model], atol=2e-3)
