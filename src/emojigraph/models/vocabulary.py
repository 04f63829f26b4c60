"""Whether a post is like those that a model was trained on, by its words."""

from dataclasses import dataclass

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.numeric import Flags, Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index, place_of
from emojigraph.text.scripts import HAN_RUN, is_han
from emojigraph.text.terms import WORD, Terms
from emojigraph.text.tokens import Kind

_MOST_WORDS = 50_000
_LEAST_SCRIPT_SHARE = 0.02
_TELLING_WORDS, _LEAST_COVERAGE = 5, 0.25  # of a post; of the training posts' coverage
_BY_CHANCE, _BY_CHANCE_IF_NONE = 0.01, 0.3


def _is_chinese(terms: Terms) -> Flags:
    return np.array([bool(HAN_RUN.match(name)) for name in terms.names], bool)


@dataclass(frozen=True, eq=False)
class Vocabulary(Saved):
    index: Index
    """The commonest words of the training posts."""
    coverage: float
    """The share of a training post's words that other posts have too, which is about what a new post shows."""
    chinese: float
    """The share of Chinese words."""

    warning = "This post is unlike those that the model was trained on, so the result is unreliable."

    @classmethod
    def of(cls, terms: Terms) -> "Vocabulary":
        uses = np.bincount(terms.ids, minlength=len(terms.names)) * (terms.kinds == Kind.WORD)
        posts, total = terms.post_counts() * (uses > 0), max(int(uses.sum()), 1)
        known = np.argsort(-posts, kind="stable")[: min(int((posts > 0).sum()), _MOST_WORDS)]
        shares = (round(float(uses[words].sum() / total), 4) for words in (known[posts[known] > 1], _is_chinese(terms)))
        return cls(Index(np.unique(terms.hashes[known])), *shares)

    def outside(self, terms: Terms, vectors: Embeddings) -> Flags:
        """The posts with far too few training words for their length, and those with no word that is known at all."""
        # The vectors carry what was learned over to other words, but hardly from one script to another.
        scripts = 1 - self.chinese >= _LEAST_SCRIPT_SHARE, self.chinese >= _LEAST_SCRIPT_SHARE
        by_term = terms.kinds, terms.hashes, *terms.spelled
        lookups = self.index.lookup, vectors.text.index.lookup
        return _outside(terms.ids, terms.offsets, *by_term, *lookups, *scripts, self.coverage)


@compiled(cost=10)
def _outside(
    ids: Ints,
    offsets: Ints,
    kinds: Ints,
    hashes: Ints,
    points: Ints,
    spans: Ints,
    trained: Ints,
    pretrained: Ints,
    takes_others: bool,
    takes_chinese: bool,
    coverage: float,
) -> Flags:
    levels = np.zeros(len(kinds), np.uint8)  # 1 for a word, 2 if the vectors know it, 3 if it was trained on
    for term in np.flatnonzero(kinds == WORD):
        in_script = takes_chinese if is_han(points[spans[term] + 1]) else takes_others
        if place_of(hashes[term], trained) < trained[-1]:
            levels[term] = 3
        else:
            levels[term] = 2 if in_script and place_of(hashes[term], pretrained) < pretrained[-1] else 1
    outside = np.zeros(len(offsets) - 1, np.bool_)
    for post in range(len(outside)):
        words = understood = known = 0
        for term in ids[offsets[post] : offsets[post + 1]]:
            words, understood, known = (
                words + int(levels[term] > 0),
                understood + int(levels[term] > 1),
                known + int(levels[term] > 2),
            )
        if not understood:
            outside[post] = _at_most(known, words, coverage) < _BY_CHANCE_IF_NONE
        elif words >= _TELLING_WORDS and known < _LEAST_COVERAGE * coverage * words:
            outside[post] = _at_most(known, words, coverage) < _BY_CHANCE
    return outside


@inlined
def _at_most(hits: int, trials: int, share: float) -> float:
    """The binomial distribution's CDF."""
    share = min(share, 1 - 1e-9)
    term = total = (1 - share) ** trials
    for k in range(hits):
        term *= (trials - k) / (k + 1) * share / (1 - share)
        total += term
    return total
