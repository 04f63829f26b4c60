"""A fitted linear predictor. It needs numpy and scipy alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from emojigraph.arrays import Floats, product
from emojigraph.features.block import Block, Factors, Inputs
from emojigraph.features.blocks import BLOCKS
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State


def linear_scores(features: Iterable[Factors], weights: Iterable[Floats], bias: Floats) -> Floats:
    parts = (
        reduce(lambda right, left: product(left, right), reversed(f), w) for f, w in zip(features, weights, strict=True)
    )
    return sum(parts, bias)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(1, keepdims=True)


class Scorer(Protocol):
    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        """(posts, classes) logits."""

    def state(self) -> State: ...


@dataclass(frozen=True, eq=False)
class Predictor:
    blocks: dict[str, Block]
    weights: dict[str, Floats]
    """For each block: (features, classes), exact in float16."""
    bias: Floats

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        features = (block.transform(inputs, vectors) for block in self.blocks.values())
        return linear_scores(features, self.weights.values(), self.bias)

    def state(self) -> State:
        arrays = {f"weights.{name}": weights.astype(np.float16) for name, weights in self.weights.items()}
        state = State({"blocks": list(self.blocks)}, arrays | {"bias": self.bias})
        for name, block in self.blocks.items():
            state = state.with_part(name, block.state())
        return state

    @classmethod
    def restore(cls, state: State) -> "Predictor":
        blocks = {name: BLOCKS[name].restore(state.part(name)) for name in state.settings["blocks"]}
        weights = {name: state.arrays[f"weights.{name}"].astype(np.float32) for name in blocks}
        return cls(blocks, weights, state.arrays["bias"])
