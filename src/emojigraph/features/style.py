"""How a post is written: capitals, elongation, punctuation, hashtags, length."""

import numpy as np

from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Measures
from emojigraph.numeric import Floats
from emojigraph.numeric.sparse_rows import SparseRows
from emojigraph.text.terms import CAPITALISED, CAPITALS, ELONGATED, hashes_of
from emojigraph.text.tokens import Kind

_KINDS = np.array([Kind.WORD, Kind.HASHTAG, Kind.NUMBER, Kind.MENTION, Kind.URL, Kind.SYMBOL])
_SIGNS = {"!": 1, "!!": 1, "?": 2, "??": 2, "\n": 3, "..": 4}
_SIGN_HASHES, _SIGN_COLUMNS = hashes_of(list(_SIGNS)), np.array([*_SIGNS.values()])[:, None] == np.arange(1, 5)
_MARKS = (np.arange(16)[:, None] & [CAPITALS, CAPITALISED, ELONGATED] > 0).astype(np.float32)


class Style(Measures):
    @staticmethod
    def measure(inputs: Inputs) -> Floats:
        terms = inputs.terms
        signs = (terms.hashes == _SIGN_HASHES[:, None]).T @ _SIGN_COLUMNS
        by_term = np.column_stack(
            [(terms.kinds == _KINDS[:, None]).T, terms.is_emoji, signs, terms.lengths.astype(np.float32)]
        )
        marks = SparseRows.counting(terms.marks.astype(np.int32), terms.offsets, len(_MARKS))
        return np.log1p(np.hstack([terms.counts @ by_term, marks @ _MARKS]))
