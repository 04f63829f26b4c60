"""The main job: split, pre-train, fit, score, and fit again on every row."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from emojigraph.arrays import Floats, Ints
from emojigraph.errors import InputError
from emojigraph.features.blocks import preset_blocks
from emojigraph.models.accurate.languages import default_backbone
from emojigraph.models.associations import Associations, associate
from emojigraph.models.dataset import Dataset
from emojigraph.models.evaluation import Evaluation
from emojigraph.models.fitting import Examples, choose, fit
from emojigraph.models.metrics import Score
from emojigraph.models.model import Model
from emojigraph.models.predictor import Scorer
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
    """Always beside the feature model, since fine-tuning a second transformer would double the run."""
    features_alone: Comparison | None
    associations: Associations
    notes: list[str]

    @property
    def too_few(self) -> bool:
        """Whether so few rows were held out that no comparison means much."""
        return self.held_out.rows < _FEW_ROWS


def train(data: Dataset, settings: Settings, vectors: Embeddings, destination: Path | None) -> tuple[Model, Findings]:
    blocks, target = settings.all_blocks, data.target
    log.info("Fitting on %s rows, with %s held out", f"{len(data.train):,}", f"{len(data.held):,}")
    examples, unseen = data.examples(data.scored_target, data.train), data.inputs.take(data.held)
    choice = choose(examples, vectors, blocks, settings.seed)
    predictor: Scorer = fit(examples, vectors, blocks, choice)
    scores = {"features": predictor.scores(unseen, vectors)}
    if len(examples.inputs.terms.emojis.ids):
        plain = fit(replace(examples, inputs=examples.inputs.without_emojis()), vectors, blocks, choice)
        scores["plain"] = plain.scores(unseen.without_emojis(), vectors)
    learner = None
    if settings.preset == "accurate":
        from emojigraph.models.accurate.learner import AccurateLearner

        learner = AccurateLearner(settings, vectors, choice, destination)
        predictor = learner.fit(examples)
        if data.split == "file":
            predictor = learner.extend(examples, np.setdiff1d(np.arange(len(examples)), learner.taught))
        scores["vote"] = predictor.scores(unseen, vectors)
    findings = _examine(data, examples, scores)

    if len(data.own) > len(data.train):
        log.info("Fitting the final model on all %s rows", f"{len(data.own):,}")
        # A fine-tuned head has its bands already, even where ties give all the rows one more or less.
        target = data.scored_target if learner and data.scored_target.classes != target.classes else target
        everything = data.examples(target, data.own)
        if learner:
            predictor = learner.extend(everything, np.setdiff1d(data.own, data.train[learner.taught]))
        else:
            predictor = fit(everything, vectors, blocks, choice)
    if learner:
        learner.checkpoint.remove()
    saved = settings.to_dict() | {"chosen": asdict(choice)}
    return Model(target, vectors, predictor, saved, findings.held_out, emojis=findings.associations.well_used), findings


def settled(settings: Settings, data: Dataset) -> Settings:
    """The settings, with the blocks and the accurate preset's backbone named."""
    settings = replace(settings, blocks=settings.blocks or preset_blocks(settings.preset, data.target.task))
    if settings.preset != "accurate" or settings.backbone:
        return settings
    name, language = default_backbone(data.inputs.terms.take(data.train))
    log.info("Backbone: %s, for %s posts. --backbone names another.", name, language)
    return replace(settings, backbone=name)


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


def _examine(data: Dataset, examples: Examples, scores: dict[str, Floats]) -> Findings:
    """`scores` has the held-out rows' under the feature model, the same with no emojis, and any vote."""
    answers, own = data.answers(data.scored_target, data.held), "vote" if "vote" in scores else "features"
    shares = (examples.targets > 0).mean(0)
    held_out = answers.evaluate(scores[own], shares.tolist(), [])
    scores = scores | {"majority": np.tile(shares, (len(data.held), 1))}
    draws = {name: answers.draws(values)[next(iter(held_out.metrics))] for name, values in scores.items()}

    def compared(better: str, other: str) -> Comparison:
        return Comparison(Score.of(draws[other]), Score.of(draws[better] - draws[other]))

    everything = data.answers(data.target, data.own)
    associations = associate(data.inputs.terms.take(data.own), everything.truth, everything.classes, everything.groups)
    notes = [*data.notes, *held_out.notes, *_class_notes(data.target, everything.truth.sum(0))]
    if untaught := [name for name, share in zip(answers.classes, examples.targets.sum(0), strict=False) if not share]:
        notes.append(f"Only held-out rows have {', '.join(untaught[:8])}, so the scored model could not learn that.")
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
