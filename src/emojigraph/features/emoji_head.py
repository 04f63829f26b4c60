"""The graph paper's head (equations 5 to 7): the text vector, the summed emoji vectors, and `h_t EᵀE`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats
from emojigraph.storage.state import Saved

_EVEN_ROWS = 2000
_AFFINITY = 5.0  # logits for a cosine of one
_ATTENTION = 0.5  # the usual length of the third part, beside one for the others


def head_matrix(text: Floats, bridge: Floats, vectors: Embeddings) -> Floats:
    """The matrix that takes `h_t ⊕ Σe` to `h_t ⊕ Σe ⊕ h_t EᵀE`, given some `h_t` and its way into the emojis' space."""
    emojis = vectors.emoji_table.floats
    attention = bridge @ (emojis.T @ emojis)
    attention *= _ATTENTION / max(float(np.linalg.norm(text @ attention, axis=1).mean()), 1e-6)
    kept = np.eye(text.shape[1] + vectors.width)
    return np.hstack([kept, np.pad(attention, ((0, vectors.width), (0, 0)))]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class EmojiHead(Saved):
    mean: Floats

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        centred = vectors.of_terms(inputs.terms)
        centred -= (mean := centred.mean(0))
        spread = head_matrix(centred[:, : vectors.text.width], vectors.bridge, vectors)
        # The fewer the labels, the more the pre-trained vectors must carry beside the n-grams.
        spread *= min(max((_EVEN_ROWS / len(inputs)) ** 0.15, 0.6), 1.6)
        return cls(mean), [centred, spread]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        values = vectors.of_terms(inputs.terms)
        values -= self.mean
        return [values]

    def affinities(self, emojis: tuple[str, ...], vectors: Embeddings) -> Floats:
        """(features, emojis) weights under which each emoji scores by its cosine with the post's text."""
        cosines = _AFFINITY * vectors.bridge @ vectors.emoji_vectors(list(emojis)).T
        return np.pad(cosines, ((0, len(self.mean) - len(cosines)), (0, 0)))
