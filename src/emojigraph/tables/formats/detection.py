"""From a file to sheets, whatever its format."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, BytesIO
from itertools import chain
from pathlib import Path

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.formats import decoding
from emojigraph.tables.formats.chats import chat_in, from_chat
from emojigraph.tables.formats.delimited import from_delimited, starts_with_header
from emojigraph.tables.formats.json_values import looks_like_json
from emojigraph.tables.formats.records import from_json
from emojigraph.tables.formats.workbooks import from_workbook
from emojigraph.tables.notes import Notes
from emojigraph.tables.sheet import Sheet
from emojigraph.text.batches import as_series

_JSON = (".json", ".jsonl", ".ndjson", ".js")
_DELIMITED = (".csv", ".tsv", ".tab")
GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1\x15", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_ROWS = 30_000


def sheets_of(
    file: BufferedReader, source: str, encoding: str | None, notes: Notes, block: int | None = None
) -> Iterator[Sheet]:
    """Read a file, as one sheet or more. Content decides the format, and its name only where that leaves a doubt."""
    found = False
    for sheet in _sheets(file, source, encoding, notes, block):
        if sheet.frame.height:
            found = True
            yield sheet
    if not found:
        raise InputError(f"{source} has a header but no rows.")


def _sheets(
    file: BufferedReader, source: str, encoding: str | None, notes: Notes, block: int | None
) -> Iterator[Sheet]:
    suffix, start = _suffix(source), file.peek(8)
    if start.startswith(_PARQUET) and file.seekable():
        return _from_parquet(file, source)
    if start.startswith(GZIP):
        blocks = decoding.unpacked(file if file.seekable() else BytesIO(file.read()), source, block)
    else:
        blocks = decoding.blocks_of(file, block)
    start = next(blocks, b"")
    blocks = chain(iter([start] if start else []), blocks)
    if is_parquet(start, source):
        return _from_parquet(BytesIO(b"".join(blocks)), source)
    if start.startswith(_WORKBOOKS):
        return from_workbook(b"".join(blocks), source, notes)
    texts = decoding.in_utf8(blocks, source, encoding)
    text = (start := next(texts, b"")).decode()
    if not text.strip():
        raise InputError(f"{source} is empty.")
    if suffix in (".parquet", ".xlsx"):
        raise InputError(f"{source} holds text, whatever its name says. Rename it to .csv, .json or .txt.")
    if text.startswith("```") and suffix != ".txt":
        raise InputError(f"{source} starts with a Markdown code fence. Delete the ``` lines.")
    if text[:100].lstrip().lower().startswith(("<!doctype html", "<html")):
        raise InputError(f"{source} is a web page, not an export. The download may have needed a login.")
    texts = chain(iter([start]), texts)
    if suffix in _JSON or looks_like_json(text):
        return from_json(map(bytes.decode, texts), source, notes)
    if suffix not in _DELIMITED and (chat := chat_in(text)):
        return from_chat(map(bytes.decode, decoding.whole_lines(texts, source)), chat, notes)
    if suffix in _DELIMITED or starts_with_header(text):
        return from_delimited(decoding.whole_lines(texts, source), source, notes)
    return from_lines(texts, source)


def _suffix(source: str) -> str:
    return Path(source.lower().removesuffix(".gz")).suffix


def is_parquet(start: bytes, source: str) -> bool:
    return start.startswith(_PARQUET) or (start.startswith(_PARQUET[:4]) and _suffix(source) == ".parquet")


def _numbered(frames: Iterable[pl.DataFrame]) -> Iterator[Sheet]:
    before = 0
    for frame in frames:
        yield Sheet.of(frame, before)
        before += frame.height


def from_lines(texts: Iterable[bytes], source: str) -> Iterator[Sheet]:
    blocks = (decoding.lines_of(text.decode()) for text in decoding.whole_lines(texts, source))
    return _numbered(as_series(lines).to_frame() for lines in blocks)


def _from_parquet(file: BufferedIOBase, source: str) -> Iterator[Sheet]:
    with reading_parquet(source):
        yield from _numbered(map(flattened, pl.scan_parquet(file).collect_batches(chunk_size=_PARQUET_ROWS)))  # type: ignore[arg-type]


@contextmanager
def reading_parquet(source: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{source} is a cut-off or damaged Parquet file. Download or export it again.") from None


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """Each field of a struct as a column, and categories as text."""
    while structs := [name for name, dtype in frame.schema.items() if dtype == pl.Struct]:
        frame = frame.unnest(structs, separator=".")
    return frame.with_columns(pl.selectors.categorical().cast(pl.String), pl.selectors.enum().cast(pl.String))
