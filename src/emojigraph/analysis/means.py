"""Means over some of the posts, with intervals that allow for copies of a post and for an author's many posts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from emojigraph.analysis.groups import Groups
from emojigraph.numeric import Flags, Floats, Ints

_Z, _ALPHA = 1.96, 0.05
_LEAST_AUTHORS = 5  # the posts of fewer speak for those people alone
_LEAST_SIDE, _LEAST_SIDE_SHARE = 10, 0.04  # of the posts, on each side of a change


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    """The standard error."""
    limits: tuple[float, float]

    @property
    def low(self) -> float:
        return max(self.value - _Z * self.error, self.limits[0])

    @property
    def high(self) -> float:
        return min(self.value + _Z * self.error, self.limits[1])

    def is_clear(self, comparisons: int = 1) -> bool:
        """Whether it measurably differs from zero, with Bonferroni's allowance for how many were looked at."""
        return bool(2 * ndtr(-abs(self.value) / self.error) * comparisons < _ALPHA)


class Change(NamedTuple):
    period: int
    """The first of the later ones."""
    before: float
    after: float


@dataclass(frozen=True)
class Measure:
    """A number for each post, from `lowest` to one."""

    values: Floats
    groups: Groups
    lowest: int = 0

    def mean(self, rows: Flags) -> Estimate:
        mean, variance, pulls = self._side(rows)
        return Estimate(mean, max(variance, float(pulls @ pulls)) ** 0.5, (self.lowest, 1))

    def gap(self, rows: Flags, others: Flags) -> Estimate:
        """The rows' mean less the others'. An author with posts on both sides is compared with themselves."""
        (mean, variance, pulls), (other_mean, other_variance, other_pulls) = self._side(rows), self._side(others)
        error = max(variance + other_variance, ((pulls - other_pulls) ** 2).sum()) ** 0.5
        return Estimate(mean - other_mean, error, (self.lowest - 1, 1 - self.lowest))

    def change(self, periods: Ints, comparisons: int = 1) -> Change | None:
        """The period at which the mean shifts most, by the CUSUM statistic, if that is more than chance. -1 is none."""
        dated = periods >= 0
        sizes, sums = (np.bincount(periods[dated], weights).cumsum() for weights in (None, self.values[dated]))
        least = max(_LEAST_SIDE, _LEAST_SIDE_SHARE * dated.sum())
        # A change is dated by the first period that shows it, and not by a gap before that.
        ends = np.flatnonzero((sizes[:-1] >= least) & (dated.sum() - sizes[:-1] >= least) & (np.diff(sizes) > 0))
        if not len(ends):
            return None
        excess = sums[ends] - sums[-1] * sizes[ends] / sizes[-1]
        first = int(ends[(excess**2 / (sizes[ends] * (sizes[-1] - sizes[ends]))).argmax()]) + 1
        before, after = dated & (periods < first), periods >= first
        if not self.gap(after, before).is_clear(comparisons * len(ends)):
            return None
        return Change(first, float(self.values[before].mean()), float(self.values[after].mean()))

    def _side(self, rows: Flags) -> tuple[float, float, Floats]:
        """The mean; its variance, by Kish's effective size; and how far each author pulls it, for the jackknife."""
        values, authors = self.values[rows], self.groups.authors
        mean, size = float(values.mean()), len(values) ** 2 / (np.bincount(self.groups.texts[rows]) ** 2).sum()
        # One made-up post at each extreme keeps a few posts that agree from looking certain.
        first, second = ((size * (values**k).mean() + self.lowest**k + 1) / (size + 2) for k in (1, 2))
        variance = float((second - first**2) / size)
        if authors is None or len(np.unique(authors[rows])) < _LEAST_AUTHORS:
            return mean, variance, np.zeros(1)
        excess, posts = (np.bincount(authors[rows], weights, authors.max() + 1) for weights in (values - mean, None))
        return mean, variance, excess / (len(values) - posts)
