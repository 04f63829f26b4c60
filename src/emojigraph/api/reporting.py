"""Calls on posts with no labels: their report, and their themes."""

import polars as pl

from emojigraph.api.arguments import RoleColumns, table_of
from emojigraph.errors import InputError
from emojigraph.storage.files import Output, PathLike
from emojigraph.tables.lexicon_file import LexiconSource, as_lexicon
from emojigraph.tables.reading import Source
from emojigraph.tables.roles.options import ReadOptions

_MOST_THEMES = 500


def report(
    posts: Source,
    output: PathLike | None = None,
    *,
    by: str | None = None,
    overwrite: bool = False,
    lexicon: LexiconSource = None,
    text: str | None = None,
    columns: RoleColumns = None,
    encoding: str | None = None,
    timezone: str | None = None,
) -> str:
    """A page on posts with no labels: how people feel, about what, since when, and in whose words. Returns its HTML.

    `by` names a column whose groups are compared. The page quotes posts.
    """
    from emojigraph.reports.overview import render

    file = None if output is None else Output(output, overwrite)
    if file and file.suffix not in (".html", ".htm"):
        raise InputError(f"A report is a web page. End {output} with .html.")
    reading = ReadOptions.of(text, columns, encoding, timezone)
    page = render(table_of(posts, reading), as_lexicon(lexicon), reading.timezone, by)
    if file:
        file.write_text(page)
    return page


def themes(
    posts: Source,
    count: int | None = None,
    *,
    lexicon: LexiconSource = None,
    text: str | None = None,
    columns: RoleColumns = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Each `row`'s `theme`: a short name, or null if it fits none. With no `count`, they are those of `report`."""
    from emojigraph.reports.judging import themes_of_rows

    if count is not None and not 1 <= count <= _MOST_THEMES:
        raise InputError(f"count must be from 1 to {_MOST_THEMES}, not {count}.")
    table = table_of(posts, ReadOptions.of(text, columns, encoding))
    return pl.DataFrame({"row": table.rows, "theme": themes_of_rows(table, as_lexicon(lexicon), count)})
