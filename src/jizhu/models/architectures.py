"""The transformer families as ONNX graphs.

All give the first token's state alone, so their last layer computes only that row.
"""

from typing import Any

import numpy as np

from jizhu.models import LARGE_ENCODER
from jizhu.models.adapter import ADAPTED_LAYERS
from jizhu.models.checkpoint import Checkpoint
from jizhu.models.graph import Graph, Linear, Value
from jizhu.models.network import MASKED, MAX_PAIR_TOKENS, MAX_TOKENS
from jizhu.models.pins import PINS
from jizhu.translation import tr


def first_token_state(graph: Graph, model: Checkpoint) -> Value:
    """(batch, hidden)"""
    body = {"modernbert": _modernbert, "xlm-roberta": _xlm_roberta, "deberta-v2": _deberta}[
        model.config["model_type"]
    ]
    return graph.op("Squeeze", body(graph, model), [1])


def unit_vector(graph: Graph, state: Value) -> Value:
    return graph.op("Div", state, graph.op("ReduceL2", state, [-1]))


def relevance_logit(graph: Graph, model: Checkpoint, state: Value) -> Value:
    pooled = graph.op("Tanh", graph.exact(state, _linear(model, "classifier.dense")))
    return graph.exact(pooled, _linear(model, "classifier.out_proj"))


def contradiction_odds(graph: Graph, model: Checkpoint, state: Value) -> Value:
    """The log-odds of "contradiction" against the other labels."""
    pooled = graph.op("Gelu", graph.exact(state, _linear(model, "pooler.dense")))
    logits = graph.exact(pooled, _linear(model, "classifier"))
    label = model.contradiction_label()
    others = graph.op(
        "Gather", logits, [n for n in range(len(model.config["id2label"])) if n != label], axis=1
    )
    return graph.op(
        "Sub", graph.op("Gather", logits, [label], axis=1), graph.op("ReduceLogSumExp", others, [1])
    )


def _modernbert(graph: Graph, model: Checkpoint) -> Value:
    config, op = model.config, graph.op
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]

    def norm(x: Value, name: str) -> Value:
        return _norm(graph, model, x, name, config["norm_eps"])

    first_adapted = layers - ADAPTED_LAYERS if model.digest == PINS[LARGE_ENCODER].digest else layers

    def project(x: Value, layer: int, part: str, parts: int = 1) -> list[Value]:
        name = f"layers.{layer}.{part}"
        linear = _linear(model, name)
        products = graph.project(x, *_split(linear, parts))
        if layer < first_adapted:
            return products
        return [
            op("Add", *pair) for pair in zip(products, graph.low_rank(x, name, linear, parts), strict=True)
        ]

    positions = np.arange(MAX_TOKENS)
    too_far = np.abs(positions[:, None] - positions) > config["local_attention"] // 2
    window = op("Slice", too_far, [0, 0], op("Shape", graph.mask, start=2))
    masks = {
        "full_attention": graph.mask,
        "sliding_attention": op("Where", window, np.float32(MASKED), graph.mask),
    }
    rotations = {kind: _rope_tables(graph, config, kind) for kind in masks}

    x = norm(graph.words, "embeddings.norm")
    for layer, kind in enumerate(_attention_kinds(config)):
        at = f"layers.{layer}"
        mask = masks[kind]
        normed = norm(x, f"{at}.attn_norm") if layer else x
        query, key, value = project(normed, layer, "attn.Wqkv", 3)
        if layer == layers - 1:
            x, query, mask = graph.first_token(x), graph.first_token(query), graph.first_token(mask, 2)
        query, key = (op("RotaryEmbedding", part, [0], *rotations[kind]) for part in (query, key))
        attended = op("MultiHeadAttention", query, key, value, None, None, mask, num_heads=heads)
        x = op("Add", x, *project(attended, layer, "attn.Wo"))

        inner, gate = project(norm(x, f"{at}.mlp_norm"), layer, "mlp.Wi", 2)
        gated = op("Mul", _activate(graph, model, inner, config["hidden_activation"]), gate)
        x = op("Add", x, *project(gated, layer, "mlp.Wo"))
    return norm(x, "final_norm")


def _attention_kinds(config: dict[str, Any]) -> list[str]:
    """transformers 5 lists them; version 4 gives the interval."""
    return config.get("layer_types") or [
        "sliding_attention" if layer % config["global_attn_every_n_layers"] else "full_attention"
        for layer in range(config["num_hidden_layers"])
    ]


def _rope_tables(graph: Graph, config: dict[str, Any], kind: str) -> tuple[Value, Value]:
    if "rope_parameters" in config:  # as transformers 5 saves it
        theta = config["rope_parameters"][kind]["rope_theta"]
    else:
        theta = config["global_rope_theta" if kind == "full_attention" else "local_rope_theta"]
    head = config["hidden_size"] // config["num_attention_heads"]
    angles = np.outer(np.arange(MAX_TOKENS), theta ** (-np.arange(0, head, 2) / head))
    return graph.constant(np.float32(np.cos(angles))), graph.constant(np.float32(np.sin(angles)))


