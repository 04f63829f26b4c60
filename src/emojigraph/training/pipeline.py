"""The main job: from a table of posts to a model, and what its held-out rows show."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from emojigraph.encoders.community import meanings_in
from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.errors import InputError
from emojigraph.features.blocks import preset_blocks
from emojigraph.features.columns import kind_of
from emojigraph.models.model import Model
from emojigraph.models.reader import Reader
from emojigraph.models.vocabulary import Vocabulary
from emojigraph.models.vote import Vote
from emojigraph.pretraining.run import pretrain
from emojigraph.progress import log
from emojigraph.tables.roles.names import TEXT_ROLES
from emojigraph.tables.table import Table
from emojigraph.text.grams import Index
from emojigraph.text.languages import evidence
from emojigraph.text.terms import Terms, hashes_of
from emojigraph.training.correcting import CorrectingLearner, as_vote
from emojigraph.training.dataset import Dataset, prepare
from emojigraph.training.examples import Examples
from emojigraph.training.findings import Findings, examine, held_out_scores
from emojigraph.training.learner import Learner, LinearLearner
from emojigraph.training.settings import Settings
from emojigraph.training.standard import StandardLearner

_CHANCE_MATCHES = 0.02  # of held-out posts; stock phrases recur in any two corpora
_COMMON_ENGLISH = "the and to of is you my it for that this with i in on so be was have are"


def train(
    table: Table,
    settings: Settings,
    corpus: Table | None,
    test: Table | None,
    given: Embeddings | None,
    destination: Path | None,
) -> tuple[Model, Findings]:
    """`given` vectors are used as they are, or adapted to a `corpus`. Checkpoints are kept beside `destination`."""
    data = prepare(table, settings, corpus, test)  # tokenizes, and splits before anything learns
    columns = " and ".join(f'"{table.roles[role]}"' for role in TEXT_ROLES if role in table.roles)
    log.info("Reading the posts in %s, and predicting %s", columns, data.target.describe())
    settings = _with_defaults(settings, data)
    vectors = _vectors(data, settings, given, corpus is not None, destination)

    log.info("Fitting on %s rows, with %s held out", f"{len(data.train):,}", f"{len(data.held):,}")
    examples = data.examples(data.scored_target, data.train)
    linear = LinearLearner(vectors, settings.all_blocks, settings.seed)
    learner = _learner(settings, linear, examples, destination)
    fitted = learner.fit(examples, is_final=data.is_fitted_once)
    findings = examine(data, held_out_scores(data, examples, fitted.predictor, linear), examples)

    if not data.is_fitted_once:
        log.info("Fitting the final model on all %s rows", f"{len(data.final):,}")
        # A fine-tuned head has its bands already, even where ties give all the rows one more or less.
        keeps_bands = learner is not linear and examples.target.classes != data.target.classes
        examples = data.examples(examples.target if keeps_bands else data.target, data.final)
        fitted = learner.refit(examples, data.train)
    record = settings.to_dict() | {"chosen": asdict(linear.choose(examples))}
    reader = _reader(settings, examples, data.for_graph if corpus and isinstance(fitted.predictor, Vote) else None)
    model = Model(examples.target, reader, vectors, *fitted, findings.advisable_emojis)
    return replace(model, held_out=findings.held_out, settings=record, labelled=data.prints), findings


def correct(
    table: Table, settings: Settings, start: Model, corpus: Table | None, test: Table | None
) -> tuple[Model, Findings]:
    """The start's vectors and reader stay. Its corrections may be rows picked as mistakes, so only `test` is scored."""
    data = prepare(table, settings, corpus, test, start=start.target)
    log.info("Correcting the model with %s rows", f"{len(data.train):,}")
    vectors, unchanged = start.embeddings, as_vote(start, len(data.target.classes))
    start = start.reading(meanings_in(data.for_graph), settings.lexicon) if corpus else start
    examples = data.examples(data.target, data.train)
    blocks = settings.blocks or preset_blocks("fast", data.target.task)
    predictor, calibration = CorrectingLearner(start, blocks, settings.seed).fit(examples)
    unseen, tried = data.inputs.take(data.held), {"model": (predictor, start.embeddings), "start": (unchanged, vectors)}
    findings = examine(data, {name: one.scores(unseen, own) for name, (one, own) in tried.items() if test}, examples)
    model = replace(start, target=data.target, predictor=predictor, calibration=calibration, card=None)
    labelled = np.union1d(start.labelled, data.prints)
    return replace(model, held_out=findings.held_out, settings=settings.to_dict(), labelled=labelled), findings


def _with_defaults(settings: Settings, data: Dataset) -> Settings:
    """The settings, with the blocks and the accurate preset's backbone named."""
    settings = replace(settings, blocks=settings.blocks or preset_blocks(settings.preset, data.target.task))
    if settings.preset != "accurate" or settings.backbone:
        return settings
    name, language = default_backbone(data.inputs.terms.take(data.train))
    log.info("Backbone: %s, for %s posts. --backbone names another.", name, language)
    return replace(settings, backbone=name)


def default_backbone(terms: Terms) -> tuple[str, str]:
    """The backbone's name, and the language that it was chosen for."""
    shares = evidence(terms, Index(np.sort(hashes_of(_COMMON_ENGLISH.split())))).sum(0)
    english, chinese, _ = shares / max(shares.sum(), 1)
    if chinese > 0.78:
        return "google-bert/bert-base-chinese", "Chinese"
    if chinese < 0.08 and english > 0.11:  # those words give about a fifth of the evidence in English posts
        return "FacebookAI/roberta-base", "English"
    return "FacebookAI/xlm-roberta-base", "other or mixed-language"


def _vectors(
    data: Dataset, settings: Settings, given: Embeddings | None, adapt: bool, destination: Path | None
) -> Embeddings:
    if given and (seen := int(given.have_seen(data.inputs.terms.take(data.held)).sum())):
        if data.target.task == "emoji" and seen > _CHANCE_MATCHES * len(data.held):
            raise InputError(
                "These vectors were pre-trained on the same posts, so they have seen the emojis to be predicted. "
                "Drop --embeddings, or pre-train on other posts."
            )
        data.notes.append(f"The given vectors were pre-trained on {seen:,} of the held-out posts, without labels.")
    if given and not adapt:
        return given.reading_with(settings.lexicon)
    vectors = pretrain(data.for_graph, settings.recipe, settings.device, destination, given)
    if settings.preset != "standard" or data.target.task == "emoji":
        return vectors
    return replace(vectors, meanings=(given.meanings if given else {}) | meanings_in(data.for_graph))


def _learner(settings: Settings, linear: LinearLearner, examples: Examples, destination: Path | None) -> Learner:
    if settings.preset == "fast":
        return linear
    if settings.preset == "standard":
        return StandardLearner(linear, shipped_encoder().reading(linear.vectors.meanings))
    from emojigraph.training.accurate.learner import AccurateLearner

    return AccurateLearner(settings, linear.vectors, linear.choose(examples), destination)


def _reader(settings: Settings, examples: Examples, corpus: Terms | None) -> Reader:
    """An encoder carries a few examples over to the rest of the `corpus`, whatever its words."""
    inputs = examples.inputs
    kinds = {} if inputs.columns is None else {column.name: kind_of(column) for column in inputs.columns}
    vocabulary = Vocabulary.of(inputs.terms if corpus is None else corpus)
    return Reader(settings.parts, inputs.emojis_hidden, kinds, settings.roles, settings.timezone, vocabulary)
