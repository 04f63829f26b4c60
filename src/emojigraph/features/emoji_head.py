"""The graph paper's head (equations 5 to 7): the text vector, the summed emoji vectors, and `h_t EᵀE`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from emojigraph.arrays import Floats, unit
from emojigraph.features.block import Factors, Inputs
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State

_EVEN_ROWS = 2000
_ATTENTION = 0.5  # the usual length of the third part, beside one for the others


@dataclass(frozen=True, eq=False)
class EmojiHead:
    mean: Floats
    spread: Floats
    """Takes `h_t ⊕ Σe` to `h_t ⊕ Σe ⊕ h_t EᵀE`."""

    @staticmethod
    def _vectors(inputs: Inputs, vectors: Embeddings) -> Floats:
        # At length one, since fifty emojis do not make a post fifty times as joyful.
        return np.hstack([vectors.text.encode(inputs.terms), unit(vectors.emoji_sums(inputs.terms))])

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        values = cls._vectors(inputs, vectors)
        centred, width = values - values.mean(0), vectors.text.width
        emojis = vectors.emoji_table.floats
        attention = vectors.bridge @ (emojis.T @ emojis)
        attention *= _ATTENTION / max(float(np.linalg.norm(centred[:, :width] @ attention, axis=1).mean()), 1e-6)
        spread = np.hstack([np.eye(values.shape[1]), np.pad(attention, ((0, vectors.width), (0, 0)))]).astype(
            np.float32
        )
        # The fewer the labels, the more the pre-trained vectors must carry beside the n-grams.
        spread *= min(max((_EVEN_ROWS / len(inputs)) ** 0.15, 0.6), 1.6)
        return cls(values.mean(0), spread), [centred, spread]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [self._vectors(inputs, vectors) - self.mean, self.spread]

    def state(self) -> State:
        return State({}, {"mean": self.mean, "spread": self.spread})

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(**state.arrays)
