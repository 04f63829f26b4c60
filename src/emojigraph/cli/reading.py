"""Commands that show how files and posts are read."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import orjson
from typer import Option

import emojigraph
from emojigraph.cli import options
from emojigraph.cli.printing import first_rows, print_bytes, print_json, print_table, to_terminal
from emojigraph.execution.cluster import on_ray

if TYPE_CHECKING:
    import polars as pl

    from emojigraph.tables.table import Table
    from emojigraph.text.lexicon import Lexicon
    from emojigraph.text.tokens import Post

_BATCH_BYTES = 4_000_000  # of text; its tokens take twenty times as much


def inspect(
    files: options.Files,
    as_json: options.AsJson = False,
    lexicon: options.LexiconFile = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    timezone: options.Timezone = None,
) -> None:
    """Show how a file is read: its rows, its columns' roles, and what was skipped."""
    paths, columns = [Path(file) for file in files], options.roles_of(column)
    found = emojigraph.inspect(paths, text=text, columns=columns, encoding=encoding, timezone=timezone, lexicon=lexicon)
    if as_json:
        return print_json(found)
    source, empty = found["source"], found["empty_texts"]
    print(
        f"{found['rows']:,} rows",
        f" from {source}" * bool(source),
        f", {empty:,} with no text" * bool(empty),
        "\n",
        sep="",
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
    files: options.FilesOrInput = None,
    output: options.Results = None,
    overwrite: options.Overwrite = False,
    emojis: Annotated[
        Literal["keep", "remove", "translate"] | None,
        Option(help="Write each post back as text, with its emojis so treated."),
    ] = None,
    lower: Annotated[bool, Option("--lower", help="Write each post back in lower case.")] = False,
    placeholders: Annotated[
        bool, Option("--placeholders", help="Write each post back with <user>, <number>, <url> and single spaces.")
    ] = False,
    lexicon: options.LexiconFile = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    ray: options.Ray = None,
) -> None:
    """Split posts into tokens, and find their emojis and hashtags."""
    from emojigraph.execution.parallel import mapped
    from emojigraph.tables import writers
    from emojigraph.tables.lexicon_file import as_lexicon

    file = writers.results_file(output, overwrite) if output else None
    rewrites = emojis or lower or placeholders
    render = methodcaller("render", emojis or "keep", lower=lower, placeholders=placeholders) if rewrites else None
    job = _Tokenizing(as_lexicon(lexicon), render)
    tables = options.stream_from(files, options.read_options(text, column, encoding), _BATCH_BYTES, exact=True)
    if not output and to_terminal():
        shown, total = first_rows(tables)
        rows = [(n, *row) for table in shown for n, row in zip(table.rows, job.columns(table).rows(), strict=True)]
        cells = ([" ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in rows)
        return print_table(["row", "tokens", "emojis", "hashtags", *["rewritten"] * bool(render)], cells, total)
    with on_ray(ray):
        if file:
            writers.write_beside(mapped(job.frames, tables), file)
        else:
            print_bytes(mapped(job.lines, tables))


@dataclass(frozen=True)
class _Tokenizing:
    lexicon: "Lexicon"
    render: Callable[["Post"], str] | None

    def lines(self, table: "Table") -> Any:
        from emojigraph.text.token_json import as_json

        posts = emojigraph.tokenize(table, lexicon=self.lexicon)
        texts = (b'"text":%s,' % orjson.dumps(self.render(post)) for post in posts) if self.render else repeat(b"")
        return as_json(posts, [b'{"row":%d,%s' % pair for pair in zip(table.rows, texts, strict=False)], b"\n")

    def columns(self, table: "Table") -> "pl.DataFrame":
        posts = emojigraph.tokenize(table, lexicon=self.lexicon)
        return posts.to_frame(rewritten=list(map(self.render, posts))) if self.render else posts.to_frame()

    def frames(self, table: "Table") -> tuple["pl.DataFrame", "pl.DataFrame"]:
        return table.original, self.columns(table)
