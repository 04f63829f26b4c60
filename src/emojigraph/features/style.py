"""How a post is written: capitals, elongation, punctuation, hashtags, length."""

import math

import numpy as np

from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Measures
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.text.terms import CAPITALISED, CAPITALS, ELONGATED, WORD, hashes_of
from emojigraph.text.tokens import Kind

# The columns: words, hashtags, numbers, mentions, links, symbols and emojis; four signs; the length; three marks.
_EMOJIS, _LENGTH, _COLUMNS = 6, 11, 15
_SIGNS = {"!": 7, "!!": 7, "?": 8, "??": 8, "\n": 9, "..": 10}
_SIGN_HASHES, _SIGN_COLUMNS, _SYMBOL = hashes_of(list(_SIGNS)), np.array([*_SIGNS.values()]), int(Kind.SYMBOL)
_MARKS = (CAPITALS, CAPITALISED, ELONGATED)


class Style(Measures):
    @staticmethod
    def measure(inputs: Inputs) -> Floats:
        terms = inputs.terms
        return measures(terms.ids, terms.offsets, terms.marks, terms.kinds, terms.hashes, terms.spelled[1])


@compiled(cost=5)
def measures(ids: Ints, offsets: Ints, marks: Ints, kinds: Ints, hashes: Ints, spans: Ints) -> Floats:
    counts = np.zeros((len(offsets) - 1, _COLUMNS), np.float32)
    for post in range(len(counts)):
        for i in range(offsets[post], offsets[post + 1]):
            term, row = ids[i], counts[post]
            row[_EMOJIS if kinds[term] < WORD else int(kinds[term]) - WORD] += 1
            row[_LENGTH] += spans[term + 1] - spans[term] - 2
            for k in range(len(_SIGN_HASHES) if kinds[term] == _SYMBOL else 0):
                row[_SIGN_COLUMNS[k]] += hashes[term] == _SIGN_HASHES[k]
            for k in range(len(_MARKS) if marks[i] else 0):
                row[_LENGTH + 1 + k] += marks[i] & _MARKS[k] > 0
        for k in range(_COLUMNS):
            counts[post, k] = math.log(1 + np.float64(counts[post, k])) if counts[post, k] else 0
    return counts
