"""Which rows are no independent evidence: the copies of a post, and the posts of an author."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from emojigraph.numeric import Floats, Ints
from emojigraph.text.copies import copy_groups
from emojigraph.text.terms import Terms

_MANY_AUTHORS = 30


@dataclass(frozen=True)
class Groups:
    """For each row, a number that its copies share, and one for its author. A row with no author is its text's own."""

    texts: Ints
    authors: Ints | None
    times: Floats | None = None
    """Where later posts are to be told from earlier ones. NaN if unknown."""

    @classmethod
    def of(cls, terms: Terms, authors: pl.Series | None) -> "Groups":
        texts = copy_groups(terms)
        if authors is None or not authors.count():
            return cls(texts, None)
        ranks = authors.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
        return cls(texts, np.unique(np.where(ranks > 0, ranks, -1 - texts), return_inverse=True)[1])

    def take(self, rows: Ints) -> "Groups":
        authors = None if self.authors is None else self.authors[rows]
        return Groups(self.texts[rows], authors, None if self.times is None else self.times[rows])

    @property
    def by_author(self) -> bool:
        """Whether there are authors to set apart. One account with a few guests counts as one author."""
        return self.authors is not None and bool(np.bincount(self.authors).max(initial=0) <= 0.95 * len(self.authors))

    @property
    def voices(self) -> Ints:
        """Who says each post: its author, unless there are so few that one's own words may be a common theme."""
        return self.units if self.units.max(initial=0) >= _MANY_AUTHORS else self.texts

    @property
    def firsts(self) -> Ints:
        """The first row of each text."""
        return np.sort(np.unique(self.texts, return_index=True)[1])

    @property
    def units(self) -> Ints:
        """What is independent of the rest, numbered from 0: authors if there are several, else texts."""
        source = self.authors if self.authors is not None and self.by_author else self.texts
        return np.unique(source, return_inverse=True)[1]
