"""What a predictor is, and the linear one, which needs numpy and scipy alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import ClassVar, Protocol

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.execution.parallel import side_by_side
from emojigraph.features.block import Block, Factors
from emojigraph.features.blocks import BLOCKS
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import product
from emojigraph.storage.state import State, restored

_NO_BIAS = np.zeros(1, np.float32)
_MANY_TERMS = 20_000
_SLOWEST = ("characters", "emoji_head")  # they start first, so that the two threads end together


class Predictor(Protocol):
    IS_HEAVY: ClassVar[bool]
    """Whether it is slow, and fills every core by itself."""

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        """(posts, classes) logits."""

    def state(self) -> State:
        """Its `kind` is its name in `loading`."""


def linear_scores(features: Iterable[Factors], weights: Iterable[Floats], bias: Floats) -> Floats:
    pairs = zip(features, weights, strict=True)
    return sum((reduce(lambda right, left: product(left, right), reversed(f), w) for f, w in pairs), bias)


@dataclass(frozen=True, eq=False)
class Linear:
    blocks: dict[str, Block]
    weights: dict[str, Floats]
    """For each block: (features, classes), exact in float16."""
    bias: Floats

    IS_HEAVY: ClassVar[bool] = False

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        def part(name: str) -> Floats:
            return linear_scores([self.blocks[name].transform(inputs, vectors)], [self.weights[name]], _NO_BIAS)

        names = sorted(self.blocks, key=lambda name: name not in _SLOWEST)
        return sum(side_by_side(part, names, worth_it=len(inputs.terms.ids) > _MANY_TERMS), self.bias)

    def state(self) -> State:
        arrays = {f"weights.{name}": weights.astype(np.float16) for name, weights in self.weights.items()}
        settings = {"kind": "linear", "blocks": list(self.blocks)}
        return State(settings, arrays | {"bias": self.bias}).with_parts(**self.blocks)

    @classmethod
    def restore(cls, state: State, vectors: Embeddings, device: str | None) -> "Linear":
        blocks = {name: BLOCKS[name].restore(state.part(name)) for name in state.settings["blocks"]}
        return cls(blocks, restored(state, "weights", dict[str, Floats]), state.arrays["bias"])
