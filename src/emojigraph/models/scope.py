"""How far a post is written like some others, by its pairs of letters. It keeps a correction to their language."""

from dataclasses import dataclass

import numpy as np

from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import as_saved
from emojigraph.numeric.ragged import owners
from emojigraph.storage.state import Saved
from emojigraph.text.grams import letter_keys, runs
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_BUCKETS = 1 << 15
_INSIDE = 0.8  # the share of their own posts that count in full
_REACH = 1.0  # nats a pair, from there to where a post does not count


def _pairs(terms: Terms) -> tuple[Ints, Ints]:
    """The bucket of each pair of letters in each word, and that word."""
    points, offsets = terms.spelled
    keys, words = runs(letter_keys(points), offsets, 2), owners(offsets)
    wanted = (keys > 0) & (terms.kinds == Kind.WORD)[words]
    return keys[wanted] % _BUCKETS, words[wanted]


def _mean_surprises(terms: Terms, surprises: Floats) -> Floats:
    """Zero for a post with no words."""
    buckets, words = _pairs(terms)
    by_word = [np.bincount(words, weights, len(terms.names)) for weights in (surprises[buckets], None)]
    sums, pairs = (terms.counts @ np.column_stack(by_word).astype(np.float32)).T
    return sums / pairs.clip(1)


@dataclass(frozen=True, eq=False)
class Scope(Saved):
    surprises: Floats
    """The negative log of each bucket's share."""
    usual: float

    @classmethod
    def of(cls, terms: Terms) -> "Scope":
        buckets, words = _pairs(terms)
        counts = np.bincount(buckets, np.bincount(terms.ids, minlength=len(terms.names))[words], _BUCKETS)
        # With one use taken away, these posts are as surprising as new ones of their kind will be.
        surprises = as_saved(-np.log(((counts - 1).clip(0) + 0.5) / (counts.sum() + 1)))
        return cls(surprises, float(np.quantile(_mean_surprises(terms, surprises), _INSIDE)))

    def shares(self, terms: Terms) -> Floats:
        """(posts, 1): from one for a post like those, to zero."""
        return (1 - (_mean_surprises(terms, self.surprises) - self.usual) / _REACH).clip(0, 1)[:, None]
