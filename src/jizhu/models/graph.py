"""Writing an ONNX graph, with its large matrix products in 8 bits.

Activations get a scale for each token. ONNX Runtime's own dynamic quantisation has one for the whole
batch, which lets a few outsized tokens blur the rest and makes a vector depend on its neighbours.
"""

from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from jizhu.models.cache import Precision
from jizhu.models.network import Floats

_FUSED = {"MatMulIntegerToFloat", "MultiHeadAttention", "QuickGelu", "RotaryEmbedding", "Gelu"}
_FUSED_DOMAIN = "com.microsoft"
_INLINE_BYTES = 1024
_PAGE = 4096
_ROTATION_BLOCK = 32

Value = str  # the name of a tensor in the graph


class Linear(NamedTuple):
    weight: Floats  # (outputs, inputs), as torch saves it
    bias: Floats | None = None


class Graph:
    """Nodes are kept in memory. Weights go straight to the file `weights`, which the saved graph names."""

    words: Value = "words"  # (batch, tokens, hidden)
    mask: Value = "mask"  # (batch, 1, tokens, tokens), added to the attention scores

    def __init__(self, precision: Precision, weights: BinaryIO) -> None:
        self._precision = precision
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._optional: list[onnx.ValueInfoProto] = []

    def constant(self, value: Any) -> Value:
        array = np.asarray(value)
        tensor = numpy_helper.from_array(array, f"c{len(self._constants)}")
        if array.nbytes > _INLINE_BYTES:
            self._weights.write(bytes(-self._weights.tell() % _PAGE))
            place = Path(self._weights.name).name, self._weights.tell(), array.nbytes
            onnx.external_data_helper.set_external_data(tensor, *place)
            self._weights.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        # A copy, since protobuf holds on to a cleared field's memory.
        self._constants.append(onnx.TensorProto.FromString(tensor.SerializeToString()))
        return tensor.name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Value:
        """Add a node. An input is a value, a constant, or None for an optional one that is left out."""
        names = ["" if x is None else x if isinstance(x, Value) else self.constant(x) for x in inputs]
        output = f"v{len(self._nodes)}"
        domain = _FUSED_DOMAIN if kind in _FUSED else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def low_rank(self, x: Value, name: str, layer: Linear, parts: int) -> list[Value]:
        """What an adapter adds to each part of the layer's output. It is zero unless a run passes one."""
        outputs, inputs = layer.weight.shape
        for end, shape in (("down", (inputs, "rank")), ("up", ("rank", outputs))):
            zeros = np.zeros([size if isinstance(size, int) else 1 for size in shape], np.float32)
            self._constants.append(numpy_helper.from_array(zeros, f"{name}.{end}"))
            self._optional.append(_floats(f"{name}.{end}", *shape))
        inner, size = self.op("MatMul", x, f"{name}.down"), outputs // parts
        columns = (self.op("Slice", f"{name}.up", [n * size], [(n + 1) * size], [1]) for n in range(parts))
        return [self.op("MatMul", inner, up) for up in columns]

    def first_token(self, x: Value, axis: int = 1) -> Value:
        return self.op("Slice", x, [0], [1], [axis])

    def exact(self, x: Value, layer: Linear) -> Value:
        product = self.op("MatMul", x, layer.weight.T)
        return product if layer.bias is None else self.op("Add", product, layer.bias)

    def project(self, x: Value, *layers: Linear) -> list[Value]:
        """Apply each layer to `x`, at the graph's precision."""
        if self._precision == "float32":
            return [self.exact(x, layer) for layer in layers]
        x, layers = self._rotate(x, layers)
        peak = self.op("ReduceMax", self.op("Abs", x), [-1])
        zero = self.constant(np.uint8(128))
        levels = self.op("QuantizeLinear", self.op("Div", x, peak), np.float32(1 / 127), zero)
        products = []
        for layer in layers:
            weight, scale = quantise(layer.weight.T)
            product = self.op("MatMulIntegerToFloat", levels, weight, peak, scale / 127, zero)
            products.append(product if layer.bias is None else self.op("Add", product, layer.bias))
        return products

    def _rotate(self, x: Value, layers: tuple[Linear, ...]) -> tuple[Value, tuple[Linear, ...]]:
        """Spread outsized channels over their block with a Hadamard matrix, which the weights undo."""
        rotation = np.ones((1, 1), np.float32)
        while len(rotation) < _ROTATION_BLOCK:
            rotation = np.block([[rotation, rotation], [rotation, -rotation]]) / np.float32(2**0.5)
        blocks = self.op("MatMul", self.op("Reshape", x, [-1, _ROTATION_BLOCK]), rotation)
        return self.op("Reshape", blocks, self.op("Shape", x)), tuple(
            Linear((weight.reshape(-1, _ROTATION_BLOCK) @ rotation).reshape(weight.shape), bias)
            for weight, bias in layers
        )

    def save(self, path: Path, output: Value, hidden: int, width: int) -> None:
        inputs = [
            _floats(self.words, "batch", "tokens", hidden),
            _floats(self.mask, "batch", 1, "tokens", "tokens"),
            *self._optional,
        ]
        graph = helper.make_graph(
            self._nodes, "jizhu", inputs, [_floats(output, "batch", width)], self._constants
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED_DOMAIN, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)


def _floats(name: Value, *shape: str | int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """An (inputs, outputs) matrix as integers, and a scale for each output.

    x86 CPUs without VNNI add two neighbouring products in 16 bits, and saturate silently. So the scale
    keeps the sum of each such pair of weights within 8 bits, which costs less than dropping to 7.
    """
    peak = np.maximum(np.abs(weight).max(0), np.abs(weight[::2] + weight[1::2]).max(0))
    scale = np.maximum(peak, 1e-12) / 127
    return np.round(weight / scale).astype(np.int8), scale
