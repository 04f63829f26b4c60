"""A transformer, the feature model and a model over both, joined by a weighted vote."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.encoder import Encoder, restore_encoder
from emojigraph.encoders.inputs import Inputs
from emojigraph.models.predictor import Linear
from emojigraph.models.scope import Scope
from emojigraph.numeric import Floats
from emojigraph.storage.state import State


@dataclass(frozen=True, eq=False)
class Vote:
    encoder: Encoder | None
    """None if the feature model won alone."""
    members: dict[str, Linear]
    weights: dict[str, float]
    bias: Floats
    scopes: dict[str, Scope] = field(default_factory=dict)
    """Of the members that have a say only on some posts."""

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
        says = self.weights | {name: scope.shares(inputs.terms) for name, scope in self.scopes.items()}
        votes = (says[name] * member.scores(inputs, vectors) for name, member in self.members.items())
        return sum(votes, self.bias)

    def state(self) -> State:
        state = State({"kind": "vote", "vote": self.weights}, {"bias": self.bias})
        scopes = {f"scope_of_{name}": scope for name, scope in self.scopes.items()}
        return state.with_parts(encoder=self.encoder, **self.members, **scopes)

    @classmethod
    def restore(cls, state: State, vectors: Embeddings, device: str | None) -> "Vote":
        weights = state.settings["vote"]
        encoder = restore_encoder(state.part("encoder"), vectors, device) if state.settings["encoder"] else None
        members = {name: Linear.restore(state.part(name), vectors, device) for name in weights}
        scopes = {name: Scope.restore(part) for name in weights if (part := state.part(f"scope_of_{name}")).arrays}
        return cls(encoder, members, weights, state.arrays["bias"], scopes)
