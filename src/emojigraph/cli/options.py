"""The arguments and options that several commands share."""

import os
import sys
from collections.abc import Iterator
from glob import glob
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from emojigraph.errors import InputError
from emojigraph.progress import log

if TYPE_CHECKING:
    from emojigraph.tables.roles.options import ReadOptions
    from emojigraph.tables.table import Table

_FORMATS = "CSV, TSV, xlsx, JSON, JSON Lines, Parquet or text"


def _expanded(names: list[str] | None) -> list[str] | None:
    """Windows' shells pass a pattern such as `*.csv` on as it is."""

    def matches(name: str) -> list[str]:
        return [name] if os.path.exists(name) else sorted(glob(os.path.expanduser(name).replace("[", "[[]"))) or [name]  # noqa: PTH110, PTH111, PTH207

    return names and [match for name in names for match in matches(name)]


Files = Annotated[list[str], Argument(metavar="FILE...", callback=_expanded, help=f"Posts, as {_FORMATS}.")]
FilesOrInput = Annotated[
    list[str] | None,
    Argument(
        metavar="[FILE]...",
        callback=_expanded,
        help=f"Posts, as {_FORMATS}. With none, a post a line on standard input.",
    ),
]
ModelName = Annotated[str, Argument(metavar="MODEL", help="A folder from train, or a ready model such as sentiment.")]
VectorsName = Annotated[str, Argument(metavar="VECTORS", help="A folder written by pretrain or train, or base.")]
Text = Annotated[str | None, Option(metavar="COLUMN", help="The column that holds the posts.")]
Column = Annotated[
    list[str] | None,
    Option(
        "--column", metavar="ROLE=NAME", help="A role's column, as in likes=hearts, or title= for none. Repeatable."
    ),
]
Timezone = Annotated[
    str | None,
    Option(metavar="ZONE", help="Count days and hours in this zone, such as Asia/Shanghai. Default: the file's."),
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The files' encoding, such as gb18030.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The same input and seed give the same result.")]
Device = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda or, to predict, cpu-int8. Default: the best.")]
RecipeName = Annotated[str, Option(metavar="default|paper", help="The pre-training settings.")]
LexiconFile = Annotated[str | None, Option(metavar="FILE", help="Your own slang and emoji codes, one a line.")]
Task = Annotated[
    str | None,
    Option(metavar="label|popularity|ranking|emoji", help="Default: follows from the target. emoji needs none."),
]
Corpus = Annotated[list[Path] | None, Option(metavar="FILE", help="More unlabelled posts. Repeatable.")]
Test = Annotated[Path | None, Option(metavar="FILE", help="Score on these rows instead of holding some out.")]
Community = Annotated[
    str | None,
    Option("--embeddings", metavar="VECTORS", help="Read emojis as in the posts that pretrain made these from."),
]
Tune = Annotated[int, Option(min=0, metavar="N", help="Try N settings of the LightGBM ranker.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS|local", help="Share the work on a Ray cluster, or locally.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the -o file whatever it holds.")]
OverwriteFolder = Annotated[bool, Option("--overwrite", help="Write into any -o folder. Its other files stay.")]
Folder = Annotated[str, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Results = Annotated[
    str | None,
    Option(
        "--output", "-o", metavar="FILE", help="Write the input's columns and the results to .csv, .xlsx or .parquet."
    ),
]


def as_keywords(arguments: dict[str, Any]) -> dict[str, Any]:
    """A command's arguments as its library twin takes them."""
    keywords = {
        name: None if value == [] else value
        for name, value in arguments.items()
        if name not in ("files", "column", "ray")
    }
    return keywords | {"posts": [Path(file) for file in arguments["files"]], "columns": roles_of(arguments["column"])}


def roles_of(pairs: list[str] | None) -> dict[str, str | None]:
    from emojigraph.tables.roles.options import roles_in

    return roles_in(pairs or [])


def read_options(
    text: str | None, column: list[str] | None, encoding: str | None, timezone: str | None = None
) -> "ReadOptions":
    from emojigraph.tables.roles.options import ReadOptions

    return ReadOptions.of(text, roles_of(column), encoding, timezone)


def _are_files(files: list[str] | None, options: "ReadOptions") -> bool:
    """Whether the posts are in files, rather than on standard input."""
    from emojigraph.tables.roles.options import IfPresent

    if files and " " in files[0] and not Path(files[0]).suffix and not os.path.exists(files[0]):  # noqa: PTH110
        raise InputError('That is no file. A single post goes on standard input: echo "the post" | emojigraph …')
    if files and files != ["-"]:
        return True
    if any(name and not isinstance(name, IfPresent) for name in options.columns.values()):
        raise InputError("Standard input is a post a line, with no columns. Drop --text and --column, or name a file.")
    if sys.stdin.isatty():
        log.info("Type a post a line, and end with Ctrl-D (Ctrl-Z on Windows).")
    return False


def stream_from(
    files: list[str] | None,
    options: "ReadOptions",
    most_bytes: int | None = None,
    whole: bool = False,
    exact: bool = False,
) -> Iterator["Table"]:
    """The posts, a batch at a time. `whole` reads the files first, for a column that only all its cells make clear.

    `exact` leaves the lines of standard input as they are, even where they are garbled.
    """
    from emojigraph.api.arguments import table_of
    from emojigraph.tables import streams

    paths = [Path(file) for file in files or ()]
    if not _are_files(files, options):
        stdin = cast(BufferedIOBase, sys.stdin.buffer)
        tables = streams.from_lines(stdin, "Standard input", options.encoding, not exact)
    else:
        tables = iter([table_of(paths, options)]) if whole else streams.from_files(paths, options)
    return (batch for table in tables for batch in table.batches(most_bytes))
