"""What a block of features is, and what it is computed from."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.numeric import Floats
from emojigraph.storage.state import Saved, State

Factors = list[Any]
"""Matrices whose product has a row per post and a column per feature.

Posts × terms times terms × features is far smaller than the product, since each distinct term is worked out once.
"""


def folded(factors: Factors, weights: Floats) -> Floats:
    """Weights for the features that a block's `fit` gave, as weights for those of its `transform`."""
    return factors[1] @ weights if len(factors) > 1 and isinstance(factors[1], np.ndarray) else weights


class Block(Protocol):
    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        """Learn from training rows, and give their features. targets: (rows, classes), rows summing to one.

        A dense second factor is the same for any posts. It is multiplied into the weights, and `transform` omits it.
        """

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors: ...

    def state(self) -> State: ...

    @classmethod
    def restore(cls, state: State) -> Self: ...


@dataclass(frozen=True, eq=False)
class Measures(Saved):
    """A block of a few numbers about each post, brought to one scale. A subclass says how they are measured."""

    mean: Floats
    scale: Floats

    STRENGTH = 0.1
    """A measure's spread, beside the n-grams' length of one."""

    @staticmethod
    def measure(inputs: Inputs) -> Floats:
        """In float32."""
        raise NotImplementedError

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        values = cls.measure(inputs)
        block = cls(values.mean(0), cls.STRENGTH / (values.std(0) + np.float32(0.1)))
        return block, [(values - block.mean) * block.scale]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [(self.measure(inputs) - self.mean) * self.scale]
