"""Scores with 95% intervals, from a bootstrap that resamples whole authors or texts."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from emojigraph.arrays import Flags, Floats, Ints
from emojigraph.models.splits import Groups

_RESAMPLES = 1000
_FEW_AUTHORS = 5


@dataclass(frozen=True)
class Score:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"

    @classmethod
    def of(cls, draws: Floats) -> "Score":
        """From the value on the rows as they are, followed by its value on each resample."""
        low, high = np.percentile(draws[1:], [2.5, 97.5])
        return cls(*(round(float(x), 4) for x in (draws[0], min(low, draws[0]), max(high, draws[0]))))

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def resampled_sums(values: "Floats | sparse.csr_array", units: Ints) -> Floats:
    """Column sums of per-row values: as they are, then under each resample of the units.

    The resamples depend on the units alone, so two models' sums over the same rows are paired.
    """
    count = int(units.max()) + 1
    members = sparse.csr_array((np.ones(len(units), np.float32), (units, np.arange(len(units)))))
    totals = members @ values

    def weights() -> Iterator[Floats]:
        random, block = np.random.default_rng(0), max(1, 2_000_000 // count)
        yield np.ones((1, count), np.float32)
        for start in range(0, _RESAMPLES, block):
            draws = random.integers(count, size=(min(block, _RESAMPLES - start), count))
            yield np.stack([np.bincount(draw, minlength=count) for draw in draws]).astype(np.float32)

    return np.vstack([block @ totals for block in weights()])


def tallies(truth: Ints, predicted: Ints, classes: int) -> sparse.csr_array:
    """For each row, flags in three runs of `classes` columns: right, true and predicted."""
    columns = np.stack([truth, classes + truth, 2 * classes + predicted], 1).ravel()
    values = np.stack([truth == predicted, np.ones(len(truth)), np.ones(len(truth))], 1).ravel().astype(np.float32)
    return sparse.csr_array((values, columns, 3 * np.arange(len(truth) + 1)), (len(truth), 3 * classes))


def _ratio(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    return top / np.maximum(bottom, 1e-12)


def label_scores(sums: Floats) -> dict[str, Floats]:
    """Each metric, from column sums of `tallies`."""
    right, true, predicted = np.split(sums.astype(np.float64), 3, axis=-1)
    f1 = _ratio(2 * right, true + predicted)
    return {
        "weighted_f1": _ratio((f1 * true).sum(-1), true.sum(-1)),
        "macro_f1": _ratio(f1.sum(-1), (true + predicted > 0).sum(-1)),
        "accuracy": _ratio(right.sum(-1), true.sum(-1)),
    }


@dataclass(frozen=True)
class Evaluation:
    """How well a model predicts some rows."""

    rows: int
    metrics: dict[str, Score]
    """The first is the headline."""
    classes: dict[str, dict[str, float]]
    """Each class's precision, recall, F1 and number of rows."""
    confusion: list[list[int]]
    """A row for each true class, and a column for each predicted one."""
    notes: list[str]

    def __str__(self) -> str:
        return ", ".join(f"{name} {score}" for name, score in self.metrics.items()) + f" on {self.rows:,} rows"

    def __getitem__(self, metric: str) -> float:
        return self.metrics[metric].value

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> "Evaluation":
        return replace(cls(**saved), metrics={name: Score(**score) for name, score in saved["metrics"].items()})


def metric_draws(truth: Flags, scores: Floats, groups: Groups) -> dict[str, Floats]:
    """Each metric on the rows as they are, then on each resample. `truth` may have classes that `scores` lacks."""
    units = groups.units
    # Resampling two or three authors would give an interval of no meaning.
    if groups.by_author and units.max() + 1 < _FEW_AUTHORS:
        units = Groups(groups.texts, None).units
    return label_scores(resampled_sums(tallies(truth.argmax(1), scores.argmax(1), truth.shape[1]), units))


def evaluation(truth: Flags, scores: Floats, classes: tuple[str, ...], groups: Groups, notes: list[str]) -> Evaluation:
    size = len(classes)
    confusion = np.bincount(truth.argmax(1) * size + scores.argmax(1), minlength=size * size).reshape(size, size)
    right, true, predicted = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    parts = {
        "precision": _ratio(right, predicted),
        "recall": _ratio(right, true),
        "f1": _ratio(2 * right, true + predicted),
    }
    by_class = {
        name: {key: round(float(values[i]), 4) for key, values in parts.items()} | {"rows": int(true[i])}
        for i, name in enumerate(classes)
    }
    if groups.by_author and groups.units.max() + 1 < _FEW_AUTHORS:
        notes = [*notes, "The scored rows have few authors, so the intervals do not cover differences between authors."]
    metrics = {name: Score.of(draws) for name, draws in metric_draws(truth, scores, groups).items()}
    return Evaluation(len(truth), metrics, by_class, confusion.tolist(), notes)
