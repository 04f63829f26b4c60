"""Commands that use pre-trained vectors."""

from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from emojigraph.cli import options
from emojigraph.cli.printing import print_encoded, print_lines, print_table, to_terminal
from emojigraph.errors import InputError
from emojigraph.execution.cluster import on_ray

if TYPE_CHECKING:
    import polars as pl

    from emojigraph.encoders.embeddings import Embeddings
    from emojigraph.tables.table import Table

_BATCH_BYTES = 2_000_000  # of text; its vectors take ten times as much


def embed(
    name: options.VectorsName,
    files: options.FilesOrInput = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="A .npy array, or a .parquet, .csv or .xlsx table.")
    ] = None,
    overwrite: options.Overwrite = False,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    ray: options.Ray = None,
) -> None:
    """Give each post a vector."""
    from emojigraph.encoders.embeddings import as_embeddings
    from emojigraph.execution.parallel import mapped
    from emojigraph.tables import writers

    vectors = as_embeddings(name)
    file = writers.results_file(output, overwrite, ".npy") if output else None
    tables = options.stream_from(files, options.read_options(text, column, encoding), _BATCH_BYTES)
    with on_ray(ray):
        if file:
            batches = mapped(partial(_frames, vectors), tables)
            writers.write_beside(batches, file, partial(writers.with_vectors, destination=file.name))
        else:
            print_encoded(mapped(partial(_lines, vectors), tables))


def _frames(vectors: "Embeddings", table: "Table") -> tuple["pl.DataFrame", "pl.DataFrame"]:
    import polars as pl

    return table.original, pl.DataFrame({"vector": vectors.embed(table)})


def _lines(vectors: "Embeddings", table: "Table") -> bytes:
    import polars as pl

    from emojigraph.tables.writers import json_lines

    return json_lines(pl.DataFrame({"row": table.rows, "vector": vectors.embed(table).round(6)}))


def similar(
    name: options.VectorsName,
    token: Annotated[str | None, Argument(metavar="TOKEN", help="An emoji or a word.")] = None,
    against: Annotated[str | None, Option(metavar="VECTORS", help="Another corpus's, to compare with.")] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many emojis, and how many words.")] = 10,
) -> None:
    """List the nearest emojis and words."""
    from emojigraph.encoders.embeddings import as_embeddings

    if against:
        return _print_comparison(as_embeddings(name).compare(against, token, top), name, against)
    if token is None:
        raise InputError("Name an emoji or a word, or compare two corpora with --against.")
    found = as_embeddings(name).similar(token, top)
    if to_terminal():
        print_table(["token", "similarity", "kind"], found)
    else:
        print_lines(neighbour._asdict() for neighbour in found)


def _print_comparison(found: dict[str, Any], name: str, against: str) -> None:
    if not to_terminal():
        return print_lines([found])
    if "token" in found:
        print(f"{found['token']} differs by {found['change']:.3f}, where 0 is the same use and 1 is unrelated.")
        if found["rare"]:
            print("It stands in only {:,} and {:,} posts, too few to go by.".format(*found["posts"]))
        sides = (
            [n["token"] for n in found[side] if n["kind"] == kind]
            for kind in ("emoji", "word")
            for side in ("here", "there")
        )
        print_table(
            [f"{kind} in {side}" for kind in ("emojis", "words") for side in (name, against)], zip_longest(*sides)
        )
        print()
    rows = [(row["token"], row["change"], *row["posts"]) for row in found["most_changed"]]
    print_table(["most changed", "change", f"posts in {name}", f"posts in {against}"], rows)


def export(
    name: options.VectorsName,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    overwrite: options.Overwrite = False,
) -> None:
    """Write emoji and word vectors in word2vec's text format."""
    from emojigraph.encoders.embeddings import as_embeddings

    as_embeddings(name).export(output, overwrite=overwrite)
