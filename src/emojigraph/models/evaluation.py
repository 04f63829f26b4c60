"""How well some scores predict the truth: for one label a row, or for a ranking of several."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from emojigraph.arrays import Flags, Floats
from emojigraph.models.metrics import (
    Score,
    class_precisions,
    label_scores,
    ranking_scores,
    ratio,
    resampled_sums,
    tallies,
    top,
)
from emojigraph.models.predictor import softmax
from emojigraph.models.splits import Groups

TOP = 6
"""How many categories a ranking shows, and is scored on."""

_FEW_AUTHORS = 5


@dataclass(frozen=True)
class Evaluation:
    rows: int
    metrics: dict[str, Score]
    """The first is the headline."""
    classes: dict[str, dict[str, float]]
    """Each class's precision, recall, F1 and number of rows. In a ranking, the top categories count as predicted,
    and `average_precision` tells how well the category's score sorts the posts."""
    confusion: list[list[int]] | None
    """A row for each true class, and a column for each predicted one. A ranking has none."""
    by_frequency: dict[str, Score]
    """The same metrics if every post got the classes in order of their frequency in training."""
    notes: list[str]

    def __str__(self) -> str:
        return ", ".join(f"{name} {score}" for name, score in self.metrics.items()) + f" on {self.rows:,} rows"

    def __getitem__(self, metric: str) -> float:
        return self.metrics[metric].value

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> "Evaluation":
        scores: dict[str, Any] = {
            part: {name: Score(**score) for name, score in saved[part].items()} for part in ("metrics", "by_frequency")
        }
        return cls(**saved | scores)


@dataclass(frozen=True, eq=False)
class Answers:
    """The truth about some rows, against which any scores can be measured."""

    truth: Flags
    """(rows, classes). It may have classes at the end that a model lacks."""
    classes: tuple[str, ...]
    groups: Groups
    ranked: bool
    top: int = TOP

    @property
    def _few_authors(self) -> bool:
        return self.groups.by_author and self.groups.units.max() + 1 < _FEW_AUTHORS

    def draws(self, scores: Floats) -> dict[str, Floats]:
        """Each metric on the rows as they are, then on each resample."""
        # Resampling two or three authors would give an interval of no meaning.
        units = (Groups(self.groups.texts, None) if self._few_authors else self.groups).units
        if not self.ranked:
            return label_scores(
                resampled_sums(tallies(self.truth.argmax(1), scores.argmax(1), len(self.classes)), units)
            )
        by_row = ranking_scores(self.truth, scores, self.top)
        sums = resampled_sums(np.column_stack([*by_row.values(), np.ones(len(scores))]), units)
        return dict(zip(by_row, (sums[:, :-1] / sums[:, -1:]).T, strict=True))

    def _picked(self, scores: Floats) -> Floats:
        picked = np.zeros(self.truth.shape, np.float32)
        np.put_along_axis(picked, top(scores, self.top if self.ranked else 1), 1, 1)
        return picked

    def by_class(self, scores: Floats) -> dict[str, Floats]:
        picked = self._picked(scores)
        right, true, said = (picked * self.truth).sum(0), self.truth.sum(0), picked.sum(0)
        return {"precision": ratio(right, said), "recall": ratio(right, true), "f1": ratio(2 * right, true + said)}

    def evaluate(self, scores: Floats, shares: Sequence[float], notes: list[str]) -> Evaluation:
        """`shares` are the classes' frequencies in training."""
        parts, true = self.by_class(scores), self.truth.sum(0)
        if self.ranked:
            parts["average_precision"] = class_precisions(self.truth, softmax(scores))
        by_class = {
            name: {key: round(float(values[i]), 4) for key, values in parts.items()} | {"rows": int(true[i])}
            for i, name in enumerate(self.classes)
        }
        if self._few_authors:
            notes = [*notes, "The scored rows have few authors, so the intervals leave out how authors differ."]
        confusion = None if self.ranked else (self.truth.T @ self._picked(scores)).astype(int).tolist()
        by_frequency = self._scores(np.tile(shares, (len(scores), 1)))
        return Evaluation(len(scores), self._scores(scores), by_class, confusion, by_frequency, notes)

    def _scores(self, scores: Floats) -> dict[str, Score]:
        metrics = {name: Score.of(draws) for name, draws in self.draws(scores).items()}
        # A bootstrap of rows that all agree shows no doubt at all. The rule of three supplies it.
        doubt = 3 / len(scores)
        for name, score in metrics.items():
            if score.low == score.high:
                metrics[name] = Score(
                    score.value, round(max(score.low - doubt, 0), 4), round(min(score.high + doubt, 1), 4)
                )
        return metrics
