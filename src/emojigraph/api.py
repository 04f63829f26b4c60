"""The public calls. Each turns what a user passes into the pipeline's own types, and imports only what it needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from emojigraph.errors import InputError, require
from emojigraph.progress import log
from emojigraph.storage.files import PathLike
from emojigraph.storage.folder import SHIPPED, check_destination
from emojigraph.tables.lexicon_file import LexiconSource, as_lexicon
from emojigraph.tables.roles import TEXT_ROLES, IfPresent
from emojigraph.tables.sources import Source, as_column, as_table, is_one_post, paths_in, texts_of
from emojigraph.tables.table import Table
from emojigraph.text.meanings import unknown_codes
from emojigraph.text.tokenizer import tokenizer_for

if TYPE_CHECKING:
    from emojigraph.models.model import Model
    from emojigraph.pretraining.embeddings import Embeddings
    from emojigraph.pretraining.recipes import Recipe
    from emojigraph.text.terms import Terms

_PREVIEW_ROWS = 5


def table_of(source: Source, text: str | None = None, encoding: str | None = None) -> Table:
    """Read posts, and log what was skipped or left blank."""
    table = as_table(source, text, encoding)
    for note in [] if table is source else table.notes:
        log.warning("%s", note if note.startswith(tuple(table.source.split(", "))) else f"{table.source}: {note}")
    return table


def read(source: Source, *, text: str | None = None, encoding: str | None = None) -> pl.DataFrame:
    """Posts as a table: a parsed column for each role that was found, then the source's own columns."""
    return table_of(source, text, encoding).to_frame()


def inspect(
    source: Source, *, text: str | None = None, encoding: str | None = None, lexicon: LexiconSource = None
) -> dict[str, Any]:
    """How a source is read: its rows, each role's column, the first rows as parsed, and what was skipped."""
    table = as_table(source, text, encoding)
    preview = table.parsed.head(_PREVIEW_ROWS).with_columns(pl.selectors.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S"))
    return {
        "rows": len(table),
        "columns": table.roles,
        "other_columns": [name for name in table.original.columns if name not in table.roles.values()],
        "empty_texts": int((table.texts.str.strip_chars() == "").sum()),
        "preview": preview.to_dicts(),
        "unknown_codes": unknown_codes(table.texts, as_lexicon(lexicon)),
        "notes": table.notes,
    }


def tokenize(posts: Source, *, lexicon: LexiconSource = None) -> Any:
    """A `Post` for one string, or a sequence of them for several posts."""
    batch = tokenizer_for(as_lexicon(lexicon))(texts_of(posts))
    return batch[0] if is_one_post(posts) else batch


def emojis(posts: Source, *, lexicon: LexiconSource = None) -> Any:
    """The emojis of one string, or a list of them for each of several posts. Faster than `tokenize`."""
    found = tokenizer_for(as_lexicon(lexicon)).emojis(texts_of(posts))
    return found[0] if is_one_post(posts) else found


def load(name: PathLike, *, device: str | None = None) -> Any:
    """A saved `Model` or saved `Embeddings`, from a folder or by the name of something that ships."""
    from emojigraph.models import model

    return model.load(name, device)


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
    encoding: str | None = None,
    seed: int | None = None,
    device: str | None = None,
    output: PathLike | None = None,
) -> "Embeddings":
    """Learn emoji, word and text vectors from unlabelled posts.

    With `output`, the vectors are saved there, and an interrupted run goes on from its checkpoint when called again.
    """
    require("train")
    from emojigraph.pretraining import embeddings, run
    from emojigraph.pretraining.recipes import recipe_named

    changes = {"backbone": backbone, "steps": steps, "max_emojis": max_emojis, "window": window, "seed": seed}
    chosen = recipe_named(recipe, objectives=_names(objectives), **changes)
    destination = _destination(output, embeddings.KIND)
    vectors = run.pretrain(_corpus(posts, text, encoding, lexicon), chosen, device, destination)
    if destination:
        vectors.save(destination)
    return vectors


