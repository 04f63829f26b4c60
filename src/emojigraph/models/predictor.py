"""What a predictor is, and the linear one, which needs numpy and scipy alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Block, Factors
from emojigraph.features.blocks import BLOCKS
from emojigraph.models.fused import Fused
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import product
from emojigraph.storage.state import State, restored


class Predictor(Protocol):
    IS_HEAVY: ClassVar[bool]
    """Whether it is slow, and fills every core by itself."""

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        """(posts, classes) logits."""

    def state(self) -> State:
        """Its `kind` is its name in `loading`."""


def linear_scores(features: Iterable[Factors], weights: Iterable[Floats], bias: Floats) -> Floats:
    scores = bias
    for factors, part in zip(features, weights, strict=True):
        for factor in reversed(factors):
            part = product(factor, part)
        scores = scores + part
    return scores


@dataclass(frozen=True, eq=False)
class Linear:
    blocks: dict[str, Block]
    weights: dict[str, Floats]
    """For each block: (features, classes), exact in float16."""
    bias: Floats

    IS_HEAVY: ClassVar[bool] = False

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        fused = self._fused
        scores = fused.scores(inputs.terms, vectors) if fused.names else self.bias
        for name, block in self.blocks.items():
            if name not in fused.names:
                scores = linear_scores([block.transform(inputs, vectors)], [self.weights[name]], scores)
        return scores

    @cached_property
    def _fused(self) -> Fused:
        return Fused(self.blocks, self.weights, self.bias)

    def state(self) -> State:
        arrays = {f"weights.{name}": weights.astype(np.float16) for name, weights in self.weights.items()}
        settings = {"kind": "linear", "blocks": list(self.blocks)}
        return State(settings, arrays | {"bias": self.bias}).with_parts(**self.blocks)

    @classmethod
    def restore(cls, state: State, vectors: Embeddings, device: str | None) -> "Linear":
        blocks = {name: BLOCKS[name].restore(state.part(name)) for name in state.settings["blocks"]}
        return cls(blocks, restored(state, "weights", dict[str, Floats]), state.arrays["bias"])
