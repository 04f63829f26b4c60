"""The encoder that ships: a small multilingual transformer that reads each emoji as its graph vector."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.network import TOPIC, Network
from emojigraph.encoders.pieces import pieces_of, windows_of
from emojigraph.encoders.quantized import Quantized
from emojigraph.errors import InputError
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import softmax, unit
from emojigraph.numeric.ragged import offsets_of
from emojigraph.storage import folder
from emojigraph.storage.state import Saved, State
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import in_words, stand_ins

NAME = "encoder"
"""Of its folder in the package."""


@dataclass(frozen=True, eq=False)
class StandardEncoder(Saved):
    network: Network
    emojis: list[str]
    """The commonest first."""
    emoji_table: Quantized
    links: Floats
    """(width + 1, common emojis): from a post's vector to the log of how much likelier than usual each emoji is."""

    def encode(self, inputs: Inputs) -> Floats:
        parts = [inputs] if inputs.replies is None else [inputs, inputs.replies]
        return np.hstack(list(map(self._encode, parts)))

    def _encode(self, inputs: Inputs) -> Floats:
        posts, emojis = pieces_of(inputs, self.network.vocabulary)
        return self._of_tokens(posts, self.emoji_vectors(emojis, inputs.terms.lexicon))

    def _of_tokens(self, posts: list[list[int]], emoji_vectors: Floats) -> Floats:
        """A post of several windows has their mean."""
        windows = [windows_of(post, len(self.network.table)) for post in posts]
        vectors = self.network.encode([window for post in windows for window in post], emoji_vectors)
        if len(vectors) > len(posts):
            counts = np.array(list(map(len, windows)))
            vectors = np.add.reduceat(vectors, offsets_of(counts)[:-1]) / counts[:, None].astype(np.float32)
        vectors[:, TOPIC] = unit(vectors[:, TOPIC])
        return vectors

    def word_vectors(self, words: list[str]) -> Floats:
        return self._of_words(words)[:, TOPIC]

    def _of_words(self, texts: list[str]) -> Floats:
        return self._of_tokens(self.network.vocabulary.encode(texts), self.emoji_table.take([]))

    @cached_property
    def _emoji_rows(self) -> dict[str, int]:
        return {emoji: row for row, emoji in enumerate(self.emojis)}

    def emoji_vectors(self, emojis: list[str], lexicon: Lexicon) -> Floats:
        """An unseen emoji falls back on its base form, and then on the emojis that people would add to its name."""
        known = self._emoji_rows
        rows = np.array([next((known[s] for s in stand_ins(e, lexicon) if s in known), -1) for e in emojis], int)
        vectors = self.emoji_table.take(rows)
        if names := [in_words(emojis[i], lexicon) for i in np.flatnonzero(rows < 0)]:
            # One by one, since the least change in a vector could tip an activation's rounding.
            vectors[rows < 0] = [self.fitting_emoji(name[None])[0] for name in self._of_words(names)]
        return vectors

    def fitting_emoji(self, posts: Floats) -> Floats:
        """For each post's vector: the mean graph vector of the emojis that go with it, at length one."""
        chances = softmax(posts @ self.links[:-1] + self.links[-1])
        return unit(chances @ self.emoji_table.floats[: chances.shape[1]])

    def state(self) -> State:
        state = super().state()
        return State(state.settings | {"kind": "standard"}, state.arrays)


@cache
def shipped_encoder() -> StandardEncoder:
    return StandardEncoder.restore(folder.load(folder.SHIPPED / NAME))


def reference() -> State:
    """What a model that ships saves in place of the encoder."""
    return State({"kind": "standard", "shipped": shipped_encoder().network.name})


def create(vectors: Embeddings) -> StandardEncoder:
    return shipped_encoder()


def restore(state: State, vectors: Embeddings, device: str | None) -> StandardEncoder:
    if "shipped" not in state.settings:
        return StandardEncoder.restore(state)
    if state.settings["shipped"] != shipped_encoder().network.name:
        raise InputError("This ready model was made on another encoder. Install emojigraph again.")
    return shipped_encoder()
