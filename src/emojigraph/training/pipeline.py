"""The main job: from a table of posts to a model, and what its held-out rows show."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.errors import InputError
from emojigraph.features.blocks import preset_blocks
from emojigraph.features.columns import kind_of
from emojigraph.models.model import Model
from emojigraph.models.reader import Reader
from emojigraph.models.vocabulary import Vocabulary
from emojigraph.pretraining.run import pretrain
from emojigraph.progress import log
from emojigraph.tables.roles.names import TEXT_ROLES
from emojigraph.tables.table import Table
from emojigraph.text.grams import Index
from emojigraph.text.languages import evidence
from emojigraph.text.terms import Terms, hashes_of
from emojigraph.training.dataset import Dataset, prepare
from emojigraph.training.examples import Examples
from emojigraph.training.findings import Findings, examine
from emojigraph.training.learner import Learner, LinearLearner
from emojigraph.training.settings import Settings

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
    fitted = learner.fit(examples, is_final=data.split == "file")
    findings = examine(data, examples, fitted.predictor, linear)

    if data.split != "file":
        log.info("Fitting the final model on all %s rows", f"{len(data.final):,}")
        # A fine-tuned head has its bands already, even where ties give all the rows one more or less.
        keeps_bands = learner is not linear and examples.target.classes != data.target.classes
        examples = data.examples(examples.target if keeps_bands else data.target, data.final)
        fitted = learner.refit(examples, data.train)
    target = examples.target if data.split != "file" else data.target
    record = settings.to_dict() | {"chosen": asdict(linear.choose(examples))}
    model = Model(target, _reader(settings, examples), vectors, *fitted, findings.advisable_emojis, findings.held_out)
    return replace(model, settings=record), findings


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
    return pretrain(data.for_graph, settings.recipe, settings.device, destination, given)


def _learner(settings: Settings, linear: LinearLearner, examples: Examples, destination: Path | None) -> Learner:
    if settings.preset == "fast":
        return linear
    from emojigraph.training.accurate.learner import AccurateLearner

    return AccurateLearner(settings, linear.vectors, linear.choose(examples), destination)


def _reader(settings: Settings, examples: Examples) -> Reader:
    inputs = examples.inputs
    kinds = {} if inputs.columns is None else {column.name: kind_of(column) for column in inputs.columns}
    vocabulary = Vocabulary.of(inputs.terms)
    return Reader(settings.parts, inputs.emojis_hidden, kinds, settings.roles, settings.timezone, vocabulary)
