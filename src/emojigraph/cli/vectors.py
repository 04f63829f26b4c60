"""Commands that use pre-trained vectors."""

from typing import Annotated

from typer import Argument, Option

from emojigraph.cli.options import Encoding, FilesOrInput, Text, VectorsName, posts_from
from emojigraph.cli.printing import print_lines, print_table, to_terminal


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
    token: Annotated[str, Argument(metavar="TOKEN", help="An emoji or a word.")],
    top: Annotated[int, Option(min=1, metavar="N", help="How many emojis, and how many words.")] = 10,
) -> None:
    """List the nearest emojis and words."""
    from emojigraph.pretraining.embeddings import as_embeddings

    found = as_embeddings(name).similar(token, top)
    if to_terminal():
        print_table(["token", "similarity", "kind"], found)
    else:
        print_lines(neighbour._asdict() for neighbour in found)


def export(
    name: VectorsName, output: Annotated[str, Option("--output", "-o", metavar="FILE", help="The file to write.")]
) -> None:
    """Write emoji and word vectors in word2vec's text format."""
    from emojigraph.pretraining.embeddings import as_embeddings

    as_embeddings(name).export(output)
