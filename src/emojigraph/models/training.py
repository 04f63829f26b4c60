"""The main job: split, pre-train, fit, score, and fit again on every row."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from emojigraph.models.associations import Associations, associate
from emojigraph.models.dataset import Dataset
from emojigraph.models.fitting import Choice, choose, fit
from emojigraph.models.metrics import Evaluation, Score, evaluation, metric_draws
from emojigraph.models.model import Model
from emojigraph.models.settings import Settings
from emojigraph.models.targets import Target
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.pretraining.run import pretrain
from emojigraph.progress import log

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
    scored_target: Target
    """The classes of the model that was scored. Its popularity cuts come from the training rows alone."""
    held_out: Evaluation
    majority: Comparison
    without_emojis: Comparison | None
    associations: Associations
    notes: list[str]


def train(
    data: Dataset, settings: Settings, vectors: Embeddings | None = None, destination: Path | None = None
) -> tuple[Model, Findings]:
    """`vectors` are used as they are; with none, the training rows and the corpus are pre-trained on."""
    scored_target, target = data.target(data.train), data.target(data.own)
    log.info("Predicting %s", target.describe())
    vectors = vectors or pretrain(data.for_graph, settings.recipe, settings.device, destination)
    vectors = replace(vectors, lexicon=settings.lexicon)

    log.info("Fitting on %s rows, with %s held out", f"{len(data.train):,}", f"{len(data.held):,}")
    examples = data.examples(scored_target, data.train)
    choice = choose(examples, vectors, settings.blocks, settings.seed)
    predictor = fit(examples, vectors, settings.blocks, choice)
    findings = _examine(
        data, settings, vectors, choice, scored_target, predictor.scores(data.inputs.take(data.held), vectors)
    )

    if len(data.own) > len(data.train):
        log.info("Fitting the final model on all %s rows", f"{len(data.own):,}")
        predictor = fit(data.examples(target, data.own), vectors, settings.blocks, choice)
    saved = asdict(settings) | {"chosen": asdict(choice)}
    return Model(target, vectors, predictor, saved, findings.held_out), findings


def _examine(
    data: Dataset, settings: Settings, vectors: Embeddings, choice: Choice, target: Target, scores: np.ndarray
) -> Findings:
    truth, classes = target.truth(data.values.gather(data.held))
    groups, examples = data.groups.take(data.held), data.examples(target, data.train)
    held_out = evaluation(truth, scores, classes, groups, [])
    headline = next(iter(held_out.metrics))
    own = metric_draws(truth, scores, groups)[headline]

    def compared(other: np.ndarray) -> Comparison:
        draws = metric_draws(truth, other, groups)[headline]
        return Comparison(Score.of(draws), Score.of(own - draws))

    majority = compared(np.tile(examples.targets.mean(0), (len(truth), 1)))
    without_emojis = None
    if len(examples.inputs.terms.emojis.ids):
        plain = fit(replace(examples, inputs=examples.inputs.without_emojis()), vectors, settings.blocks, choice)
        without_emojis = compared(plain.scores(data.inputs.take(data.held).without_emojis(), vectors))

    final = data.target(data.own)
    everything = data.examples(final, data.own)
    associations = associate(everything.inputs.terms, everything.targets > 0, final.classes, everything.groups)
    notes = [*data.notes, *held_out.notes, *_class_notes(final, (everything.targets > 0).sum(0))]
    return Findings(data, target, held_out, majority, without_emojis, associations, notes)


def _class_notes(target: Target, counts: np.ndarray) -> list[str]:
    notes = []
    if rare := [f"{name} ({count})" for name, count in zip(target.classes, counts, strict=True) if count < _RARE_CLASS]:
        notes.append(f"These classes have too few rows to learn or score well: {', '.join(rare)}.")
    if target.task == "popularity" and len(target.classes) < 3:
        notes.append("So many rows have the same count that there are two bands, low and high, rather than three.")
    return notes
