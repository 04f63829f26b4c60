"""The encoder that is no transformer: the pre-trained n-gram table."""

from dataclasses import dataclass

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.numeric import Floats
from emojigraph.storage.state import State
from emojigraph.text.normalising import terms_of


@dataclass(frozen=True, eq=False)
class BuiltInEncoder:
    vectors: Embeddings

    def encode(self, inputs: Inputs) -> Floats:
        parts = [inputs] if inputs.replies is None else [inputs, inputs.replies]
        return np.hstack([self.vectors.text.encode(part.terms) for part in parts])

    def word_vectors(self, words: list[str]) -> Floats:
        return self.vectors.text.encode(terms_of(words, self.vectors.lexicon))

    def state(self) -> State:
        return State({"kind": "built_in"})


create = BuiltInEncoder


def restore(state: State, vectors: Embeddings, device: str | None) -> BuiltInEncoder:
    return BuiltInEncoder(vectors)
