"""A transformer, the feature model and a model over both, joined by a weighted vote."""

from dataclasses import dataclass, replace

import numpy as np

from emojigraph.arrays import Floats
from emojigraph.features.block import Inputs
from emojigraph.models.accurate.encoders import Encoder, restore_encoder
from emojigraph.models.predictor import Predictor
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State


@dataclass(frozen=True, eq=False)
class Vote:
    encoder: Encoder | None
    """None if the feature model won alone."""
    members: dict[str, Predictor]
    weights: dict[str, float]
    bias: Floats

    def encoded(self, inputs: Inputs, vectors: Embeddings) -> Inputs:
        """The inputs with the encoder's vectors, which several stages can then share."""
        if self.encoder and inputs.encoded is None:
            return replace(inputs, encoded=self.encoder.encode(inputs, vectors))
        return inputs

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        if not len(inputs):
            return np.zeros((0, len(self.bias)), np.float32)
        inputs = self.encoded(inputs, vectors)
        return sum(
            (self.weights[name] * member.scores(inputs, vectors) for name, member in self.members.items()), self.bias
        )

    def state(self) -> State:
        state = State({"vote": self.weights, "encoder": None}, {"bias": self.bias})
        for name, member in self.members.items():
            state = state.with_part(name, member.state())
        return state.with_part("encoder", self.encoder.state()) if self.encoder else state

    @classmethod
    def restore(cls, state: State, device: str | None) -> "Vote":
        weights = state.settings["vote"]
        encoder = restore_encoder(state.part("encoder"), device) if state.settings["encoder"] else None
        return cls(
            encoder, {name: Predictor.restore(state.part(name)) for name in weights}, weights, state.arrays["bias"]
        )
