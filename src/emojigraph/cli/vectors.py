"""Commands that use pre-trained vectors."""

from itertools import zip_longest
from typing import Annotated, Any

from typer import Argument, Option

from emojigraph.cli.options import Encoding, FilesOrInput, Text, VectorsName, posts_from
from emojigraph.cli.printing import print_lines, print_table, to_terminal
from emojigraph.errors import InputError


def embed(
    name: VectorsName,
    files: FilesOrInput = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="A .npy array, or a .parquet, .csv or .xlsx table.")
    ] = None,
    text: Text = None,
    encoding: Encoding = None,
) -> None:
    """Give each post a vector."""
    from emojigraph.pretraining.embeddings import as_embeddings
    from emojigraph.tables.results import write_vectors

    vectors, table = as_embeddings(name), posts_from(files, text, encoding)
    matrix = vectors.embed(table)
    if output:
        write_vectors(table.original, matrix, output)
    else:
        print_lines(
            {"row": row, "vector": v.astype(float).round(6).tolist()} for row, v in zip(table.rows, matrix, strict=True)
        )


def similar(
    name: VectorsName,
    token: Annotated[str | None, Argument(metavar="TOKEN", help="An emoji or a word.")] = None,
    against: Annotated[str | None, Option(metavar="VECTORS", help="Another corpus's, to compare with.")] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many emojis, and how many words.")] = 10,
) -> None:
    """List the nearest emojis and words."""
    from emojigraph.pretraining.embeddings import as_embeddings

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
    name: VectorsName, output: Annotated[str, Option("--output", "-o", metavar="FILE", help="The file to write.")]
) -> None:
    """Write emoji and word vectors in word2vec's text format."""
    from emojigraph.pretraining.embeddings import as_embeddings

    as_embeddings(name).export(output)
