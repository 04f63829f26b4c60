"""A fine-tuned transformer's vectors as they are, which makes its own head a predictor like any other."""

from typing import Self

from emojigraph.arrays import Floats
from emojigraph.features.block import Factors, Inputs
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State


class Encoded:
    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        return cls(), cls().transform(inputs, vectors)

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        assert inputs.encoded is not None
        return [inputs.encoded]

    def state(self) -> State:
        return State({})

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls()
