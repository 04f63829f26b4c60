"""Word and character n-grams, weighted by IDF and by how unevenly they fall among the classes."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.numeric.dense import as_saved
from emojigraph.numeric.sparse_rows import SparseRows, count_matrix
from emojigraph.storage.state import Saved
from emojigraph.text import grams
from emojigraph.text.grams import Grams, Index, place_of
from emojigraph.text.terms import Terms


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
        distinct = np.unique(keys, return_counts=True)[0]  # sorted, and far lighter than asking for the inverse too
        by_row = inputs.terms.present.tocsr().T @ targets if cls.PER_TERM else targets
        by_class = count_matrix(Index(distinct).find(keys), offsets, len(distinct)).T @ by_row
        posts = by_class.sum(1) * (distinct != 0)
        kept = np.sort(np.argsort(-posts, kind="stable")[: min(int((posts > 1.5).sum()), cls.MOST_FEATURES)])
        idf = 1 + np.log((1 + len(inputs)) / (1 + np.minimum(posts[kept], len(inputs))))
        block = cls(Index(distinct[kept]), as_saved(idf), as_saved(_boost(by_class[kept])))
        return block, block._factors(inputs, keys, offsets)

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return self._factors(inputs, *self.grams(inputs.terms))

    def _factors(self, inputs: Inputs, keys: Ints, offsets: Ints) -> Factors:
        values, columns, starts, squares = _weighed(keys, offsets, self.index.lookup, self.idf, self.boost)
        # An n-gram that two terms of a post share counts as two in its length, which lets terms be worked out alone.
        posts = inputs.terms.present if self.PER_TERM else SparseRows.identity(len(squares))
        scales = _scales(posts.columns, posts.offsets, squares, self.LENGTH, float(self.LEAST_SQUARES))
        rows = SparseRows(values, columns, starts, len(self.idf))
        return [SparseRows(scales, posts.columns, posts.offsets, posts.width), rows]


@compiled(cost=4)
def _weighed(keys: Ints, offsets: Ints, lookup: Ints, idf: Floats, boost: Floats) -> tuple[Floats, Ints, Ints, Floats]:
    """The known keys as the arrays of `SparseRows`, and each row's sum of squared IDFs."""
    values, columns, count = np.empty(len(keys), np.float32), np.empty(len(keys), np.int32), 0
    starts, squares = np.zeros(len(offsets), np.int64), np.zeros(len(offsets) - 1, np.float32)
    for row in range(len(squares)):
        for key in keys[offsets[row] : offsets[row + 1]]:
            column = place_of(key, lookup)
            if column < len(idf):
                values[count], columns[count] = idf[column] * boost[column], column
                squares[row] += idf[column] * idf[column]
                count += 1
        starts[row + 1] = count
    return values[:count], columns[:count], starts, squares


@compiled(cost=1)
def _scales(rows: Ints, offsets: Ints, squares: Floats, length: float, least: float) -> Floats:
    """For each row of each post: what brings that post to the length."""
    scales = np.empty(len(rows), np.float32)
    for post in range(len(offsets) - 1):
        total = np.float32(0)
        for row in rows[offsets[post] : offsets[post + 1]]:
            total += squares[row]
        scales[offsets[post] : offsets[post + 1]] = scale(total, length, least)
    return scales


@inlined
def scale(squares: Any, length: float, least: float) -> Any:
    return np.float32(length) / np.sqrt(max(squares, np.float32(least)))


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
        return Grams(*grams.letter_runs(*terms.spelled))


class Triples(NGrams):
    """Three terms in a row."""

    PER_TERM, LENGTH = False, 0.5

    @staticmethod
    def grams(terms: Terms) -> Grams:
        return Grams(grams.runs(terms.hashes.take(terms.ids), terms.offsets, 3), terms.offsets)
