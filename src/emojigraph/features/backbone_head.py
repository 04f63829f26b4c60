"""Blocks on an encoder's vectors: the graph paper's head with them as `h_t`, and the vectors as they are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.features.emoji_head import head_matrix
from emojigraph.numeric import Floats
from emojigraph.storage.state import Saved


@dataclass(frozen=True, eq=False)
class BackboneHead(Saved):
    mean: Floats
    scale: Floats

    @staticmethod
    def _vectors(inputs: Inputs, vectors: Embeddings) -> Floats:
        assert inputs.encoded is not None
        return np.hstack([inputs.encoded, vectors.emoji_sums(inputs.terms)])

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


@dataclass(frozen=True)
class Encoded(Saved):
    """It makes a fine-tuned transformer's own head a predictor like any other."""

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        return cls(), cls().transform(inputs, vectors)

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        assert inputs.encoded is not None
        return [inputs.encoded]
