"""The encoder that ships: a small multilingual transformer that reads each emoji as its graph vector."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from emojigraph.encoders.embeddings import Embeddings, Meanings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.network import TOPIC, Network
from emojigraph.encoders.pieces import pieces_of, windows_of
from emojigraph.encoders.quantized import Quantized
from emojigraph.errors import InputError
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import unit
from emojigraph.numeric.ragged import offsets_of
from emojigraph.storage import folder
from emojigraph.storage.state import Saved, State
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import stand_ins

NAME = "encoder"
"""Of its folder in the package."""
_without_id = partial(re.compile(r"^<a?(:.+:)\d+>$").sub, r"\1")  # of a Discord emote


@dataclass(frozen=True, eq=False)
class StandardEncoder(Saved):
    network: Network
    emojis: list[str]
    """The commonest first. One that stands twice is read by its later row."""
    emoji_table: Quantized
    links: Floats
    """(width + 1, common emojis): from a post's vector to the log of how much likelier than usual each emoji is."""

    def encode(self, inputs: Inputs) -> Floats:
        parts = [inputs] if inputs.replies is None else [inputs, inputs.replies]
        return np.hstack(list(map(self._encode, parts)))

    def _encode(self, inputs: Inputs) -> Floats:
        lexicon = inputs.terms.lexicon
        posts, emojis = pieces_of(inputs, self.network.vocabulary, lambda emoji: bool(self.known_as(emoji, lexicon)))
        return self._of_tokens(posts, self.emoji_vectors(emojis, lexicon))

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
        return self.of_words(words)[:, TOPIC]

    def of_words(self, texts: list[str]) -> Floats:
        return self._of_tokens(self.network.vocabulary.encode(texts), self.emoji_table.take([]))

    def of_emojis(self, vectors: Floats) -> Floats:
        """Each graph vector as a post of one emoji."""
        return self._of_tokens([[len(self.network.table) + row] for row in range(len(vectors))], vectors)

    @cached_property
    def _emoji_rows(self) -> dict[str, int]:
        short = {_without_id(emoji): row for row, emoji in enumerate(self.emojis) if emoji.startswith("<")}
        return short | {emoji: row for row, emoji in enumerate(self.emojis)}

    def known_as(self, emoji: str, lexicon: Lexicon) -> str | None:
        """Itself, its base form, its nearest Unicode emoji, or an emote of the same name."""
        return next(filter(self._emoji_rows.__contains__, [*stand_ins(emoji, lexicon), _without_id(emoji)]), None)

    def reading(self, meanings: Meanings) -> "StandardEncoder":
        """The same encoder, with each of these emojis' vectors made from those of its mix."""
        usual = {emoji: row for row, emoji in reversed(list(enumerate(self.emojis)))}
        mixes = {emoji: {usual[e]: w for e, w in mix.items() if e in usual} for emoji, mix in meanings.items()}
        vectors = [np.array([*mix.values()]) @ self.emoji_table.take([*mix]) for mix in mixes.values()]
        return replace(self, emojis=[*self.emojis, *mixes], emoji_table=self.emoji_table.extended(vectors))

    def emoji_vectors(self, emojis: list[str], lexicon: Lexicon) -> Floats:
        """Zeros for one that it does not know."""
        rows = np.array([self._emoji_rows.get(self.known_as(emoji, lexicon) or "", -1) for emoji in emojis], int)
        return self.emoji_table.take(rows) * (rows >= 0)[:, None]

    def links_to(self, emojis: list[str], lexicon: Lexicon) -> Floats:
        """As `links`, for any emojis. An uncommon one's column follows from its graph vector."""
        common = {emoji: column for column, emoji in enumerate(self.emojis[: self.links.shape[1]])}
        by_vector = np.linalg.lstsq(self.emoji_table.floats[: len(common)], self.links.T)[0]
        guessed = self.emoji_vectors(emojis, lexicon) @ by_vector
        return np.stack([self.links[:, common[e]] if e in common else guessed[i] for i, e in enumerate(emojis)], 1)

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
