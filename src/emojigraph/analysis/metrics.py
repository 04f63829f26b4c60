"""Scores with 95% intervals, from a bootstrap that resamples whole authors or texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from emojigraph.numeric import Flags, Floats, Ints

_RESAMPLES = 1000
_Z = 1.96


@dataclass(frozen=True)
class Score:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"

    @classmethod
    def of(cls, draws: Floats, margins: tuple[float, float], lowest: int = 0) -> "Score":
        """From the value on the rows as they are, followed by its value on each resample.

        Resamples of rows that all agree show no doubt, so the interval reaches at least `margins` below and above.
        """
        (low, high), value = np.percentile(draws[1:], [2.5, 97.5]), draws[0]
        ends = max(min(low, value - margins[0]), lowest), min(max(high, value + margins[1]), 1)
        return cls(*(round(float(x), 4) for x in (value, *ends)))

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def wilson_interval(shares: Any, sizes: Any) -> tuple[Any, Any]:
    """The 95% interval of each share of that many independent trials."""
    centre = (shares * sizes + _Z**2 / 2) / (sizes + _Z**2)
    margin = _Z * np.sqrt(shares * (1 - shares) * sizes + _Z**2 / 4) / (sizes + _Z**2)
    return centre - margin, centre + margin


def membership(units: Ints) -> "scipy.sparse.csr_array":
    """Units × rows: one where the row is of the unit."""
    return scipy.sparse.csr_array((np.ones(len(units), np.float32), (units, np.arange(len(units)))))


def resampled_sums(values: "Floats | scipy.sparse.csr_array", units: Ints) -> Floats:
    """Column sums of per-row values: as they are, then under each resample of the units.

    The resamples depend on the units alone, so two models' sums over the same rows are paired.
    """
    count, totals = int(units.max()) + 1, membership(units) @ values

    def weights() -> Iterator[Floats]:
        random, block = np.random.default_rng(0), max(1, 2_000_000 // count)
        yield np.ones((1, count), np.float32)
        for start in range(0, _RESAMPLES, block):
            draws = random.integers(count, size=(min(block, _RESAMPLES - start), count))
            yield np.stack([np.bincount(draw, minlength=count) for draw in draws]).astype(np.float32)

    return np.vstack([block @ totals for block in weights()])


def tallies(truth: Ints, predicted: Ints, classes: int) -> "scipy.sparse.csr_array":
    """For each row, flags in three runs of `classes` columns: right, true and predicted."""
    columns = np.stack([truth, classes + truth, 2 * classes + predicted], 1).ravel()
    values = np.stack([truth == predicted, np.ones(len(truth)), np.ones(len(truth))], 1).ravel().astype(np.float32)
    return scipy.sparse.csr_array((values, columns, 3 * np.arange(len(truth) + 1)), (len(truth), 3 * classes))


def ratio(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    return part / np.maximum(whole, 1e-12)


def label_scores(sums: Floats) -> dict[str, Floats]:
    """Each metric, from column sums of `tallies`."""
    right, true, predicted = np.split(sums.astype(np.float64), 3, axis=-1)
    f1 = ratio(2 * right, true + predicted)
    return {
        "weighted_f1": ratio((f1 * true).sum(-1), true.sum(-1)),
        "macro_f1": ratio(f1.sum(-1), (true + predicted > 0).sum(-1)),
        "accuracy": ratio(right.sum(-1), true.sum(-1)),
    }


def shuffled_tallies(sums: Floats) -> Floats:
    """What column sums of `tallies` come to, on average, once the predictions are shuffled among the rows."""
    _, true, predicted = np.split(sums.astype(np.float64), 3, axis=-1)
    return np.concatenate([true * predicted / true.sum(-1, keepdims=True), true, predicted], axis=-1)


def top(scores: Floats, count: int) -> Ints:
    """Each row's best classes, best first."""
    return np.argsort(-scores, axis=1, kind="stable")[:, :count]


def ranking_scores(truth: Flags, ranked: Ints, k: int) -> dict[str, Floats]:
    """Each row's average precision and recall among its top `k` classes, and whether its first is right."""
    hits, wanted = np.take_along_axis(truth, ranked, 1), truth.sum(1)
    precisions = hits * hits.cumsum(1) / np.arange(1, hits.shape[1] + 1)
    return {
        f"map@{k}": precisions.sum(1) / np.minimum(wanted, k),
        f"recall@{k}": hits.sum(1) / wanted,
        "precision@1": hits[:, 0].astype(float),
    }


def class_precisions(truth: Flags, scores: Floats) -> Floats:
    """Each class's average precision when the rows are sorted by its score. A class with no scores gets zero."""
    hits = np.take_along_axis(truth[:, : scores.shape[1]], top(scores.T, len(scores)).T, 0)
    precisions = (hits * hits.cumsum(0) / np.arange(1, len(hits) + 1)[:, None]).sum(0)
    return ratio(np.pad(precisions, (0, truth.shape[1] - scores.shape[1])), truth.sum(0))
