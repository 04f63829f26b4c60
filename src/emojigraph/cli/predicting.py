"""Commands that use a trained model."""

from typing import Annotated

from typer import Option

from emojigraph.cli.options import AsJson, Device, Encoding, Files, FilesOrInput, ModelName, Results, Text, posts_from
from emojigraph.cli.printing import TERMINAL_ROWS, print_json, print_lines, print_table, to_terminal
from emojigraph.progress import log

Top = Annotated[int, Option(min=1, metavar="N", help="How many categories of a ranking to show or score.")]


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
    from emojigraph.models.model import load_model
    from emojigraph.tables import results
    from emojigraph.tables.sheet import name_rows

    model = load_model(name, device)
    if output:
        results.check_results_path(output)
    table = posts_from(files, text or model.text_column, encoding)
    if empty := [row for row, post in zip(table.rows, table.texts, strict=True) if not post.strip()]:
        log.warning("There is no text in %s, so the result there is only a guess.", name_rows(empty))
    if output:
        results.write(results.with_predictions(table.original, model.predict_frame(table, top), output), output)
    elif to_terminal():
        shown = table.take(slice(TERMINAL_ROWS))
        predictions = model.predict(shown, top)
        rows = zip(shown.rows, predictions, shown.texts, strict=True)
        cells = (
            (row, " ".join(p.get("categories", [p.label])), p.probabilities[p.label], post) for row, p, post in rows
        )
        print_table(["row", "label", "probability", "text"], cells, len(table))
        if flagged := {row: p.warning for row, p in zip(shown.rows, predictions, strict=True) if "warning" in p}:
            log.warning("%s: %s", name_rows(list(flagged)).capitalize(), next(iter(flagged.values())))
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
    from emojigraph.models.model import load_model
    from emojigraph.tables import results

    model = load_model(name, device)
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
