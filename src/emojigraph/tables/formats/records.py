"""JSON and JSON Lines: find the list of records, and flatten each to a row."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.formats.json_values import values_in
from emojigraph.tables.notes import Notes
from emojigraph.tables.roles.names import named_for
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.sources.description import Description, descriptions, recognise
from emojigraph.text.batches import as_series, mend

_PROBE = 200  # documents or records


def flattened_record(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    row = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row.update(flattened_record(value, f"{prefix}{key}."))
        else:
            row[f"{prefix}{key}"] = value
    return row


def _texts(record: dict[str, Any]) -> list[str]:
    """The fields of a record that could be a post's text."""
    return named_for("text", [name for name, value in flattened_record(record).items() if isinstance(value, str)])


def _is_post(value: Any) -> bool:
    return isinstance(value, dict) and bool(_texts(value))


def _inner_records(document: dict[str, Any]) -> tuple[str, list[Any]] | None:
    """The list of posts that a wrapper holds, as in `{"data": [...]}`, with its key."""
    lists = [
        (k, v) for k, v in flattened_record(document).items() if v and isinstance(v, list) and isinstance(v[0], dict)
    ]
    # An API's answer has lists of users beside the posts, and their `description` is a poorer name for a text.
    fields = {f"{i}.{name.rpartition('.')[2]}": found for i, found in enumerate(lists) for name in _texts(found[1][0])}
    if named := named_for("text", list(fields)):
        best = named[0].partition(".")[2]
        return max((fields[field] for field in named if field.endswith(f".{best}")), key=lambda found: len(found[1]))
    return None if _is_post(document) else max(lists, key=lambda found: len(found[1]), default=None)


def _as_records(document: Any) -> list[Any] | None:
    """The rows of a lone document that is a table, as pandas writes one, or that keys its posts by id."""
    if not isinstance(document, dict) or not document:
        return None
    values = list(document.values())
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):
        names = list(map(str, document["columns"]))
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in document["data"]]
    if len(values) > 1 and all(isinstance(v, dict) and named_for("text", list(v)) for v in values):
        return values
    if all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values):
        return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
    if all(isinstance(v, list) and len(v) == len(values[0]) and v and not isinstance(v[0], dict) for v in values):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    return None


def _wrapping_key(documents: list[Any], listed: bool) -> str | None:
    """Where each document keeps its posts. Many documents are posts themselves, unless they are an API's pages."""
    first, alone = documents[0], len(documents) == 1 and not listed
    inner = _inner_records(first) if isinstance(first, dict) and (alone or not _is_post(first)) else None
    return inner[0] if inner and (alone or _is_post(inner[1][0])) else None


def _probe(records: list[Any]) -> pl.DataFrame:
    return frame_of([flattened_record(record) for record in records[:_PROBE] if isinstance(record, dict)])


def _described(documents: list[Any]) -> Description | None:
    """The tool whose documents these are, if they wrap its records."""
    nested = [d for d in documents[:_PROBE] if not isinstance(d, dict) or {dict, list} & set(map(type, d.values()))]
    for description in (description for description in descriptions() if description.records):
        records = next(filter(None, map(description.records_in, nested)), None)
        if records and description.describes(_probe(records)):
            return description
    return None


def _records(texts: Iterable[str], source: str, notes: Notes) -> Iterator[list[Any]]:
    key = description = None
    for number, (documents, listed) in enumerate(values_in(texts, source)):
        if not number and not (description := _described(documents)):
            if not listed and len(documents) == 1 and (records := _as_records(documents[0])) is not None:
                documents = records
            elif (key := _wrapping_key(documents, listed)) and recognise(_probe(documents)):
                key = None
            elif key:
                notes.add(f'Read the records under "{key}".')
        if description:
            documents = [record for document in documents for record in description.records_in(document)]
        elif key:
            pages = (flattened_record(document).get(key) or [] for document in documents if isinstance(document, dict))
            documents = [record for page in pages for record in (page if isinstance(page, list) else [page])]
        yield documents


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def column_of(name: str, values: list[Any]) -> pl.Series:
    """Python values as a column of one type, falling back on text so that nothing is lost."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool}:
        return pl.Series(name, values, pl.Boolean)
    if kinds and kinds <= {int, float} and all(v is None or type(v) is float or abs(v) < 2**53 for v in values):
        return pl.Series(name, values, pl.Int64 if kinds == {int} else pl.Float64, strict=False)
    if list in kinds and not any(isinstance(item, dict | list) for v in values if type(v) is list for item in v):
        lists = [v if v is None else [mend(str(item)) for item in (v if type(v) is list else [v])] for v in values]
        return pl.Series(name, lists, pl.List(pl.String))
    return as_series(values if kinds <= {str} else list(map(_as_text, values))).rename(name)


def frame_of(rows: list[dict[str, Any]]) -> pl.DataFrame:
    names = dict.fromkeys(chain.from_iterable(rows))
    return pl.DataFrame([column_of(mend(str(name)), [row.get(name) for row in rows]) for name in names])


def from_json(texts: Iterable[str], source: str, notes: Notes) -> Iterator[Sheet]:
    before, found = 0, False
    for records in _records(texts, source, notes):
        numbered = {i: r for i, r in enumerate(records, before + 1) if isinstance(r, dict | str)}
        strays = [i for i in range(before + 1, before + len(records) + 1) if i not in numbered]
        notes.rows(strays, "Skipped ", ": not a record.")
        before, found = before + len(records), found or bool(numbered)
        rows = [flattened_record(one) if isinstance(one, dict) else {"text": one} for one in numbered.values()]
        frame = frame_of(rows)
        for name in frame.columns:
            if name.rpartition(".")[2] in ("replies", "comments", "sub_comments", "children"):
                nested = sum(_is_post(item) for row in rows if isinstance(row.get(name), list) for item in row[name])
                notes.count(nested, "Left ", f' nested record(s) inside the column "{name}".')
        if rows and not frame.width:  # empty records are still rows
            frame = column_of("text", [None] * len(rows)).to_frame()
        yield Sheet(frame, pl.Series(list(numbered), dtype=pl.Int64))
    if not found:
        raise InputError(f"{source} holds no records. Expected a list of objects, or one object a line.")
