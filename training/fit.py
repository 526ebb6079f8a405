"""Fitting an adapter with torch. The layers below it are frozen, so their states are computed once."""

import json
import math
import random
import time
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from examples import Example
from jizhu.models import LARGE_ENCODER, cache
from jizhu.models.adapter import ADAPTED_LAYERS, Adapter, tokens
from jizhu.models.pins import PINNED_FILES, PINS, digest_of
from jizhu.models.vocabulary import load_vocabulary

RANK = 8
BATCH = 16
LEARNING_RATE = 1.5e-3
SMOOTHING = 0.03


class Encoder:
    """ModernBERT on a batch laid end to end, unpadded. The local attention reaches across a whole window."""

    def __init__(self) -> None:
        files = {name: Path(hf_hub_download(LARGE_ENCODER, name)) for name in PINNED_FILES}
        if digest_of(files.values()) != PINS[LARGE_ENCODER].digest:
            raise SystemExit(f"The hub's {LARGE_ENCODER} is not the pinned one.")
        self.config = json.loads(files["config.json"].read_text())
        self.weights = {name: w.float() for name, w in load_file(files["model.safetensors"]).items()}
        self.depth = self.config["num_hidden_layers"]
        self.first_adapted = self.depth - ADAPTED_LAYERS
        self.matrices: dict[str, Tensor] = {}
        for layer in range(self.first_adapted, self.depth):
            for part in ("attn.Wqkv", "attn.Wo", "mlp.Wi", "mlp.Wo"):
                outputs, inputs = self.weights[f"layers.{layer}.{part}.weight"].shape
                down = torch.empty(inputs, RANK).uniform_(-1, 1) / inputs**0.5
                self.matrices[f"layers.{layer}.{part}.down"] = down.requires_grad_()
                self.matrices[f"layers.{layer}.{part}.up"] = torch.zeros(RANK, outputs, requires_grad=True)

    @torch.no_grad()
    def frozen_states(self, batch: list[list[int]]) -> tuple[Tensor, ...]:
        lengths = [len(ids) for ids in batch]
        words = self.weights["embeddings.tok_embeddings.weight"][[token for ids in batch for token in ids]]
        return self._layers(self._norm(words, "embeddings.norm"), lengths, 0, self.first_adapted).split(
            lengths
        )

    def vectors(self, states: list[Tensor]) -> Tensor:
        x = self._layers(torch.cat(states), [len(s) for s in states], self.first_adapted, self.depth)
        return functional.normalize(self._norm(x, "final_norm"))

    def _layers(self, x: Tensor, lengths: list[int], start: int, stop: int) -> Tensor:
        places = torch.cat([torch.arange(length) for length in lengths])
        owners = (places == 0).cumsum(0)
        mask, heads = owners[:, None] == owners, self.config["num_attention_heads"]
        for layer in range(start, stop):
            at = f"layers.{layer}"
            parts = self._project(self._norm(x, f"{at}.attn_norm") if layer else x, f"{at}.attn.Wqkv")
            query, key, value = parts.view(len(x), 3, heads, -1).permute(1, 2, 0, 3)
            query, key = self._rotate(query, places, layer), self._rotate(key, places, layer)
            if layer == self.depth - 1:
                x, query, mask = x[places == 0], query[:, places == 0], mask[places == 0]
            attended = functional.scaled_dot_product_attention(query[None], key[None], value[None], mask)[0]
            x = x + self._project(attended.transpose(0, 1).flatten(1), f"{at}.attn.Wo")
            inner, gate = self._project(self._norm(x, f"{at}.mlp_norm"), f"{at}.mlp.Wi").chunk(2, -1)
            x = x + self._project(functional.gelu(inner) * gate, f"{at}.mlp.Wo")
        return x

    def _rotate(self, x: Tensor, places: Tensor, layer: int) -> Tensor:
        reach = "local" if layer % self.config["global_attn_every_n_layers"] else "global"
        size = x.shape[-1]
        angles = places[:, None] * self.config[f"{reach}_rope_theta"] ** (-torch.arange(0, size, 2) / size)
        (a, b), cos, sin = x.chunk(2, -1), angles.cos(), angles.sin()
        return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)

    def _project(self, x: Tensor, name: str) -> Tensor:
        product = functional.linear(x, self.weights[f"{name}.weight"])
        if f"{name}.up" in self.matrices:
            return torch.addmm(product, x @ self.matrices[f"{name}.down"], self.matrices[f"{name}.up"])
        return product

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(
            x, x.shape[-1:], self.weights[f"{name}.weight"], eps=self.config["norm_eps"]
        )


def fit(examples: list[Example], labels: list[str], path: Path, epochs: int, seed: int) -> None:
    """Train, and save the adapter after each epoch."""
    torch.manual_seed(seed)
    chance, encoder = random.Random(seed), Encoder()
    vocabulary = load_vocabulary(cache.folder_for(LARGE_ENCODER))
    ids = [tokens(vocabulary, example.text) for example in examples]
    print(f"{len(ids)} examples, {sum(map(len, ids))} tokens", flush=True)
    states = [s for at in range(0, len(ids), BATCH) for s in encoder.frozen_states(ids[at : at + BATCH])]
    wrong = torch.tensor([[label not in example.labels for label in labels] for example in examples])

    # The encoder's vectors lie in a narrow cone. The head learns far faster from their centre.
    with torch.no_grad():
        sample = torch.cat([encoder.vectors(chance.sample(states, BATCH)) for _ in range(8)])
    centre, scale = sample.mean(0), 0.3 / sample.std(0).mean()
    head = torch.zeros(len(centre), len(labels), requires_grad=True)
    bias = torch.zeros(len(labels), requires_grad=True)
    trained = [head, bias, *encoder.matrices.values()]
    optimiser = torch.optim.AdamW(trained, LEARNING_RATE, fused=True)
    steps = epochs * math.ceil(len(examples) / BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / 30, 1 - n / steps))
    for epoch in range(epochs):
        order, losses = torch.randperm(len(examples)), []
        for batch in order.split(BATCH):
            logits = (encoder.vectors([states[n] for n in batch]) - centre) * scale @ head + bias
            chances = logits.log_softmax(-1)
            loss = -chances.masked_fill(wrong[batch], -math.inf).logsumexp(-1).mean()
            optimiser.zero_grad()
            (loss - SMOOTHING * chances.mean()).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
            if len(losses) % 25 == 0:
                recent, minutes = sum(losses[-25:]) / 25, time.process_time() / 60
                print(
                    f"epoch {epoch + 1}, step {len(losses)}, loss {recent:.3f}, {minutes:.1f} min",
                    flush=True,
                )
        with torch.no_grad():
            plain = (head * scale).numpy(), (bias - centre * scale @ head).numpy()
        matrices = {key: matrix.detach().numpy() for key, matrix in encoder.matrices.items()}
        Adapter(PINS[LARGE_ENCODER].digest, labels, *plain, matrices).save(path)
