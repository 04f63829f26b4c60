"""Correlation degree: for each class, the sum over a post's terms of the share of their posts that are in the class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats
from emojigraph.numeric.sparse_rows import row_maxima
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index

_FOLDS = 5
_PRIOR_POSTS = 3


def _degrees(by_class: Floats, prior: Floats) -> Floats:
    """Each term's share in each class, less the class's share of all posts. A rare term stays near zero."""
    posts = by_class.sum(1, keepdims=True)
    return ((by_class - posts * prior) / (posts + _PRIOR_POSTS) * (posts > 1.5)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Correlation(Saved):
    index: Index
    degrees: Floats
    """A row for each key of the index, and one of zeros."""

    @staticmethod
    def pool(present: "scipy.sparse.csr_array", degrees: Floats) -> Floats:
        return (present @ degrees) / np.sqrt(np.diff(present.indptr) + 1, dtype=np.float32)[:, None]

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        """A training row's features come from the other folds, since its own label would give it away."""
        present, prior = inputs.present, targets.mean(0)
        by_class, sums = present.T @ targets, np.zeros_like(targets)
        fold_of = (inputs.terms.fingerprints() >> 32) % _FOLDS  # copies of a text share a fold
        for fold in range(_FOLDS):
            rows = np.flatnonzero(fold_of == fold)
            sums[rows] = cls.pool(present[rows], _degrees(by_class - present[rows].T @ targets[rows], prior))
        seen = np.flatnonzero(by_class.sum(1) > 1.5)
        keys, firsts = np.unique(inputs.terms.hashes[seen], return_index=True)
        degrees = np.pad(_degrees(by_class[seen[firsts]], prior), ((0, 1), (0, 0)))
        return cls(Index(keys), degrees), [sums]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [self.pool(inputs.present, self.degrees[self.index.find(inputs.terms.hashes)])]


class StrongestCue(Correlation):
    """For each class, the highest degree among a post's terms."""

    @staticmethod
    def pool(present: "scipy.sparse.csr_array", degrees: Floats) -> Floats:
        return np.fmax(row_maxima(present, degrees), 0)
