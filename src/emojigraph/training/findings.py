"""What the held-out rows show of a model, for its report."""

from dataclasses import dataclass, replace

import numpy as np

from emojigraph.analysis.associations import Associations, associate
from emojigraph.analysis.evaluation import FEW_ROWS, Evaluation
from emojigraph.analysis.metrics import Score
from emojigraph.models.predictor import Linear, Predictor
from emojigraph.models.target import Target
from emojigraph.numeric import Ints
from emojigraph.training.dataset import Dataset
from emojigraph.training.examples import Examples
from emojigraph.training.learner import LinearLearner

_RARE_CLASS = 5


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
    held_out: Evaluation
    majority: Comparison
    without_emojis: Comparison | None
    """Always beside the feature model, since fine-tuning a second transformer would double the run."""
    features_alone: Comparison | None
    associations: Associations
    notes: list[str]

    @property
    def popular_emojis(self) -> list[str]:
        """Those that clearly go with the top band, where the target is popularity."""
        found = self.associations.by_class["high"] if self.data.target.task == "popularity" else []
        return [one.emoji for one in found if one.clear]

    @property
    def advisable_emojis(self) -> tuple[str, ...]:
        return tuple(emoji for emoji in self.popular_emojis if emoji in self.associations.well_used)

    @property
    def too_few(self) -> bool:
        """Whether so few rows were held out that no comparison means much."""
        return self.held_out.rows < FEW_ROWS


def examine(data: Dataset, examples: Examples, predictor: Predictor, linear: LinearLearner) -> Findings:
    """Score a predictor that was fitted on the examples, beside the linear model with and without emojis."""
    answers, unseen, vectors = data.answers(data.scored_target, data.held), data.inputs.take(data.held), linear.vectors
    own = "features" if isinstance(predictor, Linear) else "vote"
    scores = {own: predictor.scores(unseen, vectors)}
    if own == "vote":
        scores["features"] = linear.fit(examples).predictor.scores(unseen, vectors)
    if len(examples.inputs.terms.emojis.ids):
        blind = linear.fit(replace(examples, inputs=examples.inputs.without_emojis())).predictor
        scores["plain"] = blind.scores(unseen.without_emojis(), vectors)
    shares = (examples.targets > 0).mean(0)
    held_out = answers.evaluate(scores[own], shares.tolist(), [])
    scores = scores | {"majority": np.tile(shares, (len(data.held), 1))}
    draws = {name: answers.draws(values)[next(iter(held_out.metrics))] for name, values in scores.items()}

    def compared(better: str, other: str) -> Comparison:
        return Comparison(answers.interval(draws[other]), answers.interval(draws[better] - draws[other], -1))

    everything = data.answers(data.target, data.final)
    associations = associate(
        data.inputs.terms.take(data.final), everything.truth, everything.classes, everything.groups
    )
    notes = [*data.notes, *held_out.notes, *_class_notes(data.target, everything.truth.sum(0))]
    if unlearned := [name for name, share in zip(answers.classes, examples.targets.sum(0), strict=False) if not share]:
        notes.append(f"Only held-out rows have {', '.join(unlearned[:8])}, so the scored model could not learn that.")
    plain = compared("features", "plain") if "plain" in scores else None
    features = compared(own, "features") if own == "vote" else None
    return Findings(data, held_out, compared(own, "majority"), plain, features, associations, notes)


def _class_notes(target: Target, counts: Ints) -> list[str]:
    notes = []
    if rare := [f"{name} ({count})" for name, count in zip(target.classes, counts, strict=True) if count < _RARE_CLASS]:
        notes.append(
            f"These classes have too few rows to learn or score well: {', '.join(rare[:8])}{', …' * (len(rare) > 8)}."
        )
    if target.task == "popularity" and len(target.classes) < 3:
        notes.append("So many rows have the same count that there are two bands, low and high, rather than three.")
    return notes
