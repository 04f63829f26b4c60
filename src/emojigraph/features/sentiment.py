"""VADER's sentiment lexicon, reaching emojis and Chinese slang through their English meanings."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.storage.state import Saved
from emojigraph.text import catalogue
from emojigraph.text.grams import Index, place_of
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import description
from emojigraph.text.negation import is_negator
from emojigraph.text.normalising import normal_word
from emojigraph.text.terms import WORD, hash_of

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
        name = entry.text if entry.is_emoji else normal_word(entry.text)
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
        arrays = terms.ids, terms.offsets, *terms.spelled, terms.kinds, terms.hashes
        return [moods(*arrays, self.index.lookup, self.valences)]


@compiled(cost=10)
def moods(
    ids: Ints, offsets: Ints, points: Ints, spans: Ints, kinds: Ints, hashes: Ints, lookup: Ints, valences: Floats
) -> Floats:
    """A word within two terms of a negator has less of the opposite valence."""
    own, negates = np.empty(len(hashes), np.float32), np.empty(len(hashes), np.bool_)
    for term in range(len(hashes)):
        own[term] = valences[place_of(hashes[term], lookup)]
        negates[term] = is_negator(hashes[term], points[spans[term] : spans[term + 1]])
    sums = np.zeros((len(offsets) - 1, 6), np.float32)
    for post in range(len(sums)):
        reach, row = 0, sums[post]
        for term in ids[offsets[post] : offsets[post + 1]]:
            is_emoji = kinds[term] < WORD
            value = own[term] * np.float32(-0.7 if reach > 0 and not is_emoji else 1)
            row[2 * int(is_emoji) + int(value < 0)] += abs(value)
            reach = 2 if negates[term] else reach - 1
        row[4], row[5] = row[0] - row[1], row[2] - row[3]
        for k in range(6):
            row[k] = _STRENGTH * math.tanh(np.float64(row[k]) / (3 if k < 4 else 2)) if row[k] else 0
    return sums
