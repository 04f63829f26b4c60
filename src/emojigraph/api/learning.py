"""Calls that make or load models and vectors."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emojigraph.api.arguments import RoleColumns, names_in, other_tables, table_of
from emojigraph.errors import InputError, require
from emojigraph.storage.files import PathLike, nearby
from emojigraph.storage.folder import check_destination
from emojigraph.tables.lexicon_file import LexiconSource, as_lexicon
from emojigraph.tables.reading import Source, as_column, paths_in
from emojigraph.tables.roles.options import ReadOptions

if TYPE_CHECKING:
    from emojigraph.encoders.embeddings import Embeddings
    from emojigraph.models.model import Model
    from emojigraph.pretraining.recipes import Recipe
    from emojigraph.text.terms import Terms


def pretrain(
    posts: Source,
    *,
    recipe: "str | Recipe" = "default",
    backbone: str | None = None,
    steps: int | None = None,
    objectives: str | Sequence[str] | None = None,
    max_emojis: int | None = None,
    window: int | None = None,
    lexicon: LexiconSource = None,
    text: str | None = None,
    columns: RoleColumns = None,
    encoding: str | None = None,
    seed: int | None = None,
    device: str | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
) -> "Embeddings":
    """Learn emoji, word and text vectors from unlabelled posts.

    With `output`, the vectors are saved there, and an interrupted run goes on from its checkpoint when called again.
    """
    require("train")
    from emojigraph.encoders import embeddings
    from emojigraph.encoders.community import meanings_in
    from emojigraph.pretraining import run
    from emojigraph.pretraining.recipes import recipe_named

    changes = {"backbone": backbone, "steps": steps, "max_emojis": max_emojis, "window": window, "seed": seed}
    chosen = recipe_named(recipe, objectives=names_in(objectives), **changes)
    destination = _destination(output, embeddings.KIND, overwrite)
    corpus = [_corpus(posts, ReadOptions.of(text, columns, encoding), lexicon)]
    meanings = meanings_in(corpus[0])
    # The run is given the only reference to the terms, so that it can free them once it has the graph.
    vectors = replace(run.pretrain(corpus.pop(), chosen, device, destination), meanings=meanings)
    if destination:
        _save(vectors, destination, overwrite)
    return vectors


def train(
    posts: Source,
    target: Any = None,
    *,
    task: str | None = None,
    preset: str | None = None,
    start: "Model | PathLike | None" = None,
    backbone: str | None = None,
    frozen: bool = False,
    emoji_tokens: bool = True,
    ranker: str | None = None,
    tune: int = 0,
    corpus: Source | None = None,
    embeddings: "Embeddings | PathLike | None" = None,
    test: Source | None = None,
    with_columns: str | Sequence[str] | None = None,
    recipe: "str | Recipe" = "default",
    blocks: str | Sequence[str] | None = None,
    lexicon: LexiconSource = None,
    text: str | None = None,
    columns: RoleColumns = None,
    encoding: str | None = None,
    timezone: str | None = None,
    seed: int = 0,
    device: str | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
) -> "Model":
    """Pre-train on the posts, fit a predictor of `target`, and score it on rows that were held out.

    `target` is a column's name or role, or the values themselves. `corpus` adds unlabelled posts to the pre-training.
    `embeddings` take its place, or, beside a corpus, are where it starts. `test` holds the rows to score on, and
    `with_columns` names other columns to use as features. With `output`, the model and its report are saved there.
    `start` is a model to correct: it keeps what it knows, and learns what the labels add.
    """
    require("train")
    from emojigraph.encoders.embeddings import as_embeddings
    from emojigraph.models import model
    from emojigraph.models.loading import load_model
    from emojigraph.pretraining.recipes import recipe_named
    from emojigraph.training.settings import BUILT_IN, Settings
    from emojigraph.training.tasks import choose_target

    given = None if embeddings is None else as_embeddings(embeddings)
    destination = _destination(output, model.KIND, overwrite)
    reading = ReadOptions.of(text, columns, encoding, timezone)
    if start is not None:
        if any((backbone, frozen, ranker, tune, with_columns, lexicon, preset == "accurate")):
            raise InputError("--from keeps the model's way of reading posts. Drop the options that would change it.")
        start = start if isinstance(start, model.Model) else load_model(start)
        start, with_columns = start.with_embeddings(given) if given else start, list(start.reader.columns)
        reading, lexicon, task = reading.over(start.reader.options), start.embeddings.lexicon, task or start.target.task
    table = table_of(posts, reading)
    table = table.reading(start.reader.parts) if start else table
    if isinstance(target, int):
        target = str(target)
    elif not isinstance(target, str | None):
        table, target = table.with_column(as_column("target", target)), "target"
    choose_target(table, target, task)  # a mistyped target should not wait for torch to load
    settings = Settings(
        target=target,
        task=task,
        blocks=names_in(blocks) or (),
        columns=tuple(dict.fromkeys(table.role_of(name) or name for name in names_in(with_columns) or ())),
        recipe=recipe_named(recipe, seed=seed),
        lexicon=as_lexicon(lexicon, given.lexicon if given else None),
        seed=seed,
        device=device,
        roles=dict(reading.columns),
        timezone=reading.timezone,
        preset=preset or ("accurate" if backbone or frozen or ranker or tune else "standard"),
        backbone=backbone,
        frozen=frozen,
        emoji_tokens=emoji_tokens,
        ranker=ranker,
        tune=tune,
        parts=start.reader.parts if start else table.parts,
        start=start is not None,
    )
    if settings.preset == "accurate":
        require("tagger" if backbone == BUILT_IN else "transformers")
    others = other_tables([corpus, test], reading)

    from emojigraph.reports.training import log_findings, render
    from emojigraph.training import pipeline

    if start:
        trained, findings = pipeline.correct(table, settings, start, *others)
    else:
        trained, findings = pipeline.train(table, settings, others[0], others[1], given, destination)
    trained = replace(trained, report=render(trained, findings, table))
    log_findings(findings)
    if destination:
        _save(trained, destination, overwrite)
    return trained


def add_emoji_tokens(tokenizer: Any, model: Any, vectors: "Embeddings | PathLike" = "base") -> list[str]:
    """Give a Hugging Face tokenizer and model a token for every emoji and code, in place, and return the new tokens."""
    require("transformers")
    from emojigraph.encoders.embeddings import as_embeddings
    from emojigraph.encoders.transformer import emoji_tokens

    return emoji_tokens.add_emoji_tokens(tokenizer, model, as_embeddings(vectors))


def _corpus(posts: Source, options: ReadOptions, lexicon: LexiconSource) -> "Terms":
    """The posts' terms. Files are read a batch at a time, and their text is not kept."""
    from emojigraph.tables.streams import from_files
    from emojigraph.text.normalising import terms_in

    paths = paths_in(posts)
    tables = from_files(paths, options) if paths else table_of(posts, options).batches()
    terms = terms_in((table.texts for table in tables), as_lexicon(lexicon))
    if not len(terms.ids):
        raise InputError("The posts have no text to learn from. Name their column with --text.")
    return terms


def _destination(output: PathLike | None, kind: str, overwrite: bool) -> Path | None:
    """Checked before the work starts, so that an hour's run cannot end in a refusal."""
    return None if output is None else check_destination(output, kind, overwrite)


def _save(result: "Model | Embeddings", destination: Path, overwrite: bool) -> None:
    """If someone took the folder during the run, the result goes beside it."""
    try:
        result.save(destination, overwrite=overwrite)
    except InputError as refusal:
        result.save(kept := next(path for path in nearby(destination) if not path.exists()))
        raise InputError(f"{refusal} The result is in {kept}.") from None
