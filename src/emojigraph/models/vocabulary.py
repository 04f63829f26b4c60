"""Whether a post is like those that a model was trained on, by its words."""

from dataclasses import dataclass

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.numeric import Flags
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index
from emojigraph.text.scripts import is_han
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_MOST_WORDS = 50_000
_LEAST_SCRIPT_SHARE = 0.02
_TELLING_WORDS, _LEAST_COVERAGE = 5, 0.25  # of a post; of the training posts' coverage
_BY_CHANCE, _BY_CHANCE_IF_NONE = 0.01, 0.3


def _is_chinese(terms: Terms) -> Flags:
    points, offsets = terms.spelled
    return is_han(points[offsets[:-1] + 1])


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
        from scipy.special import bdtr

        is_word = terms.kinds == Kind.WORD.value
        trained = is_word & (self.index.find(terms.hashes) < len(self.index))
        # The vectors carry what was learned over to other words, but hardly from one script to another.
        in_script = np.where(_is_chinese(terms), self.chinese, 1 - self.chinese) >= _LEAST_SCRIPT_SHARE
        pretrained = is_word & in_script & vectors.text.knows(terms.hashes)
        flags = np.column_stack([is_word, trained, trained | pretrained]).astype(np.float32)
        words, known, understood = (terms.counts @ flags).astype(int).T
        chance = bdtr(known, words, self.coverage)
        is_foreign = (words >= _TELLING_WORDS) & (known < _LEAST_COVERAGE * self.coverage * words)
        return (is_foreign & (chance < _BY_CHANCE)) | ((understood == 0) & (chance < _BY_CHANCE_IF_NONE))
