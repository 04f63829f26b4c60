"""Commands that use a trained model."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from emojigraph.cli import options
from emojigraph.cli.printing import first_rows, json_lines, print_encoded, print_json, print_table, to_terminal
from emojigraph.execution.cluster import on_ray
from emojigraph.progress import log

if TYPE_CHECKING:
    import polars as pl

    from emojigraph.models.model import Model
    from emojigraph.tables.table import Table

_SHOWN_CLASSES = 4
_TABLES_AHEAD = 6

ModelNames = Annotated[
    str,
    Argument(
        metavar="MODEL", help="A folder from train, or a ready model such as sentiment. Join several with commas."
    ),
]
Top = Annotated[int, Option(min=1, metavar="N", help="How many categories of a ranking to show or score.")]


def predict(
    names: ModelNames,
    files: options.FilesOrInput = None,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the input's columns and the results to .csv, .xlsx, .parquet, or as parts in DIR/.",
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    top: Top = 6,
    embeddings: options.Community = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    timezone: options.Timezone = None,
    device: options.Device = None,
    ray: options.Ray = None,
) -> None:
    """Predict each post's label, with probabilities."""
    from emojigraph.execution.parallel import mapped
    from emojigraph.models.loading import load_model
    from emojigraph.tables import parts, writers

    models = {
        name: load_model(name, device, embeddings)
        for name in ([names] if Path(names).is_dir() else map(str.strip, names.split(",")))
    }
    reading = options.read_options(text, column, encoding, timezone)
    for model in models.values():
        reading = reading.over(model.reader.options)
    is_heavy = any(model.predictor.IS_HEAVY for model in models.values())
    if output and output.endswith(("/", os.sep)):
        with on_ray(ray):
            results, paths = partial(_results, models, top, True), list(map(Path, files or ()))
            return parts.write_parts(paths, reading, results, Path(output), overwrite, is_heavy)
    file = writers.results_file(output, overwrite) if output else None
    tables = options.stream_from(files, reading, whole=any(model.reader.columns for model in models.values()))
    tables = _noting_gaps(list(models.values()), tables)
    if not output and to_terminal():
        return _show(model, *first_rows(tables), top) if len(models) == 1 else _show_all(models, *first_rows(tables))
    if is_heavy:
        tables = _paced(tables, bool(files), model.quicker_twin if len(models) == 1 else None)
    with on_ray(ray):
        if file:
            batches = mapped(partial(_frames, models, top), tables, not is_heavy)
            writers.write_beside(batches, file, partial(writers.with_predictions, destination=file.name))
        else:
            print_encoded(mapped(partial(_lines, models, top), tables, not is_heavy))


def _paced(tables: Iterator["Table"], read_ahead: bool, quicker: str | None) -> Iterator["Table"]:
    """Reading takes no time beside such a model, and tells how many posts there are in all but the largest files."""
    from emojigraph.models.pacing import paced

    first = list(islice(tables, _TABLES_AHEAD * read_ahead))
    total = sum(map(len, first)) if 0 < len(first) < _TABLES_AHEAD else None
    return paced(chain(first, tables), total, quicker)


def _noting_gaps(models: list["Model"], tables: Iterable["Table"]) -> Iterator["Table"]:
    from emojigraph.tables.notes import Notes

    notes, read = Notes(), {part for model in models for part in model.reader.parts}
    for table in tables:
        empty = table.rows.filter(table.reading(read).texts.str.contains(r"^\s*$")).to_list()
        notes.rows(empty, "There is no text in ", f"{f' of {table.source}' * table.is_file}, so there is no label.")
        for part in (part for part in table.parts if part not in read):
            notes.add(f'The model was trained with no {part}, so it does not read "{table.roles[part]}".')
        for role in (role for model in models if not model.is_from_ready for role in model.reader.parts):
            if role not in table.roles and table.original.width > 1:
                notes.add(f"The model also reads a post's {role}. If {table.source} has one, add --column {role}=NAME.")
        yield table
    for note in notes:
        log.warning("%s", note)


def _results(models: dict[str, "Model"], top: int, always_warns: bool, table: "Table") -> "pl.DataFrame":
    """With several models, each column starts with its model's name."""
    import polars as pl

    frames = []
    for name, model in models.items():
        scored = model.scored(table)
        frame = replace(scored, always_warns=scored.always_warns or always_warns).frame(top)
        frames.append(frame.select(pl.all().name.prefix(f"{name}_" if len(models) > 1 else "")))
    return pl.concat(frames, how="horizontal")


def _frames(models: dict[str, "Model"], top: int, table: "Table") -> tuple["pl.DataFrame", "pl.DataFrame"]:
    return table.original, _results(models, top, False, table)