def train(
    posts: Source,
    target: Any = None,
    *,
    task: str | None = None,
    preset: str | None = None,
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
    encoding: str | None = None,
    seed: int = 0,
    device: str | None = None,
    output: PathLike | None = None,
) -> "Model":
    """Pre-train on the posts, fit a predictor of `target`, and score it on rows that were held out.

    `target` is a column's name or role, or the values themselves. `corpus` adds unlabelled posts to the pre-training.
    `embeddings` take its place, or, beside a corpus, are where it starts. `test` holds the rows to score on, and
    `with_columns` names other columns to use as features. With `output`, the model and its report are saved there.
    """
    require("train")
    from emojigraph.models import model
    from emojigraph.models.settings import BUILT_IN, Settings
    from emojigraph.models.targets import choose_target
    from emojigraph.pretraining.embeddings import as_embeddings
    from emojigraph.pretraining.recipes import recipe_named

    given = None if embeddings is None else as_embeddings(embeddings)
    destination = _destination(output, model.KIND)
    table = table_of(posts, text, encoding)
    if isinstance(target, int):
        target = str(target)
    elif not isinstance(target, str | None):
        table, target = table.with_column(as_column("target", target)), "target"
    choose_target(table, target, task)  # a mistyped target should not wait for torch to load
    settings = Settings(
        target,
        task,
        _names(blocks) or (),
        tuple(dict.fromkeys(table.role_of(name) or name for name in _names(with_columns) or ())),
        recipe_named(recipe, seed=seed),
        as_lexicon(lexicon, given.lexicon if given else None),
        seed,
        device,
        text,
        preset or ("accurate" if backbone or frozen or ranker or tune else "fast"),
        backbone,
        frozen,
        emoji_tokens,
        ranker,
        tune,
        replies=table.has_replies,
    )
    if settings.preset == "accurate":
        require("tagger" if backbone == BUILT_IN else "transformers")
    tables = _others([corpus, test], text, encoding)

    from emojigraph.models import dataset, training
    from emojigraph.reports.training import emoji_verdict, render

    data = dataset.prepare(table, settings, *tables)
    read_from = " and ".join(f'"{table.roles[role]}"' for role in TEXT_ROLES if role in table.roles)
    log.info("Reading the posts in %s, and predicting %s", read_from, data.target.describe())
    settings = training.settled(settings, data)
    vectors = training.vectors_for(data, settings, given, corpus is not None, destination)
    trained, findings = training.train(data, settings, vectors, destination)
    trained = replace(trained, report=render(trained, findings, table))
    for note in findings.notes:
        log.warning("%s", note)
    log.info("Held out: %s", findings.held_out)
    guess = "Ranking by frequency" if trained.target.ranked else "A majority guess"
    log.info("%s scores %.3f. %s", guess, findings.majority.score.value, emoji_verdict(findings))
    if destination:
        trained.save(destination)
    return trained


