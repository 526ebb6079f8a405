"""The real models, as callers use them."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from models.samples import ENCODERS, EVERY_ENCODER, QUERY, REFERENCE, TEXTS

from jizhu.errors import Unavailable
from jizhu.models import DEFAULT_ENCODER, DEFAULT_RERANKER, cache, is_built, local_encoder, local_reranker
from jizhu.models.graph import quantise
from jizhu.models.vocabulary import load_vocabulary

EXPECTED = json.loads(REFERENCE.read_text())
ODD_TEXTS = [
    "",
    " \n",
    "\0",
    "half \ud83d an emoji",
    "记" * 20_000,
    "a" * 1_000_000,
    "=" * 5000,
    "\U000e0fff",
]


@pytest.fixture(params=EVERY_ENCODER)
def model(request):
    return request.param


def modules_after(code):
    script = f"import sys\nfrom jizhu.models import *\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_vectors_match_sentence_transformers(model):
    vectors = local_encoder(model).encode(TEXTS)

    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert (vectors * EXPECTED[model]).sum(axis=1).min() > 0.998


@pytest.mark.slow
def test_logits_match_sentence_transformers():
    logits = local_reranker(DEFAULT_RERANKER).score(QUERY, TEXTS)

    np.testing.assert_allclose(logits, EXPECTED[DEFAULT_RERANKER], atol=0.4)


@pytest.mark.slow
def test_the_published_models_pass_the_check_in_8_bits(model):
    local_encoder(model)
    local_reranker(DEFAULT_RERANKER)

    assert {cache.find(name).precision for name in (model, DEFAULT_RERANKER)} == {"int8"}


def test_a_question_finds_its_answer_in_the_other_language(model):
    notes = ["The release moved to Thursday evening.", "猫粮放在厨房的柜子里。", "Backups run at 3 am."]
    encoder = local_encoder(model)

    scores = encoder.encode(["备份几点跑?", "where is the cat food?"]) @ encoder.encode(notes).T
    assert scores.argmax(axis=1).tolist() == [2, 1]


def test_a_vector_does_not_depend_on_its_batch(model):
    texts = [TEXTS[0][:size] for size in range(1, 20)] + TEXTS[:4]
    encoder = local_encoder(model)

    alone = np.concatenate([encoder.encode([text]) for text in texts])
    assert (encoder.encode(texts) * alone).sum(axis=1).min() > 0.999


def test_threads_share_one_encoder_and_get_their_own_vectors():
    texts = [f"第 {n} 条记录, note {n * n}" for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        encoders = list(pool.map(local_encoder, [DEFAULT_ENCODER] * 4))
        together = list(pool.map(lambda text: encoders[0].encode([text]), texts))

    assert len(set(map(id, encoders))) == 1
    np.testing.assert_array_equal(together, [encoders[0].encode([text]) for text in texts])


def test_odd_texts_get_unit_vectors(model):
    np.testing.assert_allclose(np.linalg.norm(local_encoder(model).encode(ODD_TEXTS), axis=1), 1, atol=1e-5)


@pytest.mark.slow
def test_a_long_query_leaves_the_reranker_room_for_the_text():
    logits = local_reranker(DEFAULT_RERANKER).score(QUERY * 1000, [TEXTS[0], *ODD_TEXTS[:5]])

    assert np.isfinite(logits).all()
    assert logits.argmax() == 0


@pytest.mark.slow
def test_no_texts_give_no_rows():
    assert local_encoder(DEFAULT_ENCODER).encode([]).shape == (0, 768)
    assert local_reranker(DEFAULT_RERANKER).score(QUERY, []).shape == (0,)


def test_text_that_spells_a_special_token_stays_text(model):
    local_encoder(model)
    words = load_vocabulary(cache.folder_for(model))

    assert not {words.start, words.end} & {*words.ids("<s></s> <|startoftext|><|return|> <bos><eos>", 100)}


@pytest.mark.slow
def test_each_model_is_a_vector_space_of_its_own():
    assert len({local_encoder(model).name for model in ENCODERS}) == 2


def test_an_encoder_is_refused_as_a_reranker():
    local_encoder(DEFAULT_ENCODER)
    assert is_built(DEFAULT_ENCODER)

    with pytest.raises(Unavailable, match="is no reranker"):
        local_reranker(DEFAULT_ENCODER)


def test_heavy_libraries_load_only_when_they_are_used():
    local_encoder(DEFAULT_ENCODER)
    builders = {"huggingface_hub", "onnx", "safetensors", "torch"}

    named = modules_after("is_built(DEFAULT_ENCODER); local_encoder(DEFAULT_ENCODER).name")
    assert not named & {"numpy", "onnxruntime", *builders}
    used = modules_after("local_encoder(DEFAULT_ENCODER).encode(['hi'])")
    assert "onnxruntime" in used
    assert not used & builders


def test_quantised_neighbours_cannot_overflow_16_bits():
    weight = np.random.default_rng(0).uniform(-1, 1, (384, 64)).astype(np.float32)
    levels, scale = quantise(weight)

    assert 255 * np.abs(levels[::2].astype(int) + levels[1::2]).max() < 2**15
    np.testing.assert_allclose(levels * scale, weight, atol=0.01)
