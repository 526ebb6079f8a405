"""Building from a folder, and recovering when a build goes wrong."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from jizhu.errors import Unavailable
from jizhu.models import build, cache, graph, is_built, local, local_encoder, local_reranker

TEXT = ["the release window 发布窗口"]


@pytest.fixture
def model(small_model):
    return str(small_model.resolve())


def as_a_new_process(model):
    del local._LocalModel._instances["encoder", cache.folder_for(model)]
    return local_encoder(model)


def start_build(model):
    command = [sys.executable, "-m", "jizhu.models.build", model, "encoder"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_folder_is_built_once_and_in_silence(small_model, model, monkeypatch, capfd):
    monkeypatch.setenv("HOME", str(small_model.parent))
    assert not is_built(model)

    encoder = local_encoder(f"~/{small_model.name}")
    assert is_built(model)
    assert local_encoder(model + "/") is encoder
    assert encoder.encode(TEXT).shape == (1, 384)
    assert capfd.readouterr() == ("", "")


def test_progress_goes_to_stderr(model, capfd):
    local_encoder(model, progress=True)

    out, err = capfd.readouterr()
    assert out == ""
    assert "Preparing" in err


def test_new_weights_are_a_new_vector_space(small_model, model):
    before = local_encoder(model)
    name = before.name
    tensors = load_file(small_model / "model.safetensors")
    tensors["final_norm.weight"] = -tensors["final_norm.weight"]
    save_file(tensors, small_model / "model.safetensors")

    assert not is_built(model)
    with pytest.raises(Unavailable, match="changed while"):
        before.encode(TEXT)
    assert as_a_new_process(model).name != name


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("int8.weights", lambda path: path.write_bytes(path.read_bytes()[:1000])),
        ("words.float16", lambda path: path.write_bytes(bytes(path.stat().st_size))),
        ("vocabulary.sqlite", lambda path: path.unlink()),
        ("manifest.json", lambda path: path.write_text("{")),
        ("manifest.json", lambda path: edit(path, probe_output=[0.0] * 384)),
    ],
    ids=["cut short", "zeroed", "missing", "torn manifest", "computes differently here"],
)
def test_a_damaged_build_is_rebuilt(model, name, damage):
    build.build(model, "encoder")
    first = local_encoder(model)
    vector, manifest = first.encode(TEXT), cache.find(model)
    time.sleep(0.02)  # past the file system's clock tick
    damage(manifest.folder / name)

    second = as_a_new_process(model)
    np.testing.assert_array_equal(second.encode(TEXT), vector)
    assert second.name == first.name
    assert cache.find(model) == manifest


def test_a_build_that_was_only_touched_is_kept(model):
    build.build(model, "encoder")
    time.sleep(0.02)
    (cache.folder_for(model) / "int8.weights").touch()

    assert is_built(model)


def test_a_killed_build_is_not_used_and_blocks_nobody(model):
    with start_build(model) as child:
        while not cache.folder_for(model).exists() and child.poll() is None:
            time.sleep(0.001)
        child.kill()

    assert not is_built(model)
    assert local_encoder(model).encode(TEXT).shape == (1, 384)


def test_processes_that_start_together_build_once(model):
    children = [start_build(model) for _ in range(3)]
    logs = [child.communicate()[1] for child in children]

    assert [child.returncode for child in children] == [0, 0, 0]
    assert sum("Preparing" in log for log in logs) == 1
    assert is_built(model)


def test_float32_is_used_where_8_bits_give_noise(model, monkeypatch):
    quantise = graph.quantise
    monkeypatch.setattr(graph, "quantise", lambda weight: quantise(weight[::-1]))
    build.build(model, "encoder")

    assert cache.find(model).precision == "float32"
    assert not list(cache.folder_for(model).glob("int8*"))
    assert local_encoder(model).encode(TEXT).shape == (1, 384)


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("config.json", {"model_type": "bert"}, "architecture is bert"),
        ("config.json", {"hidden_activation": "relu"}, "activation is relu"),
        ("config.json", {"architectures": ["ModernBertForSequenceClassification"]}, "cross-encoder"),
        (
            "1_Pooling/config.json",
            {"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True},
            "pooling is mean_tokens",
        ),
        ("tokenizer.json", {"normalizer": {"type": "NFC"}}, "tokeniser"),
    ],
)
def test_an_unsupported_model_is_refused_with_the_cause(small_model, model, name, changes, cause):
    edit(small_model / name, **changes)

    with pytest.raises(Unavailable, match=f"{cause}.*OpenAI-compatible"):
        build.build(model, "encoder")
    assert not cache.folder_for(model).exists()


def test_an_encoder_is_not_built_as_a_reranker(model):
    with pytest.raises(Unavailable, match="not an XLM-RoBERTa cross-encoder"):
        local_reranker(model)


def test_a_missing_folder_is_named(model):
    with pytest.raises(Unavailable, match=r"Cannot find .*nowhere/config\.json"):
        local_encoder(model + "/nowhere")


def test_weights_left_as_a_git_lfs_pointer_are_reported(small_model, model):
    (small_model / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1\n")

    with pytest.raises(Unavailable, match="damaged: copy them into the folder again"):
        local_encoder(model)


def test_a_cache_that_cannot_be_written_is_reported(small_model, model, monkeypatch):
    monkeypatch.setenv("JIZHU_CACHE_DIR", str(small_model / "config.json"))

    with pytest.raises(Unavailable, match="set JIZHU_CACHE_DIR"):
        local_encoder(model)
