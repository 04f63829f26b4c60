"""Correlation degree: for each class, the sum over a post's terms of the share of their posts that are in the class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.numeric.sparse_rows import SparseRows, product, row_maxima
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index, rows_of

_FOLDS = 5
_PRIOR_POSTS = 3


def _degrees(by_class: Floats, prior: Floats) -> Floats:
    """Each term's share in each class, less the class's share of all posts. A rare term stays near zero."""
    posts = by_class.sum(1, keepdims=True)
    return ((by_class - posts * prior) / (posts + _PRIOR_POSTS) * (posts > 1.5)).astype(np.float32)


@compiled(cost=5)
def pooled(present: Ints, offsets: Ints, ones: Floats, degrees: Floats) -> Floats:
    sums = product(present, offsets, ones, degrees)
    for post in range(len(sums)):
        for k in range(sums.shape[1]):
            sums[post, k] /= np.sqrt(np.float32(offsets[post + 1] - offsets[post] + 1))
    return sums


@dataclass(frozen=True, eq=False)
class Correlation(Saved):
    index: Index
    degrees: Floats
    """A row for each key of the index, and one of zeros."""

    @staticmethod
    def pool(present: SparseRows, degrees: Floats) -> Floats:
        return pooled(present.columns, present.offsets, present.values, degrees)

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        """A training row's features come from the other folds, since its own label would give it away."""
        prior = targets.mean(0)
        by_class, sums = inputs.terms.present.tocsr().T @ targets, np.zeros_like(targets)
        fold_of = (inputs.terms.fingerprints() >> 32) % _FOLDS  # copies of a text share a fold
        for fold in range(_FOLDS):
            rows = np.flatnonzero(fold_of == fold)
            present = inputs.terms.take(rows).present
            sums[rows] = cls.pool(present, _degrees(by_class - present.tocsr().T @ targets[rows], prior))
        seen = np.flatnonzero(by_class.sum(1) > 1.5)
        keys, firsts = np.unique(inputs.terms.hashes[seen], return_index=True)
        degrees = np.pad(_degrees(by_class[seen[firsts]], prior), ((0, 1), (0, 0)))
        return cls(Index(keys), degrees), [sums]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [self.pool(inputs.terms.present, rows_of(inputs.terms.hashes, self.index.lookup, self.degrees))]


class StrongestCue(Correlation):
    """For each class, the highest degree among a post's terms."""

    @staticmethod
    def pool(present: SparseRows, degrees: Floats) -> Floats:
        return np.fmax(row_maxima(present.tocsr(), degrees), 0)
