"""Commands that use a trained model."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from emojigraph.cli.options import AsJson, Device, Encoding, Files, FilesOrInput, ModelName, Results, Text, posts_from
from emojigraph.cli.printing import TERMINAL_ROWS, print_json, print_lines, print_table, to_terminal
from emojigraph.errors import InputError
from emojigraph.progress import log

if TYPE_CHECKING:
    from emojigraph.models.model import Model

Top = Annotated[int, Option(min=1, metavar="N", help="How many categories of a ranking to show or score.")]


def _load(name: str, device: str | None) -> "Model":
    from emojigraph.models.model import Model, load

    model = load(name, device)
    if not isinstance(model, Model):
        raise InputError(f"{name} holds vectors, not a model. Make one with: emojigraph train FILE --embeddings {name}")
    return model


def predict(
    name: ModelName,
    files: FilesOrInput = None,
    output: Results = None,
    top: Top = 6,
    text: Text = None,
    encoding: Encoding = None,
    device: Device = None,
) -> None:
    """Predict each post's label, with probabilities."""
    from emojigraph.tables import results
    from emojigraph.tables.sheet import name_rows

    model = _load(name, device)
    if output:
        results.check_results_path(output)
    table = posts_from(files, text or model.text_column, encoding)
    if empty := table.rows.filter(table.texts.str.strip_chars() == "").to_list():
        log.warning("There is no text in %s, so the result there is only a guess.", name_rows(empty))
    if output:
        results.write_predictions(table.original, model.predict_frame(table, top), output)
    elif to_terminal():
        shown = table.take(slice(TERMINAL_ROWS))
        rows = zip(shown.rows, model.predict(shown, top), shown.texts, strict=True)
        cells = (
            (row, " ".join(p.get("categories", [p.label])), p.probabilities[p.label], post) for row, p, post in rows
        )
        print_table(["row", "label", "probability", "text"], cells, len(table))
    else:
        print_lines({"row": row} | result for row, result in zip(table.rows, model.predict(table, top), strict=True))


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
    from emojigraph.tables import results

    model = _load(name, device)
    table = posts_from(files, text or model.text_column, encoding)
    if errors:
        results.write(model.mistakes(table, target), errors)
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
