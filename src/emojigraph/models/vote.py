"""A transformer, the feature model and a model over both, joined by a weighted vote."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.encoder import Encoder, restore_encoder
from emojigraph.encoders.inputs import Inputs
from emojigraph.models.predictor import Linear
from emojigraph.numeric import Floats
from emojigraph.storage.state import State


@dataclass(frozen=True, eq=False)
class Vote:
    encoder: Encoder | None
    """None if the feature model won alone."""
    members: dict[str, Linear]
    weights: dict[str, float]
    bias: Floats

    IS_HEAVY: ClassVar[bool] = True

    def encoded(self, inputs: Inputs) -> Inputs:
        """The inputs with the encoder's vectors, which several stages can then share."""
        return (
            replace(inputs, encoded=self.encoder.encode(inputs)) if self.encoder and inputs.encoded is None else inputs
        )

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        if not len(inputs):
            return np.zeros((0, len(self.bias)), np.float32)
        inputs = self.encoded(inputs)
        votes = (self.weights[name] * member.scores(inputs, vectors) for name, member in self.members.items())
        return sum(votes, self.bias)

    def state(self) -> State:
        state = State({"kind": "vote", "vote": self.weights}, {"bias": self.bias})
        return state.with_parts(encoder=self.encoder, **self.members)

    @classmethod
    def restore(cls, state: State, vectors: Embeddings, device: str | None) -> "Vote":
        weights = state.settings["vote"]
        encoder = restore_encoder(state.part("encoder"), vectors, device) if state.settings["encoder"] else None
        members = {name: Linear.restore(state.part(name), vectors, device) for name in weights}
        return cls(encoder, members, weights, state.arrays["bias"])
