"""Posts that a user corrected, so that those posts and their near copies get the user's label."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.network import TONE, TOPIC
from emojigraph.encoders.quantized import Quantized
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import unit
from emojigraph.storage.state import Saved

_NEAR = 0.88  # cosine


def _directions(inputs: Inputs, vectors: Embeddings) -> Floats:
    if inputs.encoded is None:
        return unit(vectors.of_terms(inputs.terms))
    return unit(np.hstack([inputs.encoded[:, TOPIC], unit(inputs.encoded[:, TONE])]))


@dataclass(frozen=True, eq=False)
class Remembered(Saved):
    """A feature for each such post: one at the post itself, and falling to zero a short way from it."""

    posts: Quantized

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        block = cls(Quantized.of(_directions(inputs, vectors)))
        return block, block.transform(inputs, vectors)

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [((_directions(inputs, vectors) @ unit(self.posts.floats).T - _NEAR) / (1 - _NEAR)).clip(0)]
