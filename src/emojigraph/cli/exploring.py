"""Commands that need no training."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import emojigraph
from emojigraph.cli import options
from emojigraph.cli.printing import TERMINAL_ROWS, print_encoded, print_json, print_lines, print_table, to_terminal
from emojigraph.errors import InputError, require
from emojigraph.progress import log


def explain(
    name: options.ModelName,
    text: Annotated[str, Argument(metavar="TEXT", help="One post.")],
    label: Annotated[str | None, Option(metavar="CLASS", help="The class to explain. Default: the label.")] = None,
    fields: Annotated[
        list[str] | None,
        Option("--with", metavar="COLUMN=VALUE", help="The post's title, its reply, or a column. Repeatable."),
    ] = None,
    as_json: options.AsJson = False,
    embeddings: options.Community = None,
    device: options.Device = None,
) -> None:
    """Show what each word and emoji added to a prediction."""
    from emojigraph.models.loading import load_model

    if wrong := [field for field in fields or [] if "=" not in field]:
        raise InputError(f'--with "{wrong[0]}" has no value. Write it as {wrong[0]}=VALUE.')
    record = dict(field.split("=", 1) for field in fields or [])
    model = load_model(name, device, embeddings)
    model.reader.check_fields(record)
    found = model.explain(record | {"text": text} if record else [text], label)
    if as_json or not to_terminal():
        return print_lines([found])
    own, plain = (
        f"{p.label} ({p.probabilities[p.label]:.1%})" if p.label else "no text, so no label"
        for p in (found, found.without_emojis)
    )
    print(f"{own}. {found.get('warning', '')}")
    if found.label is None:
        return None
    print(f"Without emojis: {plain}", end="\n\n")
    rows = [(part["text"], part["kind"], f"{part['contribution']:+.3f}") for part in found.contributions]
    rows += [("(an empty post)", "", f"{found.base:+.3f}"), ("(the score)", "", f"{found.score:+.3f}")]
    print_table(["token", "kind", f"towards {found.explained}"], rows)
    for suggestion in found.get("emojis_to_add", []):
        print(f"\n{suggestion['note']}")


def report(
    files: options.Files,
    output: Annotated[str, Option("--output", "-o", metavar="PAGE", help="The HTML file to write.")] = "report.html",
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare the groups in this column, such as brands.")
    ] = None,
    overwrite: options.Overwrite = False,
    lexicon: options.LexiconFile = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    timezone: options.Timezone = None,
) -> None:
    """Write a page on an export with no labels: its sentiment, themes, trends and emojis."""
    emojigraph.report(**options.as_keywords(locals()))
    log.info("The page quotes posts, so mind who gets it.")


def themes(
    files: options.Files,
    count: Annotated[
        int | None, Option(min=1, metavar="N", help="Find this many at most. Default: more for more posts.")
    ] = None,
    output: options.Results = None,
    overwrite: options.Overwrite = False,
    lexicon: options.LexiconFile = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
) -> None:
    """Find what the posts are about, and give each row's theme."""
    from emojigraph.api.arguments import table_of
    from emojigraph.tables import writers

    file = writers.results_file(output, overwrite) if output else None
    table = table_of(list(map(Path, files)), options.read_options(text, column, encoding))
    found = emojigraph.themes(table, count, lexicon=lexicon)
    if file:
        writers.write_beside([(table.original, found.select("theme"))], file)
    elif to_terminal():
        rows = found.with_columns(text=table.texts).head(TERMINAL_ROWS)
        print_table(rows.columns, rows.rows(), len(table))
    else:
        print_encoded([writers.json_lines(found)])


def models(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Show this model's card.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the ready models, which need no training and no download."""
    from emojigraph.models.loading import cards

    found = cards()
    if name is not None and name not in found:
        raise InputError(f'There is no ready model "{name}". Choose from: {", ".join(found)}.')
    if as_json:
        print_json(found[name] if name else found)
    elif name:
        for heading, value in found[name].items():
            lines = [value] if isinstance(value, str) else value
            print(
                heading.capitalize(),
                *(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    ") for line in lines),
                sep="\n",
            )
    elif to_terminal():
        print_table(
            ["model", "predicts", "languages"],
            [(n, c["predicts"], ", ".join(c["languages"])) for n, c in found.items()],
        )
        print("\nemojigraph models NAME shows a model's data, licences, score and limits.")
    else:
        print_lines({"name": name} | card for name, card in found.items())


def serve(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL]...", help="Folders written by train, served beside the ready models."),
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback lets anyone in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    device: options.Device = None,
) -> None:
    """Serve predictions over HTTP, and the explorer page."""
    require("serve")
    from emojigraph.serve.server import run

    run(names or [], host, port, device)
