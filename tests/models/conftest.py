import json
import shutil

import pytest
from safetensors.numpy import save_file

from jizhu.models import SMALL_ENCODER
from jizhu.models.checkpoint import Checkpoint
from jizhu.models.download import HubFiles

WORDS = 600


@pytest.fixture(scope="session")
def _small_model(tmp_path_factory):
    """The small encoder cut down to one layer and a few words, so that it builds in a moment."""
    folder, published = tmp_path_factory.mktemp("small"), HubFiles(SMALL_ENCODER)
    whole = Checkpoint(SMALL_ENCODER, "encoder")
    (folder / "1_Pooling").mkdir()
    for name in ("modules.json", "1_Pooling/config.json"):
        shutil.copyfile(published.get(name), folder / name)

    config = {
        "num_hidden_layers": 1,
        "vocab_size": WORDS + 2,
        "cls_token_id": WORDS,
        "sep_token_id": WORDS + 1,
    }
    (folder / "config.json").write_text(json.dumps(whole.config | config))

    tokeniser = json.loads(published.get("tokenizer.json").read_bytes())
    pairs = tokeniser["model"]
    pairs["vocab"] = {token: rank for token, rank in pairs["vocab"].items() if rank < WORDS}
    pairs["merges"] = [merge for merge in pairs["merges"] if "".join(merge) in pairs["vocab"]]
    (folder / "tokenizer.json").write_text(json.dumps(tokeniser))

    layer = [f"layers.0.{part}" for part in ("attn.Wqkv", "attn.Wo", "mlp_norm", "mlp.Wi", "mlp.Wo")]
    names = [
        f"{name}.weight" for name in ("embeddings.tok_embeddings", "embeddings.norm", "final_norm", *layer)
    ]
    tensors = {name: whole.tensor(name) for name in names}
    tensors[names[0]] = tensors[names[0]][: WORDS + 2]
    save_file(tensors, folder / "model.safetensors")
    return folder


@pytest.fixture
def small_model(_small_model, tmp_path, monkeypatch):
    """A model's folder that the test may change, and an empty cache to build it in."""
    monkeypatch.setenv("JIZHU_CACHE_DIR", str(tmp_path / "缓存 #1?"))
    return shutil.copytree(_small_model, tmp_path / "我的 model")
