"""JSON and JSON Lines: find the list of records, and flatten each to a row."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.roles import named_for
from emojigraph.tables.sheet import Sheet, name_rows
from emojigraph.text.scanner import as_series, mend

_ASSIGNMENT = re.compile(r"\s*(?:var |let |const )?[\w.]+\s*=\s*(?=[\[{])")  # as in a Twitter archive
_BETWEEN = re.compile(r"[\s;\ufeff]*")
_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')


def looks_like_json(text: str) -> bool:
    prefix = _ASSIGNMENT.match(text)
    return bool(_START.match(text, prefix.end() if prefix else 0))


def _documents(text: str, source: str) -> Iterator[Any]:
    """The values in the text, one after another: one for JSON, and one a line for JSON Lines."""
    decoder = json.JSONDecoder(strict=False)
    position = prefix.end() if (prefix := _ASSIGNMENT.match(text)) else 0
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            rest = text[error.pos :].strip()
            cause = f'has "{rest[:20].splitlines()[0]}" where JSON cannot' if rest else ""
            if not rest or error.msg.startswith("Unterminated"):
                cause = "is cut off"
            elif rest[0] in "]}" and text[: error.pos].rstrip().endswith(","):
                cause = "has a comma after the last item"
            raise InputError(f"{source} is not valid JSON: line {error.lineno} {cause}.") from None
        except RecursionError:
            raise InputError(f"{source} nests too deeply to be a list of posts.") from None
        yield document


def _flatten(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    row = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row.update(_flatten(value, f"{prefix}{key}."))
        else:
            row[prefix + key] = value
    return row


def _texts(record: dict[str, Any]) -> list[str]:
    """The fields of a record that could be a post's text."""
    return named_for("text", [name for name, value in _flatten(record).items() if isinstance(value, str)])


def _is_post(value: Any) -> bool:
    return isinstance(value, dict) and bool(_texts(value))


def _inner_records(document: dict[str, Any]) -> tuple[str, list[Any]] | None:
    """The list of posts that a wrapper holds, as in `{"data": [...]}`, with its key."""
    lists = [(k, v) for k, v in _flatten(document).items() if v and isinstance(v, list) and isinstance(v[0], dict)]
    # An API's answer has lists of users beside the posts, and their `description` is a poorer name for a text.
    fields = {f"{i}.{name.rpartition('.')[2]}": found for i, found in enumerate(lists) for name in _texts(found[1][0])}
    if named := named_for("text", list(fields)):
        best = named[0].partition(".")[2]
        return max((fields[field] for field in named if field.endswith(f".{best}")), key=lambda found: len(found[1]))
    return None if _is_post(document) else max(lists, key=lambda found: len(found[1]), default=None)


def _unwrap(documents: list[Any]) -> tuple[list[Any], list[str]]:
    if all(isinstance(document, list) for document in documents):
        return [record for document in documents for record in document], []
    first = documents[0]
    if not isinstance(first, dict):
        return documents, []
    if len(documents) == 1 and first:
        values = list(first.values())
        if {"columns", "data"} <= first.keys():  # pandas' "split"
            return [dict(zip(map(str, first["columns"]), row, strict=False)) for row in first["data"]], []
        if len(values) > 1 and all(isinstance(v, dict) and named_for("text", list(v)) for v in values):  # keyed by id
            return values, []
        if all(
            isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values
        ):  # pandas' default, column by column
            return [{name: column.get(row) for name, column in first.items()} for row in values[0]], []
        if all(isinstance(v, list) and len(v) == len(values[0]) and v and not isinstance(v[0], dict) for v in values):
            return [dict(zip(first, cells, strict=True)) for cells in zip(*values, strict=True)], []
    # Many documents are records, unless they are the pages of an API's answer.
    if (
        (len(documents) == 1 or not _is_post(first))
        and (inner := _inner_records(first))
        and (len(documents) == 1 or _is_post(inner[1][0]))
    ):
        pages = (_flatten(document).get(inner[0]) or [] for document in documents if isinstance(document, dict))
        return [record for page in pages for record in page], [f'Read the records under "{inner[0]}".']
    return documents, []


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
    names = dict.fromkeys(name for row in rows for name in row)
    return pl.DataFrame([column_of(mend(str(name)), [row.get(name) for row in rows]) for name in names])


def from_json(text: str, source: str) -> Sheet:
    records, notes = _unwrap(list(_documents(text, source)))
    numbered = [(i, r) for i, r in enumerate(records, 1) if isinstance(r, dict | str)]
    if not numbered:
        raise InputError(f"{source} holds no records. Expected a list of objects, or one object a line.")
    if strays := [i for i, record in enumerate(records, 1) if not isinstance(record, dict | str)]:
        notes.append(f"Skipped {name_rows(strays)}: not a record.")
    rows = [_flatten(record) if isinstance(record, dict) else {"text": record} for _, record in numbered]
    frame = frame_of(rows)
    for name in frame.columns:
        if name.rpartition(".")[2] in ("replies", "comments", "sub_comments"):
            nested = sum(_is_post(item) for row in rows if isinstance(row.get(name), list) for item in row[name])
            notes += [f'Left {nested:,} nested record(s) inside the column "{name}".'] * bool(nested)
    return Sheet(frame, pl.Series([i for i, _ in numbered]), notes)