def _lines(models: dict[str, "Model"], top: int, table: "Table") -> bytes:
    if len(models) == 1:
        return next(iter(models.values())).scored(table).json_lines(top, table.rows)
    rows = zip(table.rows, *(model.predict(table, top) for model in models.values()), strict=True)
    return json_lines(dict(zip(["row", *models], row, strict=True)) for row in rows)


def _show_all(models: dict[str, "Model"], tables: list["Table"], total: int) -> None:
    def rows(table: "Table") -> Iterator[tuple[object, ...]]:
        labels = (
            [f"{p.label or ''}{'?' * ('warning' in p)}" for p in model.predict(table)] for model in models.values()
        )
        return zip(table.rows, *labels, table.texts, strict=True)

    print_table(["row", *models, "text"], chain.from_iterable(map(rows, tables)), total)


def _show(model: "Model", tables: list["Table"], total: int, top: int) -> None:
    from emojigraph.tables.notes import name_rows

    rows = [row for table in tables for row in zip(table.rows, model.predict(table, top), table.texts, strict=True)]
    if model.target.ranked or len(model.classes) > _SHOWN_CLASSES:
        cells = (
            (row, " ".join(p.get("categories", ())) or p.label, p.probabilities.get(p.label), post)
            for row, p, post in rows
        )
        print_table(["row", "label", "probability", "text"], cells, total)
    else:
        every = ((row, p.label, *map(p.probabilities.get, model.classes), post) for row, p, post in rows)
        print_table(["row", "label", *model.classes, "text"], every, total)
    if flagged := {row: p.warning for row, p, _ in rows if "warning" in p}:
        log.warning("%s: %s", name_rows(list(flagged)).capitalize(), next(iter(flagged.values())))


def evaluate(
    name: options.ModelName,
    files: options.Files,
    as_json: options.AsJson = False,
    errors: Annotated[str | None, Option(metavar="FILE", help="Write the mistakes, most confident first.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the --errors file whatever it holds.")] = False,
    target: Annotated[str | None, Option(metavar="COLUMN", help="The true values, if renamed.")] = None,
    top: Top = 6,
    embeddings: options.Community = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    timezone: options.Timezone = None,
    device: options.Device = None,
) -> None:
    """Score a model on labelled posts, with 95% intervals."""
    from emojigraph.api.arguments import table_of
    from emojigraph.models.loading import load_model
    from emojigraph.tables import writers

    model = load_model(name, device, embeddings)
    file = writers.results_file(errors, overwrite) if errors else None
    reading = options.read_options(text, column, encoding, timezone).over(model.reader.options)
    table = table_of(list(map(Path, files)), reading)
    if file:
        writers.write(model.mistakes(table, target), file)
    scores = model.evaluate(table, target, top)
    for note in scores.notes:
        log.warning("%s", note)
    if as_json:
        return print_json(scores.to_dict())
    print(f"{scores.rows:,} rows", end="\n\n")
    rows = [
        (name, s.value, s.low, s.high, scores.chance[name].value, scores.by_frequency[name].value)
        for name, s in scores.metrics.items()
    ]
    print_table(["metric", "score", "from", "to", "by chance", "by frequency"], rows)
    print(f"\nThat is {'' if scores.beats_chance else 'not '}measurably better than guessing.", end="\n\n")
    by_class = [(label, *row.values()) for label, row in scores.classes.items()]
    print_table(["class", *next(iter(scores.classes.values()))], by_class)


def review(
    name: options.ModelName,
    files: options.Files,
    output: Annotated[str, Option("--output", "-o", metavar="SHEET", help="The .xlsx or .csv file to fill in.")],
    overwrite: options.Overwrite = False,
    count: Annotated[int, Option(min=1, metavar="N", help="How many rows to pick.")] = 50,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    timezone: options.Timezone = None,
    seed: options.Seed = 0,
) -> None:
    """Pick the rows most worth labelling next, as a sheet that train reads back."""
    from emojigraph.api.arguments import table_of
    from emojigraph.models.loading import load_model
    from emojigraph.tables import writers

    model, file = load_model(name), writers.results_file(output, overwrite)
    reading = options.read_options(text, column, encoding, timezone).over(model.reader.options)
    writers.write(sheet := model.review(table_of(list(map(Path, files)), reading), count, seed), file)
    target = model.target.column
    print(f'Wrote {len(sheet):,} rows. Fill in "{target}" with one of: {", ".join(model.classes)}. Then run:')
    earlier = f"--from {_quoted(name)}" if model.card or model.settings.get("start") else "YOUR_EARLIER_FILES"
    earlier += f" --corpus {_quoted(files[0])}" * ("other" in model.classes and not model.is_from_ready)
    print(f"  emojigraph train {_quoted(output)} {earlier} --target {_quoted(target)} -o MODEL")


def _quoted(word: str) -> str:
    """Double quotes serve in every shell."""
    return word if re.fullmatch(r"[\w./\\:~-]+", word) else f'"{word}"'