def _xlm_roberta(graph: Graph, model: Checkpoint) -> Value:
    config, op = model.config, graph.op
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]

    def add_and_norm(x: Value, change: Value, name: str) -> Value:
        return _norm(graph, model, op("Add", x, change), f"{name}.LayerNorm", config["layer_norm_eps"])

    # Positions count from just after the padding token's id, and every token is of type 0.
    places = model.tensor("embeddings.position_embeddings.weight")[config["pad_token_id"] + 1 :]
    places = places[:MAX_TOKENS] + model.tensor("embeddings.token_type_embeddings.weight")[0]
    tokens = op("Shape", graph.words, start=1, end=2)
    x, mask = add_and_norm(graph.words, op("Slice", places, [0], tokens), "embeddings"), graph.mask
    for layer in range(layers):
        at = f"encoder.layer.{layer}"
        parts = (_linear(model, f"{at}.attention.self.{part}") for part in ("query", "key", "value"))
        query, key, value = graph.project(x, *parts)
        if layer == layers - 1:
            x, query, mask = graph.first_token(x), graph.first_token(query), graph.first_token(mask, 2)
        attended = op("MultiHeadAttention", query, key, value, None, None, mask, num_heads=heads)
        [change] = graph.project(attended, _linear(model, f"{at}.attention.output.dense"))
        x = add_and_norm(x, change, f"{at}.attention.output")

        [inner] = graph.project(x, _linear(model, f"{at}.intermediate.dense"))
        inner = _activate(graph, model, inner, config["hidden_act"])
        [change] = graph.project(inner, _linear(model, f"{at}.output.dense"))
        x = add_and_norm(x, change, f"{at}.output")
    return x


def _deberta(graph: Graph, model: Checkpoint) -> Value:
    """DeBERTa-v3 (He et al., 2021): a token also attends to its distance from the other, and that to it."""
    config, op = model.config, graph.op
    heads, layers, epsilon = (
        config["num_attention_heads"],
        config["num_hidden_layers"],
        config["layer_norm_eps"],
    )
    scale = (3 * config["hidden_size"] / heads) ** -0.5

    def add_and_norm(x: Value, change: Value, name: str) -> Value:
        return _norm(graph, model, op("Add", x, change), f"{name}.LayerNorm", epsilon)

    reach, middle = MAX_PAIR_TOKENS - 1, config["position_buckets"]
    distances = model.tensor("encoder.rel_embeddings.weight")[middle - reach : middle + reach + 1]
    distances = (distances - distances.mean(1, keepdims=True)) / np.sqrt(
        distances.var(1, keepdims=True) + epsilon
    )
    distances = distances * model.tensor("encoder.LayerNorm.weight") + model.tensor("encoder.LayerNorm.bias")
    # Where, in a flattened (tokens, distances) table, each query and key find their score.
    asking, asked = np.indices((MAX_PAIR_TOKENS, MAX_PAIR_TOKENS))
    by_query, by_key = (
        op("Slice", token * len(distances) + asking - asked + reach, [0, 0], op("Shape", graph.mask, start=2))
        for token in (asking, asked)
    )

    def distance_scores(x: Value, projection: Linear, places: Value) -> Value:
        table = (distances @ projection.weight.T + projection.bias) * np.float32(scale)
        by_head = op("Transpose", op("Reshape", x, [0, 0, heads, -1]), perm=[0, 2, 1, 3])
        scores = op("MatMul", by_head, table.reshape(len(distances), heads, -1).transpose(1, 2, 0))
        return op("Gather", op("Reshape", scores, [0, 0, -1]), places, axis=2)

    x, mask = _norm(graph, model, graph.words, "embeddings.LayerNorm", epsilon), graph.mask
    for layer in range(layers):
        at = f"encoder.layer.{layer}"
        parts = [_linear(model, f"{at}.attention.self.{part}_proj") for part in ("query", "key", "value")]
        query, key, value = graph.project(x, *parts)
        bias = op("Add", distance_scores(query, parts[1], by_query), distance_scores(key, parts[0], by_key))
        bias = op("Add", bias, mask)
        if layer == layers - 1:
            x, query, bias = graph.first_token(x), graph.first_token(query), graph.first_token(bias, 2)
        attended = op("MultiHeadAttention", query, key, value, None, None, bias, num_heads=heads, scale=scale)
        [change] = graph.project(attended, _linear(model, f"{at}.attention.output.dense"))
        x = add_and_norm(x, change, f"{at}.attention.output")

        [inner] = graph.project(x, _linear(model, f"{at}.intermediate.dense"))
        inner = _activate(graph, model, inner, config["hidden_act"])
        [change] = graph.project(inner, _linear(model, f"{at}.output.dense"))
        x = add_and_norm(x, change, f"{at}.output")
    return x


def _linear(model: Checkpoint, name: str) -> Linear:
    return Linear(model.tensor(f"{name}.weight"), model.bias(name))


def _split(layer: Linear, parts: int) -> list[Linear]:
    biases = [None] * parts if layer.bias is None else np.split(layer.bias, parts)
    return [Linear(*part) for part in zip(np.split(layer.weight, parts), biases, strict=True)]


def _norm(graph: Graph, model: Checkpoint, x: Value, name: str, epsilon: float) -> Value:
    return graph.op("LayerNormalization", x, *_linear(model, name), epsilon=epsilon)


def _activate(graph: Graph, model: Checkpoint, x: Value, activation: str) -> Value:
    if activation == "gelu":
        return graph.op("Gelu", x)
    if activation in ("silu", "swish"):
        return graph.op("QuickGelu", x, alpha=1.0)  # x * sigmoid(alpha * x)
    raise model.unsupported(tr("its activation is {activation}, not gelu or silu", activation=activation))
