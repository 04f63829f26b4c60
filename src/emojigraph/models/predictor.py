"""A fitted linear predictor. It needs numpy and scipy alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from emojigraph.arrays import Floats, product
from emojigraph.features.block import Block, Factors, Inputs
from emojigraph.features.blocks import BLOCKS
from emojigraph.parallel import side_by_side
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State

_NO_BIAS = np.zeros(1, np.float32)
_MANY_TERMS = 20_000
_SLOWEST = ("characters", "emoji_head")  # they start first, so that the two threads end together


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
        def part(name: str) -> Floats:
            return linear_scores([self.blocks[name].transform(inputs, vectors)], [self.weights[name]], _NO_BIAS)

        names = sorted(self.blocks, key=lambda name: name not in _SLOWEST)
        return sum(side_by_side(part, names, worth_it=len(inputs.terms.ids) > _MANY_TERMS), self.bias)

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
