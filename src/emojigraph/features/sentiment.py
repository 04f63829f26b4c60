"""VADER's sentiment lexicon, reaching emojis and Chinese slang through their English meanings."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats
from emojigraph.storage.state import Saved
from emojigraph.text import catalogue
from emojigraph.text.grams import Index
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import description
from emojigraph.text.negation import is_negated
from emojigraph.text.normalising import normal_words
from emojigraph.text.terms import hash_of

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
        name = entry.text if entry.is_emoji else normal_words([entry.text])[0]
        valences[name] = of_text(description(entry.text, lexicon))
    table = dict(sorted((hash_of(name), value) for name, value in valences.items() if value))
    return Index(np.array(list(table), np.uint32)), np.array([*table.values(), 0], np.float32)


@dataclass(frozen=True, eq=False)
class Sentiment(Saved):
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
        is_emoji = terms.is_emoji.take(terms.ids)
        values[is_negated(terms) & ~is_emoji] *= -0.7
        slots = 4 * terms.posts + 2 * is_emoji + (values < 0)
        sums = np.bincount(slots, np.abs(values), 4 * len(terms)).reshape(-1, 4).astype(np.float32)
        return [_STRENGTH * np.hstack([np.tanh(sums / 3), np.tanh((sums[:, ::2] - sums[:, 1::2]) / 2)])]
