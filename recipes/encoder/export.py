"""Write the student as the package holds it: a table at four bits, and layers at seven in an ONNX graph."""

import hashlib
import json
from itertools import count

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from safetensors.numpy import load_file

import emojigraph as eg
from emojigraph.encoders.network import Network
from emojigraph.encoders.standard import NAME, StandardEncoder
from emojigraph.storage import folder
from emojigraph.storage.state import State
from encoder.student import HEADS

COMMON_EMOJIS = 400
_LARGEST_WEIGHT = 63  # with 127, a processor that lacks VNNI would overflow its 16-bit sums
_RUNTIME = "com.microsoft"


class Graph:
    """ONNX nodes, written as calls. An array among the inputs becomes a weight."""

    def __init__(self):
        self.nodes, self.weights, self._names = [], [], map(str, count())

    def __call__(self, operator, *inputs, domain="", **attributes):
        names = [given if isinstance(given, str) else self._weight(given) for given in inputs]
        self.nodes.append(helper.make_node(operator, names, [output := next(self._names)], domain=domain, **attributes))
        return output

    def _weight(self, array):
        self.weights.append(numpy_helper.from_array(np.asarray(array), name := next(self._names)))
        return name

    def in_int8(self, states, weight, bias, parts=1):
        """A linear layer, or several on one input. Each token has its own scale, and so has each output."""
        largest = self("Add", self("ReduceMax", self("Abs", states), [-1]), np.float32(1e-9))
        scale = np.float32(1 / 127), np.uint8(128)
        rounded, outputs = self("QuantizeLinear", self("Div", states, largest), *scale), []
        for own, own_bias in zip(np.split(weight, parts), np.split(bias, parts), strict=True):
            steps = np.abs(own).max(1) / _LARGEST_WEIGHT
            numbers = np.rint(own.T / steps).astype(np.int8)
            product = self("MatMulIntegerToFloat", rounded, numbers, scale[0], steps, scale[1], domain=_RUNTIME)
            outputs.append(self("Add", self("Mul", product, largest), own_bias))
        return outputs

    def in_float(self, states, weight, bias):
        return self("Gemm", states, self("Cast", weight.astype(np.float16), to=TensorProto.FLOAT), bias, transB=1)


def layers_of(weights):
    """`network.Network.forward`, from the embedded tokens of posts of one length."""
    graph, width = Graph(), weights["transformer.positions"].shape[1]

    def both(name):
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def add_and_norm(states, change, name):
        return graph("SkipLayerNormalization", change, states, *both(name), epsilon=1e-5, domain=_RUNTIME)

    positions = graph("Slice", weights["transformer.positions"], [0], graph("Shape", "embedded", start=1, end=2))
    states = graph("LayerNormalization", graph("Add", "embedded", positions), *both("transformer.norm"))
    for layer in range(sum(name.endswith("up.weight") for name in weights)):
        own = f"transformer.layers.{layer}"
        three = graph.in_int8(states, *both(f"{own}.attend"), parts=3)
        attended = graph("MultiHeadAttention", *three, num_heads=HEADS, domain=_RUNTIME)
        states = add_and_norm(states, *graph.in_int8(attended, *both(f"{own}.mix")), f"{own}.attention_norm")
        inner = graph("Gelu", *graph.in_int8(states, *both(f"{own}.up")), domain=_RUNTIME)
        states = add_and_norm(states, *graph.in_int8(inner, *both(f"{own}.down")), f"{own}.norm")
    mean, first = graph("ReduceMean", states, [1], keepdims=0), graph("Gather", states, np.int64(0), axis=1)
    topic = graph("LpNormalization", graph.in_float(mean, *both("topic")))
    vector = graph("Concat", topic, graph.in_float(graph("Concat", first, mean, axis=1), *both("tone")), axis=1)

    given = helper.make_tensor_value_info("embedded", TensorProto.FLOAT, ["posts", "tokens", width])
    result = helper.make_tensor_value_info(vector, TensorProto.FLOAT, ["posts", None])
    whole = helper.make_graph(graph.nodes, "encoder", [given], [result], graph.weights)
    versions = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(whole, ir_version=9, opset_imports=versions).SerializeToString()


class Student:
    """The trained weights, and the names of what they score."""

    def __init__(self, work):
        found = load_file(work / "student.safetensors")
        self.weights = {name: w.astype(np.float32) if w.dtype == np.float16 else w for name, w in found.items()}
        with safe_open(work / "posts.safetensors", "np") as file:
            self.names = json.loads(file.metadata()["names"])

    def linear(self, name):
        """(inputs + 1, outputs), with the bias last."""
        return np.vstack([self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]])

    def links_to(self, emojis, base):
        """As `linear`. An emoji that the posts lack is scored by its graph vector alone."""
        offsets = dict(zip(self.names["emojis"], self.weights["emoji_offsets"], strict=True))
        ends = base.emoji_vectors(emojis) + [offsets.get(emoji, np.zeros(base.width)) for emoji in emojis]
        return (self.linear("to_emojis") @ ends.T).astype(np.float16).astype(np.float32)


def ship(work):
    student, base = Student(work), eg.load("base")
    weights, graph = student.weights, layers_of(student.weights)
    network = Network(
        hashlib.sha256(graph + weights["transformer.table"].tobytes()).hexdigest()[:16],
        np.frombuffer((work / "vocabulary.model").read_bytes(), np.uint8),
        weights["transformer.table"],
        weights["table_steps"],
        student.linear("emoji"),
        np.frombuffer(graph, np.uint8),
    )
    links = student.links_to(base.emojis[:COMMON_EMOJIS], base)
    state = StandardEncoder(network, base.emojis, base.emoji_table, links).state()
    folder.save(folder.SHIPPED / NAME, NAME, State(state.settings | {"kind": NAME}, state.arrays), {})