def study(
    name: str,
    posts: Source,
    target: str | Sequence[str] | None = None,
    *,
    output: PathLike,
    task: str | None = None,
    runs: int = 5,
    labels: str | int | Sequence[int | str] = "all",
    backbone: str | Sequence[str] | None = None,
    frozen: bool = False,
    corpus: Source | None = None,
    test: Source | None = None,
    vectors: PathLike | None = None,
    recipe: str = "paper",
    steps: int | None = None,
    tune: int = 0,
    metric: str | None = None,
    reference: str | None = None,
    lexicon: LexiconSource = None,
    text: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    device: str | None = None,
) -> pl.DataFrame:
    """Run a paper's comparison, write `results.csv` and `report.html` in `output`, and return the table.

    Finished runs are kept there too, so an interrupted study goes on when it is called again.
    """
    require("studies")
    from emojigraph.models.dataset import prepare
    from emojigraph.models.settings import BUILT_IN, Settings
    from emojigraph.reports.study import render
    from emojigraph.storage import files
    from emojigraph.studies.study import cautions, conduct
    from emojigraph.studies.variants import Options, label_counts
    from emojigraph.tables.results import write

    backbones, file = _names(backbone) or (BUILT_IN,), None if vectors is None else str(vectors)
    options = Options(name, backbones, label_counts(labels), runs, steps, recipe, file, frozen, tune, metric, reference)
    folder, table = Path(output).expanduser(), table_of(posts, text, encoding)
    results, report = (files.check_output(folder / file) for file in ("results.csv", "report.html"))
    settings = Settings(None, task, lexicon=as_lexicon(lexicon), seed=seed, device=device, replies=table.has_replies)
    others, targets = _others([corpus, test], text, encoding), [target] if isinstance(target, str | None) else target
    sets = [prepare(table, replace(settings, target=one), *others) for one in dict.fromkeys(targets or [None])]
    for data in sets:
        log.info("Predicting %s, on %s held-out posts", data.target.describe(), f"{len(data.held):,}")
        data.notes.extend(cautions(data, options))
        for note in data.notes:
            log.warning("%s", note)
    outcome = conduct(sets, settings, options, folder / "runs")
    write([outcome.table], results, mark=False)
    files.write_text(report, render(name, outcome, table, sets[0]))
    return outcome.table


def report(
    posts: Source,
    output: PathLike | None = None,
    *,
    lexicon: LexiconSource = None,
    text: str | None = None,
    encoding: str | None = None,
) -> str:
    """A page on posts with no labels: their emojis, and sentiment by date, author and hashtag. Returns its HTML."""
    from emojigraph.models.model import load_model
    from emojigraph.reports.overview import render
    from emojigraph.storage import files

    if output is not None:
        if Path(output).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report is a web page. End {output} with .html.")
        files.check_output(output)
    page = render(table_of(posts, text, encoding), load_model(SHIPPED / "sentiment"), as_lexicon(lexicon))
    if output is not None:
        files.write_text(output, page)
    return page


def add_emoji_tokens(tokenizer: Any, model: Any, vectors: "Embeddings | PathLike" = "base") -> list[str]:
    """Give a Hugging Face tokenizer and model a token for every emoji and code, in place, and return the new tokens."""
    require("transformers")
    from emojigraph.pretraining import emoji_tokens
    from emojigraph.pretraining.embeddings import as_embeddings

    return emoji_tokens.add_emoji_tokens(tokenizer, model, as_embeddings(vectors))


def _corpus(posts: Source, text: str | None, encoding: str | None, lexicon: LexiconSource) -> "Terms":
    """The posts' terms. Files are read a batch at a time, and their text is not kept."""
    from emojigraph.tables.streams import from_files
    from emojigraph.text.terms import terms_in

    paths = paths_in(posts)
    tables = from_files(paths, text, encoding) if paths else table_of(posts, text, encoding).batches()
    terms = terms_in((table.texts for table in tables), as_lexicon(lexicon))
    if not len(terms.ids):
        raise InputError("The posts have no text to learn from. Name their column with --text.")
    return terms


def _others(sources: list[Source | None], text: str | None, encoding: str | None) -> list[Table | None]:
    """Further files, which need not call the posts' column as the first one does."""
    return [None if source is None else table_of(source, text and IfPresent(text), encoding) for source in sources]


def _destination(output: PathLike | None, kind: str) -> Path | None:
    """Checked before the work starts, so that an hour's run cannot end in a refusal."""
    return None if output is None else check_destination(output, kind)


def _names(listed: str | Sequence[str] | None) -> tuple[str, ...] | None:
    if isinstance(listed, str):
        listed = listed.replace("，", ",").split(",")
    return None if listed is None else tuple(dict.fromkeys(filter(None, map(str.strip, listed))))
