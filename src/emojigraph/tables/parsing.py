"""From sheets to tables: each role's cells as text, counts or times."""

from collections.abc import Collection, Iterable, Iterator

import polars as pl

from emojigraph.errors import InputError, TooLarge
from emojigraph.tables.notes import Notes, name_rows
from emojigraph.tables.roles.layout import Layout, extended, lay_out, rival_texts
from emojigraph.tables.roles.names import COUNT_ROLES, ROLES, TEXT_ROLES, has_word
from emojigraph.tables.roles.options import ReadOptions
from emojigraph.tables.sheet import Sheet, as_text
from emojigraph.tables.table import Table
from emojigraph.tables.values.counts import is_blank, parse_numbers
from emojigraph.tables.values.times import parse_times
from emojigraph.text.batches import MAX_CHARACTERS, too_long
from emojigraph.text.repair import all_repaired

_CUT_TITLE = 100  # characters; a crawler that has no title cuts one from the text


def from_sheets(
    sheets: Iterable[Sheet], source: str, options: ReadOptions, notes: Notes, wanted: Collection[str] = ROLES
) -> Iterator[Table]:
    """A table for each sheet of one file. Only the `wanted` roles are parsed."""
    layout = None
    for sheet in sheets:
        is_first, sheet = layout is None, _with_named_header(sheet, options, notes) if layout is None else sheet
        frame = sheet.frame
        layout = extended(layout, frame) if layout else lay_out(frame, source, options.columns, sheet.description)
        found = {role: one for role in ROLES if role in wanted and (one := layout.read(frame, role))}
        # JSON records may lack the text's field for a long stretch.
        found = {"text": (layout.fields["text"][0], pl.Series([None] * frame.height, dtype=pl.String))} | found
        if "text" not in options.columns and (is_first or found["text"][1].has_nulls()):
            _note_rival(frame, layout, notes)
        yield _table(sheet, source, found, layout, options.timezone, notes)


def from_sheet(sheet: Sheet, source: str, options: ReadOptions, notes: Notes) -> Table:
    return next(from_sheets([sheet], source, options, notes))


def _with_named_header(sheet: Sheet, options: ReadOptions, notes: Notes) -> Sheet:
    """A first row that was taken for a post is the header after all, if the user names a column by it."""
    if not sheet.frame.height or not all(name.startswith("column_") for name in sheet.frame.columns):
        return sheet
    names = [str(cell) for cell in sheet.frame.row(0)]
    if len(set(names)) < len(names) or not set(names) & set(options.columns.values()):
        return sheet
    notes.add("Took the first row for the header, since a column was named by it.")
    return Sheet(sheet.frame[1:].rename(dict(zip(sheet.frame.columns, names, strict=True))), sheet.rows[1:] - 1)


def _note_rival(frame: pl.DataFrame, layout: Layout, notes: Notes) -> None:
    if rivals := rival_texts(frame, layout):
        notes.add(
            f'Read the posts from "{layout.fields["text"][0]}". If they are in "{rivals[0]}", say so with --text.'
        )


def _table(
    sheet: Sheet, source: str, found: dict[str, tuple[str, pl.Series]], layout: Layout, zone: str | None, notes: Notes
) -> Table:
    unparsed = pl.DataFrame([cells.rename(role) for role, (_, cells) in found.items()])
    parsed = pl.DataFrame([_parsed(cells, found[cells.name][0], sheet.rows, zone, notes) for cells in unparsed])
    if "title" in found:
        title, text = pl.col("title").str.strip_chars(), pl.col("text").str.strip_chars()
        repeats = (title == text) | (text.str.starts_with(title) & (title.str.len_chars() >= _CUT_TITLE))
        parsed = parsed.with_columns(title=pl.when(repeats).then(pl.lit("")).otherwise("title"))
    roles = {role: column for role, (column, _) in found.items()}
    platform = layout.description.name if layout.description else None
    table = Table(source, sheet.frame, unparsed, parsed, roles, sheet.rows, list(notes), True, platform)
    check_rows(table.texts, sheet.rows, source)
    return table


def check_rows(texts: pl.Series, rows: pl.Series, source: str) -> None:
    if over := too_long(texts):
        where = name_rows(rows.gather(over).to_list())
        raise TooLarge(f"{source}, {where}: a post is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")


def _parsed(cells: pl.Series, column: str, rows: pl.Series, zone: str | None, notes: Notes) -> pl.Series:
    role = cells.name
    if role in TEXT_ROLES:
        return all_repaired(as_text(cells).fill_null("") if cells.has_nulls() else as_text(cells))
    if role == "author":
        return all_repaired(as_text(cells)).str.strip_chars().replace("", None)
    try:
        values = parse_numbers(cells, whole=True) if role in COUNT_ROLES else parse_times(cells, zone)
    except InputError as error:
        notes.add(f'Left the column "{column}" unread: {error}')
        return pl.Series(role, [None] * len(cells), pl.Datetime("ms"))
    # Crawlers write -1 for a hidden count. It is a value in a score, such as Reddit's, and in a vote.
    if role in COUNT_ROLES and values.min() == -1 and not has_word(column, "signed"):
        values = values.replace(-1, None)
    if values.null_count() > cells.null_count() and (unread := values.is_null() & ~is_blank(cells)).any():
        where, example = name_rows(rows.filter(unread).to_list()), str(cells.filter(unread)[0])[:40]
        notes.add(f'Could not read "{column}" in {where}, such as "{example}", and left it blank.')
    return values
