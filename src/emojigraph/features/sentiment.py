"""VADER's sentiment lexicon, reaching emojis and Chinese slang through their English meanings."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from emojigraph.arrays import Floats
from emojigraph.features.block import Factors, Inputs
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State
from emojigraph.text import catalogue
from emojigraph.text.grams import Index
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import description
from emojigraph.text.normalising import normal_word
from emojigraph.text.terms import hash_of, hashes_of

_NEGATORS = ["not", "no", "never", "cannot", "cant", "dont", "didnt", "isnt", "aint", "without", "不", "没", "没有"]
_NEGATIONS = Index(np.sort(hashes_of(_NEGATORS)))
_CONTRACTION, _FROM_END = np.array(list(b"n't")), np.array([4, 3, 2])
_STRENGTH = 0.5


@lru_cache(2)
def _valences(lexicon: Lexicon) -> tuple[Index, Floats]:
    """The valence of each term that has one, from -4 to 4, and then a zero."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    words = SentimentIntensityAnalyzer().lexicon

    def of_text(text: str) -> float:
        found = [words[word] for word in re.findall("[a-z]+", text.lower()) if word in words]
        return sum(found) / (len(found) + 0.5)

    valences = words | {emoji: of_text(description(emoji, lexicon)) for emoji in catalogue.all_untoned()}
    for entry in lexicon.entries.values():
        valences[entry.text if entry.is_emoji else normal_word(entry.text)] = of_text(description(entry.text, lexicon))
    table = dict(sorted((hash_of(name), value) for name, value in valences.items() if value))
    return Index(np.array(list(table), np.uint32)), np.array([*table.values(), 0], np.float32)


@dataclass(frozen=True, eq=False)
class Sentiment:
    """The lexicon is saved with the model, so predicting needs no package."""

    index: Index
    valences: Floats

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        block = cls(*_valences(inputs.terms.lexicon))
        return block, block.transform(inputs, vectors)

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        """For words and for emojis: how positive, how negative, and the balance."""
        terms = inputs.terms
        values = self.valences.take(self.index.find(terms.hashes)).take(terms.ids)
        points, offsets = terms.spelled
        contracted = (points.take(offsets[1:, None] - _FROM_END, mode="clip") == _CONTRACTION).all(1)
        negates = (contracted | (_NEGATIONS.find(terms.hashes) < len(_NEGATIONS))).take(terms.ids)
        is_emoji, negated = terms.is_emoji.take(terms.ids), np.zeros(len(values), bool)
        for distance in (1, 2):
            negated[distance:] |= negates[:-distance] & (terms.posts[distance:] == terms.posts[:-distance])
        values[negated & ~is_emoji] *= -0.7
        slots = 4 * terms.posts + 2 * is_emoji + (values < 0)
        sums = np.bincount(slots, np.abs(values), 4 * len(terms)).reshape(-1, 4).astype(np.float32)
        return [_STRENGTH * np.hstack([np.tanh(sums / 3), np.tanh((sums[:, ::2] - sums[:, 1::2]) / 2)])]

    def state(self) -> State:
        return State({}, {"keys": self.index.keys, "valences": self.valences})

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(Index(state.arrays["keys"]), state.arrays["valences"])
