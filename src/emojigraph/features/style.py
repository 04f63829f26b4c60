"""How a post is written: capitals, elongation, punctuation, hashtags, length."""

from itertools import repeat

import numpy as np

from emojigraph.arrays import Floats, count_matrix
from emojigraph.features.block import Inputs, Measures
from emojigraph.text.terms import CAPITALISED, CAPITALS, ELONGATED
from emojigraph.text.tokens import Kind

_KINDS = np.array([Kind.WORD, Kind.HASHTAG, Kind.NUMBER, Kind.MENTION, Kind.URL, Kind.SYMBOL])
_SIGNS = {"!": 1, "!!": 1, "?": 2, "??": 2, "\n": 3, "..": 4}
_MARKS = (np.arange(16)[:, None] & [CAPITALS, CAPITALISED, ELONGATED] > 0).astype(np.float32)


class Style(Measures):
    @staticmethod
    def measure(inputs: Inputs) -> Floats:
        terms = inputs.terms
        signs = np.frombuffer(bytes(map(_SIGNS.get, terms.names, repeat(0))), np.uint8)[:, None] == np.arange(1, 5)
        lengths = np.fromiter(map(len, terms.names), np.float32, len(terms.names))
        by_term = np.column_stack([terms.kinds[:, None] == _KINDS, terms.is_emoji, signs, lengths])
        marks = count_matrix(terms.marks.astype(np.int32), terms.offsets, len(_MARKS))
        return np.log1p(np.hstack([terms.counts @ by_term, marks @ _MARKS]))
