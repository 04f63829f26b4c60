"""Commands that show how files and posts are read."""

from operator import methodcaller
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from emojigraph.cli.options import AsJson, Encoding, Files, FilesOrInput, LexiconFile, Results, Text, posts_from
from emojigraph.cli.printing import TERMINAL_ROWS, print_encoded, print_json, print_table, to_terminal


def inspect(
    files: Files, as_json: AsJson = False, lexicon: LexiconFile = None, text: Text = None, encoding: Encoding = None
) -> None:
    """Show how a file is read: its rows, its columns' roles, and what was skipped."""
    from emojigraph import api

    found = api.inspect([Path(file) for file in files], text=text, encoding=encoding, lexicon=lexicon)
    if as_json:
        return print_json(found)
    print(
        f"{found['rows']:,} rows" + (f", {found['empty_texts']:,} with no text" if found["empty_texts"] else ""),
        end="\n\n",
    )
    print_table(["role", "column"], found["columns"].items())
    if found["other_columns"]:
        print(f"Other columns: {', '.join(found['other_columns'])}")
    print()
    print_table(list(found["columns"]), [row.values() for row in found["preview"]])
    if codes := found["unknown_codes"]:
        print("\nBracket codes that no lexicon knows. Give them meanings with --lexicon:")
        print_table(["code", "uses"], codes.items())
    for note in found["notes"]:
        print(note)


def tokenize(
    files: FilesOrInput = None,
    output: Results = None,
    emojis: Annotated[
        Literal["keep", "remove", "translate"] | None,
        Option(help="Write each post back as text, with its emojis so treated."),
    ] = None,
    lower: Annotated[bool, Option("--lower", help="Write each post back in lower case.")] = False,
    placeholders: Annotated[
        bool, Option("--placeholders", help="Write each post back with <user>, <number>, <url> and single spaces.")
    ] = False,
    lexicon: LexiconFile = None,
    text: Text = None,
    encoding: Encoding = None,
) -> None:
    """Split posts into tokens, and find their emojis and hashtags."""
    import polars as pl

    from emojigraph import api
    from emojigraph.tables import results

    table = posts_from(files, text, encoding)
    posts = api.tokenize(table, lexicon=lexicon)
    rewrites = bool(emojis or lower or placeholders)
    render = methodcaller("render", emojis or "keep", lower=lower, placeholders=placeholders)
    if not output and not to_terminal():
        rewritten = {"text": list(map(render, posts))} if rewrites else {}
        return print_encoded(posts.json_lines({"row": table.rows.to_list()} | rewritten))
    shown = posts if output else posts[:TERMINAL_ROWS]
    lists = {"tokens": shown.strings, "emojis": shown.emojis, "hashtags": shown.hashtags}
    frame = pl.DataFrame(lists, dict.fromkeys(lists, pl.List(pl.String)))
    if rewrites:
        frame = frame.with_columns(rewritten=pl.Series(list(map(render, shown)), dtype=pl.String))
    if output:
        results.write(results.beside(table.original, frame), output)
    else:
        cells = frame.with_columns(pl.col(list(lists)).list.join(" ")).iter_rows()
        print_table(["row", *frame.columns], ((n, *row) for n, row in zip(table.rows, cells, strict=False)), len(table))
