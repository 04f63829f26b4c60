"""The graph paper's head with a transformer's text vector as `h_t`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from emojigraph.arrays import Floats
from emojigraph.features.block import Factors, Inputs
from emojigraph.features.emoji_head import head_matrix
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State


@dataclass(frozen=True, eq=False)
class BackboneHead:
    mean: Floats
    scale: Floats

    @staticmethod
    def _vectors(inputs: Inputs, vectors: Embeddings) -> Floats:
        assert inputs.encoded is not None
        return np.hstack([inputs.encoded, vectors.emoji_sums(inputs.terms).dense()])

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        values = cls._vectors(inputs, vectors)
        mean, width = values.mean(0), values.shape[1] - vectors.width
        # A few of a transformer's dimensions dwarf the others, so each is brought to one scale.
        scale = np.append(1 / (values[:, :width].std(0) + 1e-4) / width**0.5, np.ones(vectors.width)).astype(np.float32)
        centred = (values - mean) * scale
        # `h_t EᵀE` needs `h_t` in the emojis' space: regress the graph's vectors of the same posts on it.
        text, wanted = centred[:, :width], vectors.text.encode(inputs.terms) @ vectors.bridge
        bridge = np.linalg.solve(text.T @ text + np.eye(width, dtype=np.float32), text.T @ wanted)
        spread = head_matrix(text, bridge, vectors)
        return cls(mean, scale), [centred, spread]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [(self._vectors(inputs, vectors) - self.mean) * self.scale]

    def state(self) -> State:
        return State({}, {"mean": self.mean, "scale": self.scale})

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(**state.arrays)
