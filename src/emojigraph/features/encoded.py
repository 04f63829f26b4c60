"""Blocks on the shipped encoder's vectors: what a post is about, and how it feels."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.network import TONE, TOPIC
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats
from emojigraph.storage.state import Saved


@dataclass(frozen=True, eq=False)
class Topic(Saved):
    mean: Floats

    PART: ClassVar[slice] = TOPIC
    LENGTH: ClassVar[float] = 2.2
    """A post's usual length, beside the n-grams' one."""

    @classmethod
    def _part(cls, inputs: Inputs) -> Floats:
        """The post's, and then any reply's."""
        assert inputs.encoded is not None
        return np.hstack(
            [vectors[:, cls.PART] for vectors in np.hsplit(inputs.encoded, 1 if inputs.replies is None else 2)]
        )

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        values = cls._part(inputs)
        centred = values - values.mean(0)
        scale = cls.LENGTH / max(float(np.sqrt((centred**2).sum(1).mean())), 1e-6)
        return cls(values.mean(0)), [centred, scale * np.eye(values.shape[1], dtype=np.float32)]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [self._part(inputs) - self.mean]

    def affinities(self, emojis: tuple[str, ...], vectors: Embeddings) -> Floats:
        """(features, emojis) weights under which each emoji scores as the encoder's own links have it."""
        links = shipped_encoder().links_to(list(emojis), vectors.lexicon)[self.PART].astype(np.float32)
        return np.pad(links, ((0, len(self.mean) - len(links)), (0, 0)))


class Tone(Topic):
    PART, LENGTH = TONE, 1.4
