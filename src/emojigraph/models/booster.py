"""The GIF paper's second stage: LightGBM over the first stage's scores and vectors, distances and statistics."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.execution import boosting
from emojigraph.features.correlation import Correlation
from emojigraph.features.distances import Distances
from emojigraph.features.style import Style
from emojigraph.models.vote import Vote
from emojigraph.numeric import Floats
from emojigraph.storage.state import State, pack_strings, unpack_strings

_PAIRS = 200_000  # of a post and a category, worked out at once


@dataclass(frozen=True, eq=False)
class Booster:
    first: Vote
    distances: Distances
    keywords: Correlation
    axes: Floats
    """The main axes of the first stage's vectors, since trees make little of hundreds of dense numbers."""
    shares: Floats
    trees: str = ""
    inverse_temperature: float = 1.0

    IS_HEAVY: ClassVar[bool] = True

    def features(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        """(posts, classes, features), with the first stage's score first."""
        from scipy.special import log_softmax

        inputs = self.first.encoded(inputs)
        assert self.first.encoder and inputs.encoded is not None
        scores = log_softmax(self.first.scores(inputs, vectors), 1)
        by_pair = [scores, scores - scores.max(1, keepdims=True), (-scores).argsort(1).argsort(1)]
        by_pair += [log_softmax(member.scores(inputs, vectors), 1) for member in self.first.members.values()]
        by_pair += [self.keywords.transform(inputs, vectors)[0], self.shares, np.arange(len(self.shares))]
        by_post = np.hstack([inputs.encoded @ self.axes, Style.measure(inputs)])
        parts = [
            np.stack(np.broadcast_arrays(*by_pair), 2),
            self.distances.measure(inputs, vectors, self.first.encoder),
            by_post[:, None].repeat(len(self.shares), 1),
        ]
        return np.concatenate(parts, 2, dtype=np.float32)

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        if not len(inputs):
            return np.zeros((0, len(self.shares)), np.float32)
        inputs = self.first.encoded(inputs)
        parts = np.array_split(np.arange(len(inputs)), len(inputs) * len(self.shares) // _PAIRS + 1)
        scores = [boosting.boosted(self.trees, self.features(inputs.take(rows), vectors))[0] for rows in parts]
        return self.inverse_temperature * np.vstack(scores)

    def state(self) -> State:
        arrays = {"trees": pack_strings([self.trees]), "axes": self.axes, "shares": self.shares}
        state = State({"kind": "booster", "inverse_temperature": self.inverse_temperature}, arrays)
        return state.with_parts(first=self.first, distances=self.distances, keywords=self.keywords)

    @classmethod
    def restore(cls, state: State, vectors: Embeddings, device: str | None) -> "Booster":
        boosting.check()
        return cls(
            Vote.restore(state.part("first"), vectors, device),
            Distances.restore(state.part("distances")),
            Correlation.restore(state.part("keywords")),
            state.arrays["axes"],
            state.arrays["shares"],
            unpack_strings(state.arrays["trees"])[0],
            state.settings["inverse_temperature"],
        )
