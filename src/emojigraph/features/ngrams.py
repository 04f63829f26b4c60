"""Word and character n-grams, weighted by IDF and by how unevenly they fall among the classes."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import as_saved
from emojigraph.numeric.ragged import lengths_of, offsets_of, row_sums
from emojigraph.numeric.sparse_rows import SparseRows, count_matrix
from emojigraph.storage.state import Saved
from emojigraph.text import grams
from emojigraph.text.grams import Grams, Index
from emojigraph.text.terms import Terms

_LONGEST_TERM = 40  # characters; what is longer is no word, and its n-grams would only cost time


@dataclass(frozen=True, eq=False)
class NGrams(Saved):
    """A post's features are its n-grams' IDFs, scaled to length one, each then multiplied by its boost."""

    index: Index
    idf: Floats
    boost: Floats

    PER_TERM: ClassVar[bool]
    """Whether `grams` has a row for each distinct term, rather than for each post."""
    LENGTH: ClassVar[float]
    MOST_FEATURES: ClassVar[int] = 250_000
    LEAST_SQUARES: ClassVar[float] = 1
    """A post whose IDFs' squares sum to less is scaled as if they summed to this."""

    @staticmethod
    def grams(terms: Terms) -> Grams:
        raise NotImplementedError

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        keys, offsets = cls.grams(inputs.terms)
        distinct, columns = np.unique(keys, return_inverse=True)
        by_row = inputs.present.T @ targets if cls.PER_TERM else targets
        by_class = count_matrix(columns.astype(np.int32), offsets, len(distinct)).T @ by_row
        posts = by_class.sum(1) * (distinct != 0)
        kept = np.sort(np.argsort(-posts, kind="stable")[: min(int((posts > 1.5).sum()), cls.MOST_FEATURES)])
        idf = 1 + np.log((1 + len(inputs)) / (1 + np.minimum(posts[kept], len(inputs))))
        block = cls(Index(distinct[kept]), as_saved(idf), as_saved(_boost(by_class[kept])))
        renumbered = np.full(len(distinct), len(kept), np.int32)
        renumbered[kept] = np.arange(len(kept))
        return block, block._factors(inputs, renumbered[columns], offsets)

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        keys, offsets = self.grams(inputs.terms)
        return self._factors(inputs, self.index.find(keys), offsets)

    def _factors(self, inputs: Inputs, columns: Ints, offsets: Ints) -> Factors:
        rows = SparseRows.counting(columns, offsets, len(self.index))
        idf = self.idf.take(rows.columns)
        squares, rows.values = row_sums(idf * idf, rows.offsets), idf * self.boost.take(rows.columns)
        if not self.PER_TERM:
            rows.values *= self._scales(squares).repeat(lengths_of(rows.offsets))
            return [rows]
        # An n-gram that two terms of a post share counts as two in its length, which lets terms be worked out alone.
        present = inputs.present
        scales = self._scales(present @ squares).repeat(lengths_of(present.indptr))
        return [SparseRows(scales, present.indices, present.indptr, len(squares)), rows]

    def _scales(self, squares: Floats) -> Floats:
        return self.LENGTH / np.sqrt(np.maximum(squares, self.LEAST_SQUARES), dtype=np.float32)


def _boost(by_class: Floats) -> Floats:
    """The square root of the spread of each n-gram's naive Bayes log-odds, at a mean square of one."""
    if not by_class.size:
        return np.zeros(0, np.float32)
    by_class = by_class[:, by_class.any(0)]
    prior = by_class.sum(0) / by_class.sum()
    odds = np.log(by_class / prior + len(prior))
    spread = np.sqrt((odds - (odds @ prior)[:, None]) ** 2 @ prior) + 0.05
    return np.sqrt(spread / np.average(spread, weights=by_class.sum(1)))


class Words(NGrams):
    """Words, emojis, hashtags and punctuation."""

    PER_TERM, LENGTH = True, 0.75

    @staticmethod
    def grams(terms: Terms) -> Grams:
        return Grams(terms.hashes, np.arange(len(terms.names) + 1))


class Keywords(Words):
    """The same, but a word counts as much among thirty as among three, since it alone can name a category."""

    LENGTH, LEAST_SQUARES = 1.3, 1100


class Pairs(NGrams):
    """Two terms in a row."""

    PER_TERM, LENGTH = False, 0.75

    @staticmethod
    def grams(terms: Terms) -> Grams:
        return Grams(grams.runs(terms.hashes.take(terms.ids), terms.offsets, 2), terms.offsets)


class Characters(NGrams):
    """Runs of one to four characters within a term."""

    PER_TERM, LENGTH = True, 1.0

    @staticmethod
    def grams(terms: Terms) -> Grams:
        points, offsets = terms.spelled
        if len(long := (terms.lengths > _LONGEST_TERM).nonzero()[0]):
            tails = [np.arange(offsets[i] + 1 + _LONGEST_TERM, offsets[i + 1] - 1) for i in long.tolist()]
            points = np.delete(points, np.concatenate(tails))
            offsets = offsets_of(terms.lengths.clip(0, _LONGEST_TERM) + 2)
        return Grams(grams.all_runs(grams.letter_keys(points), offsets, 4).ravel(), 4 * offsets)


class Triples(NGrams):
    """Three terms in a row."""

    PER_TERM, LENGTH = False, 0.5

    @staticmethod
    def grams(terms: Terms) -> Grams:
        return Grams(grams.runs(terms.hashes.take(terms.ids), terms.offsets, 3), terms.offsets)
