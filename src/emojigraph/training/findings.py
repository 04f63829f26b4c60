"""What the held-out rows show of a model, for its report."""

from dataclasses import dataclass, replace

import numpy as np

from emojigraph.analysis.associations import Associations, associate_emojis
from emojigraph.analysis.evaluation import FEW_ROWS, Evaluation
from emojigraph.analysis.metrics import Score
from emojigraph.models.predictor import Linear, Predictor
from emojigraph.models.target import Target
from emojigraph.numeric import Floats, Ints
from emojigraph.training.dataset import Dataset
from emojigraph.training.drivers import drivers_of
from emojigraph.training.examples import Examples
from emojigraph.training.learner import LinearLearner

_RARE_CLASS, _DRIFT = 5, 2.5


@dataclass(frozen=True)
class Comparison:
    """Another way to predict the held-out rows."""

    score: Score
    gain: Score
    """The model's score less this one's, over the same resamples."""


@dataclass(frozen=True)
class Findings:
    """What the report tells."""

    data: Dataset
    held_out: Evaluation | None
    """None if no row is a fair test."""
    comparisons: dict[str, Comparison]
    """With the "majority" guess, and where they apply, the "features" alone, those with no emojis ("plain"), and the
    model that was the "start". The emojis' gain is the feature model's, since encoding again would double the run."""
    associations: Associations
    drivers: dict[str, Associations]
    """For popularity: those of other kinds of traits."""
    notes: list[str]

    @property
    def popular_emojis(self) -> list[str]:
        """Those that clearly go with the top band, where the target is popularity."""
        found = self.associations.by_class["high"] if self.data.target.task == "popularity" else []
        return [one.name for one in found if one.clear]

    @property
    def advisable_emojis(self) -> tuple[str, ...]:
        return tuple(emoji for emoji in self.popular_emojis if emoji in self.associations.well_used)

    @property
    def too_few(self) -> bool:
        """Whether so few rows were held out that no comparison means much."""
        return len(self.data.held) < FEW_ROWS


def held_out_scores(
    data: Dataset, examples: Examples, predictor: Predictor, linear: LinearLearner
) -> dict[str, Floats]:
    """Those of a "model" that was fitted on the examples, and of the linear model with and without emojis."""
    if not len(data.held):
        return {}
    unseen, vectors = data.inputs.take(data.held), linear.vectors
    scores = {"model": predictor.scores(unseen, vectors)}
    if not isinstance(predictor, Linear):
        scores["features"] = linear.fit(examples).predictor.scores(unseen, vectors)
    if len(examples.inputs.terms.emojis.ids):
        blind = linear.fit(replace(examples, inputs=examples.inputs.without_emojis())).predictor
        scores["plain"] = blind.scores(unseen.without_emojis(), vectors)
    return scores


def examine(data: Dataset, scores: dict[str, Floats], examples: Examples) -> Findings:
    """`scores` are those of the held-out rows, by the names of `Findings.comparisons`, with the "model"'s own."""
    everything = data.answers(data.target, data.final)
    terms = data.inputs.terms.take(data.final)
    associations = associate_emojis(terms, everything.truth, everything.classes, data.dated_groups(data.final))
    drivers = drivers_of(data) if data.target.task == "popularity" else {}
    notes = [
        *data.notes,
        *_drift_notes(data),
        *([] if "start" in scores or not scores else _class_notes(data.target, everything.truth.sum(0))),
    ]
    if not scores:
        return Findings(data, None, {}, associations, drivers, notes)
    answers, shares = data.answers(data.scored_target, data.held), (examples.targets > 0).mean(0)
    held_out = answers.evaluate(scores["model"], shares.tolist(), [])
    scores = scores | {"majority": np.tile(shares, (len(data.held), 1))}
    draws = {name: answers.draws(values)[next(iter(held_out.metrics))] for name, values in scores.items()}

    def compared(other: str) -> Comparison:
        own = draws["features" if other == "plain" and "features" in draws else "model"]
        return Comparison(answers.interval(draws[other]), answers.interval(own - draws[other], -1))

    unlearned = [name for name, share in zip(answers.classes, examples.targets.sum(0), strict=False) if not share]
    if unlearned and "start" not in scores:
        notes.append(f"Only held-out rows have {', '.join(unlearned[:8])}, so the scored model could not learn that.")
    comparisons = {name: compared(name) for name in scores if name != "model"}
    return Findings(data, held_out, comparisons, associations, drivers, [*notes, *held_out.notes])


def _drift_notes(data: Dataset) -> list[str]:
    """One account's counts may rise or fall as a whole."""
    if data.split != "time":
        return []
    counts = data.values.to_numpy()[data.times.arg_sort(nulls_last=True)[: data.times.count()]]
    first, *_, last = (float(np.median(part)) for part in np.array_split(counts, 4))
    if max(first, last) + 1 < _DRIFT * (min(first, last) + 1):
        return []
    return [
        f"The median count went from {first:,.0f} in the earliest quarter of the posts to {last:,.0f} in the latest, "
        "so the model partly tells old posts from new. To compare drafts, train on the recent posts alone."
    ]


def _class_notes(target: Target, counts: Ints) -> list[str]:
    notes = []
    if rare := [f"{name} ({count})" for name, count in zip(target.classes, counts, strict=True) if count < _RARE_CLASS]:
        notes.append(
            f"These classes have too few rows to learn or score well: {', '.join(rare[:8])}{', …' * (len(rare) > 8)}."
        )
    if target.task == "popularity" and len(target.classes) < 3:
        notes.append("So many rows have the same count that there are two bands, low and high, rather than three.")
    return notes
