"""How well some scores predict the truth: for one label a row, or for a ranking of several."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from emojigraph.analysis.groups import Groups
from emojigraph.analysis.metrics import (
    Score,
    class_precisions,
    label_scores,
    ranking_scores,
    ratio,
    resampled_sums,
    shuffled_tallies,
    tallies,
    top,
    wilson_interval,
)
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.dense import softmax
from emojigraph.storage.state import State

TOP = 6
"""How many categories a ranking shows, and is scored on."""

FEW_ROWS = 10
"""No comparison means much on fewer."""

_FEW_AUTHORS = 5
_SHUFFLES = 30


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
    chance: dict[str, Score]
    """The same metrics for the same predictions, shuffled among the posts."""
    beats_chance: bool | None
    """Whether the headline is measurably above that. None for a model that was saved without it."""

    def __str__(self) -> str:
        return ", ".join(f"{name} {score}" for name, score in self.metrics.items()) + f" on {self.rows:,} rows"

    def __getitem__(self, metric: str) -> float:
        return self.metrics[metric].value

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def state(self) -> State:
        return State(self.to_dict())

    @classmethod
    def restore(cls, state: State) -> "Evaluation":
        parts = ("metrics", "by_frequency", "chance")
        scores: dict[str, Any] = {
            part: {n: Score(**score) for n, score in state.settings[part].items()} for part in parts
        }
        return cls(**state.settings | scores)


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

    @cached_property
    def _units(self) -> Ints:
        """Resampling two or three authors would give an interval of no meaning."""
        return (Groups(self.groups.texts, None) if self._few_authors else self.groups).units

    def draws(self, scores: Floats, shuffled: bool = False) -> dict[str, Floats]:
        """Each metric on the rows as they are, then on each resample. `shuffled` gives what chance would score."""
        if not self.ranked:
            sums = resampled_sums(tallies(self.truth.argmax(1), scores.argmax(1), len(self.classes)), self._units)
            return label_scores(shuffled_tallies(sums) if shuffled else sums)
        ranked, random = top(scores, self.top), np.random.default_rng(0)
        rankings = (random.permutation(ranked) for _ in range(_SHUFFLES)) if shuffled else [ranked]
        runs = [ranking_scores(self.truth, ranking, self.top) for ranking in rankings]
        by_row = np.mean([[*run.values(), np.ones(len(scores))] for run in runs], 0)
        sums = resampled_sums(by_row.T, self._units)
        return dict(zip(runs[0], (sums[:, :-1] / sums[:, -1:]).T, strict=True))

    def interval(self, draws: Floats, lowest: int = 0) -> Score:
        """The score of some `draws`, or with `lowest` at -1, of their differences.

        A bootstrap knows only the outcomes that it saw. The interval also leaves room for as large a share of unseen
        ones as Wilson's does: among the posts, or among the authors if every resample agrees.
        """
        trials = len(np.unique(self.groups.texts if np.ptp(draws) > 1e-6 else self._units))
        unseen = wilson_interval(0, trials)[1]
        return Score.of(draws, (unseen * (draws[0] - lowest), unseen * (1 - draws[0])), lowest)

    def _is_above_zero(self, gains: Floats) -> bool:
        """By its interval, and by a t-test, since a bootstrap of a dozen authors is too sure of itself."""
        from scipy.special import stdtrit

        critical = stdtrit(max(int(self._units.max()), 1), 0.975)
        return bool(self.interval(gains, -1).low > 0 and gains[0] > critical * gains[1:].std())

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
        own, chance = self.draws(scores), self.draws(scores, shuffled=True)
        headline = next(iter(own))
        beats_chance = len(scores) >= FEW_ROWS and self._is_above_zero(own[headline] - chance[headline])
        metrics, by_chance, by_frequency = (
            {name: self.interval(values) for name, values in draws.items()}
            for draws in (own, chance, self.draws(np.tile(shares, (len(scores), 1))))
        )
        return Evaluation(len(scores), metrics, by_class, confusion, by_frequency, notes, by_chance, beats_chance)
