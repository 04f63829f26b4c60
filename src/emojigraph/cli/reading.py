"""Commands that show how files and posts are read."""

from pathlib import Path

from emojigraph.cli.options import AsJson, Encoding, Files, FilesOrInput, Results, Text, posts_from
from emojigraph.cli.printing import TERMINAL_ROWS, print_json, print_lines, print_table, to_terminal


def inspect(files: Files, as_json: AsJson = False, text: Text = None, encoding: Encoding = None) -> None:
    """Show how a file is read: its rows, its columns' roles, and what was skipped."""
    from emojigraph import api

    found = api.inspect([Path(file) for file in files], text=text, encoding=encoding)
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
    for note in found["notes"]:
        print(note)


def tokenize(files: FilesOrInput = None, output: Results = None, text: Text = None, encoding: Encoding = None) -> None:
    """Split posts into tokens, and find their emojis and hashtags."""
    import polars as pl

    from emojigraph import api
    from emojigraph.tables import results

    table = posts_from(files, text, encoding)
    posts = api.tokenize(table)
    if output:
        lists = {"tokens": posts.strings, "emojis": posts.emojis, "hashtags": posts.hashtags}
        results.write(
            results.beside(table.original, pl.DataFrame(lists, dict.fromkeys(lists, pl.List(pl.String)))), output
        )
    elif to_terminal():
        shown = posts[:TERMINAL_ROWS]
        columns = ([" ".join(row) for row in rows] for rows in (shown.strings, shown.emojis, shown.hashtags))
        print_table(["row", "tokens", "emojis", "hashtags"], zip(table.rows, *columns, strict=False), len(table))
    else:
        print_lines({"row": row} | post.to_dict() for row, post in zip(table.rows, posts, strict=True))
