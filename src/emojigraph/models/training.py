"""The main job: split, pre-train, fit, score, and fit again on every row."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from emojigraph.arrays import Floats, Ints
from emojigraph.errors import InputError
from emojigraph.models.associations import Associations, associate
from emojigraph.models.dataset import Dataset
from emojigraph.models.evaluation import Evaluation
from emojigraph.models.fitting import Examples, choose, fit
from emojigraph.models.metrics import Score
from emojigraph.models.model import Model
from emojigraph.models.settings import Settings
from emojigraph.models.targets import Target
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.pretraining.run import pretrain
from emojigraph.progress import log

_RARE_CLASS = 5
_FEW_ROWS = 10
_CHANCE_MATCHES = 0.02  # of held-out posts; stock phrases recur in any two corpora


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
    associations: Associations
    notes: list[str]

    @property
    def too_few(self) -> bool:
        """Whether so few rows were held out that no comparison means much."""
        return self.held_out.rows < _FEW_ROWS


def train(data: Dataset, settings: Settings, vectors: Embeddings) -> tuple[Model, Findings]:
    blocks, scored = settings.all_blocks, data.scored_target
    log.info("Fitting on %s rows, with %s held out", f"{len(data.train):,}", f"{len(data.held):,}")
    examples, unseen = data.examples(scored, data.train), data.inputs.take(data.held)
    choice = choose(examples, vectors, blocks, settings.seed)
    predictor = fit(examples, vectors, blocks, choice)
    scores, plain_scores = predictor.scores(unseen, vectors), None
    if len(examples.inputs.terms.emojis.ids):
        plain = fit(replace(examples, inputs=examples.inputs.without_emojis()), vectors, blocks, choice)
        plain_scores = plain.scores(unseen.without_emojis(), vectors)
    findings = _examine(data, examples, scores, plain_scores)

    if len(data.own) > len(data.train):
        log.info("Fitting the final model on all %s rows", f"{len(data.own):,}")
        predictor = fit(data.examples(data.target, data.own), vectors, blocks, choice)
    saved = settings.to_dict() | {"chosen": asdict(choice)}
    return Model(data.target, vectors, predictor, saved, findings.held_out), findings


def vectors_for(
    data: Dataset, settings: Settings, given: Embeddings | None, adapt: bool, destination: Path | None
) -> Embeddings:
    """Vectors pre-trained on the graph, starting from the given ones; or, without `adapt`, those as they are."""
    if given and (seen := int(given.have_seen(data.inputs.terms.take(data.held)).sum())):
        if data.target.task == "emoji" and seen > _CHANCE_MATCHES * len(data.held):
            raise InputError(
                "These vectors were pre-trained on the same posts, so they have seen the emojis to be predicted. "
                "Drop --embeddings, or pre-train on other posts."
            )
        data.notes.append(f"The given vectors were pre-trained on {seen:,} of the held-out posts, without labels.")
    if given and not adapt:
        return given.reading_with(settings.lexicon)
    return pretrain(data.for_graph, settings.recipe, settings.device, destination, given)


def _examine(data: Dataset, examples: Examples, scores: Floats, plain_scores: Floats | None) -> Findings:
    answers = data.answers(data.scored_target, data.held)
    held_out = answers.evaluate(scores, [])
    headline = next(iter(held_out.metrics))
    own = answers.draws(scores)[headline]

    def compared(other: Floats) -> Comparison:
        draws = answers.draws(other)[headline]
        return Comparison(Score.of(draws), Score.of(own - draws))

    majority = compared(np.tile(examples.targets.mean(0), (len(scores), 1)))
    everything = data.answers(data.target, data.own)
    associations = associate(data.inputs.terms.take(data.own), everything.truth, everything.classes, everything.groups)
    notes = [*data.notes, *held_out.notes, *_class_notes(data.target, everything.truth.sum(0))]
    if untaught := [name for name, share in zip(answers.classes, examples.targets.sum(0), strict=False) if not share]:
        notes.append(f"Only held-out rows have {', '.join(untaught[:8])}, so the scored model could not learn that.")
    return Findings(
        data, held_out, majority, None if plain_scores is None else compared(plain_scores), associations, notes
    )


def _class_notes(target: Target, counts: Ints) -> list[str]:
    notes = []
    if rare := [f"{name} ({count})" for name, count in zip(target.classes, counts, strict=True) if count < _RARE_CLASS]:
        notes.append(
            f"These classes have too few rows to learn or score well: {', '.join(rare[:8])}{', …' * (len(rare) > 8)}."
        )
    if target.task == "popularity" and len(target.classes) < 3:
        notes.append("So many rows have the same count that there are two bands, low and high, rather than three.")
    return notes
