"""The learning stages of `train`: pre-train, fit, score, and fit again on every row."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from emojigraph.errors import InputError
from emojigraph.features.blocks import preset_blocks
from emojigraph.features.columns import kind_of
from emojigraph.models.accurate.languages import default_backbone
from emojigraph.models.dataset import Dataset
from emojigraph.models.findings import Findings, examine
from emojigraph.models.fitting import choose, fit
from emojigraph.models.model import Model
from emojigraph.models.predictor import Scorer
from emojigraph.models.settings import Settings
from emojigraph.models.vocabulary import Vocabulary
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.pretraining.run import pretrain
from emojigraph.progress import log

_CHANCE_MATCHES = 0.02  # of held-out posts; stock phrases recur in any two corpora


def fit_and_score(
    data: Dataset, settings: Settings, vectors: Embeddings, destination: Path | None
) -> tuple[Model, Findings]:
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
    findings, everything = examine(data, examples, scores), examples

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
    saved = settings.to_dict() | {"chosen": asdict(choice), "clear_emojis": findings.popular_emojis}
    columns = () if everything.inputs.columns is None else everything.inputs.columns
    model = Model(
        target,
        vectors,
        predictor,
        saved | {"column_kinds": {column.name: kind_of(column) for column in columns}},
        findings.held_out,
        emojis=findings.associations.well_used,
        calibration=tuple((learner.choice if learner else choice).biases(everything)[1].tolist()),
        vocabulary=Vocabulary.of(everything.inputs.terms),
    )
    return model, findings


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
