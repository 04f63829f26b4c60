"""Commands that use a trained model."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from emojigraph.cli.options import (
    AsJson,
    Device,
    Encoding,
    Files,
    FilesOrInput,
    ModelName,
    Ray,
    Results,
    Text,
    stream_from,
)
from emojigraph.cli.printing import first_rows, print_encoded, print_json, print_table, to_terminal
from emojigraph.cluster import on_ray
from emojigraph.progress import log

if TYPE_CHECKING:
    import polars as pl

    from emojigraph.models.model import Model
    from emojigraph.tables.table import Table

Top = Annotated[int, Option(min=1, metavar="N", help="How many categories of a ranking to show or score.")]


def predict(
    name: ModelName,
    files: FilesOrInput = None,
    output: Results = None,
    top: Top = 6,
    text: Text = None,
    encoding: Encoding = None,
    device: Device = None,
    ray: Ray = None,
) -> None:
    """Predict each post's label, with probabilities."""
    from emojigraph.models.loading import load_model
    from emojigraph.parallel import mapped
    from emojigraph.tables import results

    model = load_model(name, device)
    if output:
        results.check_results_path(output)
    whole = bool(model.settings["columns"])
    tables = _noting_empty(stream_from(files, text or model.text_column, encoding, whole=whole))
    if not output and to_terminal():
        return _show(model, *first_rows(tables), top)
    with on_ray(ray):
        if output:
            results.write(mapped(partial(_frame, model, top, output), tables, model.is_linear), output)
        else:
            print_encoded(mapped(partial(_lines, model, top), tables, model.is_linear))


def _noting_empty(tables: Iterable["Table"]) -> Iterator["Table"]:
    from emojigraph.tables.notes import Notes

    notes = Notes()
    for table in tables:
        empty = table.rows.filter(table.texts.str.strip_chars() == "").to_list()
        notes.rows(empty, "There is no text in ", ", so the result there is only a guess.")
        yield table
    for note in notes:
        log.warning("%s", note)


def _frame(model: "Model", top: int, output: str, table: "Table") -> "pl.DataFrame":
    from emojigraph.tables.results import with_predictions

    return with_predictions(table.original, model.predict_frame(table, top), output)


def _lines(model: "Model", top: int, table: "Table") -> bytes:
    return model.scored(table).json_lines(top, table.rows)


def _show(model: "Model", tables: list["Table"], total: int, top: int) -> None:
    from emojigraph.tables.notes import name_rows

    rows = [row for table in tables for row in zip(table.rows, model.predict(table, top), table.texts, strict=True)]
    cells = ((row, " ".join(p.get("categories", [p.label])), p.probabilities[p.label], post) for row, p, post in rows)
    print_table(["row", "label", "probability", "text"], cells, total)
    if flagged := {row: p.warning for row, p, _ in rows if "warning" in p}:
        log.warning("%s: %s", name_rows(list(flagged)).capitalize(), next(iter(flagged.values())))


def evaluate(
    name: ModelName,
    files: Files,
    as_json: AsJson = False,
    errors: Annotated[str | None, Option(metavar="FILE", help="Write the mistakes, most confident first.")] = None,
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="The true values, if named unlike in training.")
    ] = None,
    top: Top = 6,
    text: Text = None,
    encoding: Encoding = None,
    device: Device = None,
) -> None:
    """Score a model on labelled posts, with 95% intervals."""
    from emojigraph.api.arguments import table_of
    from emojigraph.models.loading import load_model
    from emojigraph.tables import results

    model = load_model(name, device)
    if errors:
        results.check_results_path(errors)
    table = table_of([Path(file) for file in files], text or model.text_column, encoding)
    if errors:
        results.write([model.mistakes(table, target)], errors)
    scores = model.evaluate(table, target, top)
    for note in scores.notes:
        log.warning("%s", note)
    if as_json:
        return print_json(scores.to_dict())
    print(f"{scores.rows:,} rows", end="\n\n")
    rows = [(name, s.value, s.low, s.high, scores.by_frequency[name].value) for name, s in scores.metrics.items()]
    print_table(["metric", "score", "from", "to", "by frequency"], rows)
    print()
    print_table(
        ["class", *next(iter(scores.classes.values()))], [(n, *row.values()) for n, row in scores.classes.items()]
    )
