import json

import numpy as np
import pytest
from mock_embedder import MockEmbedder, count_tokens

from jizhu.errors import TooSlow, Unavailable
from jizhu.models import endpoint, remote_encoder


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(endpoint, "_PAUSES", (0, 0))
    with MockEmbedder() as server:
        yield server


@pytest.fixture
def encoder(server):
    return remote_encoder(server.url, server.model, None)


def expected(server, texts):
    vectors = np.array([server.vector(text) for text in texts])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def answer(*vectors):
    return json.dumps({"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}).encode()


def test_vectors_come_back_in_order_at_unit_length_in_few_requests(server, encoder):
    texts = [f"第 {n} 条 note" for n in range(70)]
    vectors = encoder.encode(texts)

    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected(server, texts), atol=1e-6)
    assert (server.texts, server.requests) == (texts, 3)


def test_nothing_is_sent_until_there_is_text(server, encoder):
    assert server.model in encoder.name
    assert len(encoder.encode([])) == 0
    assert server.requests == 0


@pytest.mark.parametrize("ending", ["/", "/embeddings", " ", "?api-version=1"])
def test_the_url_is_taken_as_people_paste_it(server, encoder, ending):
    pasted = remote_encoder(server.url + ending, server.model, None)

    assert pasted.encode(["a"]).shape == (1, server.width)
    assert pasted.name == encoder.name


@pytest.mark.parametrize("url", ["", "localhost:11434/v1", "ftp://localhost/v1", "http://localhost:port"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(Unavailable, match="URL is not valid"):
        remote_encoder(url, "model", None)


def test_empty_text_and_lone_surrogates_are_embedded(server, encoder):
    assert encoder.encode(["", "a\ud83d"]).shape == (2, server.width)


@pytest.mark.parametrize("limit", [512, 128])
def test_only_the_text_that_is_too_long_is_cut(server, encoder, limit):
    server.token_limit = limit
    encoder.encode(["短", "记" * 5000, "note " * 80])

    first, cut, last = server.texts
    assert (first, last) == ("短", "note " * 80)
    assert limit / 2 < count_tokens(cut) <= limit


def test_an_endpoint_that_takes_small_batches_is_served(server, encoder):
    server.batch_limit = 10
    texts = [f"note {n}" for n in range(40)]

    np.testing.assert_allclose(encoder.encode(texts), expected(server, texts), atol=1e-6)


def test_a_passing_overload_is_retried(server, encoder):
    server.failures = [429, 503]

    assert encoder.encode(["a"]).shape == (1, server.width)


@pytest.mark.parametrize(
    ("status", "remedy"),
    [(400, "model's name"), (401, "API key"), (404, "URL"), (429, "quota"), (500, "server"), (503, "server")],
)
def test_a_refusal_gives_the_status_and_a_remedy(server, encoder, status, remedy):
    server.status = status

    with pytest.raises(Unavailable, match=f"HTTP {status}.*{remedy}"):
        encoder.encode(["a long note " * 200] * 64)
    assert server.requests < 20


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"<html>Sign in</html>", "no embeddings"),
        (b"\xff\xfe", "no embeddings"),
        (b'{"error": "no model is loaded"}', "no model is loaded"),
        (answer(["x"], ["y"]), "no embeddings"),
        (answer([float("nan")], [1]), "no embeddings"),
        (answer([1]), "one vector for each"),
        (answer([1], [1, 2]), "width 2"),
        (answer([], []), "empty"),
        (answer([0], [1]), "zero"),
    ],
)
def test_junk_is_never_taken_for_vectors(server, encoder, body, cause):
    server.body = body

    with pytest.raises(Unavailable, match=cause):
        encoder.encode(["a", "b"])


def test_a_change_of_width_is_refused(server, encoder):
    encoder.encode(["a"])
    server.width = 32

    with pytest.raises(Unavailable, match="width 32 after ones of width 64"):
        encoder.encode(["a"])


def test_a_local_endpoint_is_not_reached_through_a_proxy(server, encoder, monkeypatch):
    with MockEmbedder() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        encoder.encode(["a"])

    assert (server.requests, proxy.requests) == (1, 0)


def test_a_stalled_endpoint_times_out(server):
    encoder = remote_encoder(server.url, server.model, None, timeout=0.1)
    server.stalled = True

    with pytest.raises(TooSlow, match="did not answer in time"):
        encoder.encode(["a"])


def test_the_key_is_sent_but_never_shown(server):
    server.api_key = "sk-right"
    assert remote_encoder(server.url, server.model, "sk-right\n").encode(["a"]).shape == (1, server.width)

    for key in ("sk-wrong", "sk-wrong密钥"):
        with pytest.raises(Unavailable, match="API key") as failure:
            remote_encoder(server.url, server.model, key).encode(["a"])
        assert "sk-wrong" not in str(failure.value)


def test_credentials_in_the_url_are_never_shown():
    with MockEmbedder(api_key="sk-right") as server:
        url = server.url.replace("//", "//mia:hunter2@") + "?key=sesame"
        encoder = remote_encoder(url, server.model, None)
        with pytest.raises(Unavailable, match="HTTP 401") as refused:
            encoder.encode(["a"])
    with pytest.raises(Unavailable, match="cannot be reached") as stopped:
        encoder.encode(["a"])

    shown = f"{encoder.name} {refused.value} {stopped.value}"
    assert not [secret for secret in ("hunter2", "sesame", "bWlhOmh1bnRlcjI") if secret in shown]
