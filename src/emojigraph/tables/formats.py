"""From a file's bytes to a sheet, whatever its format."""

import codecs
import gzip
import io
import zipfile
import zlib
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from emojigraph.errors import InputError
from emojigraph.storage.files import PathLike
from emojigraph.tables.delimited import from_delimited, lines_of, starts_with_header
from emojigraph.tables.grid import Row, from_grid
from emojigraph.tables.records import from_json, looks_like_json
from emojigraph.tables.sheet import Sheet
from emojigraph.text.scanner import as_series

_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp932 cp949 cp1251 cp1252".split()  # noqa: SIM905
_JSON = (".json", ".jsonl", ".ndjson", ".js")
_DELIMITED = (".csv", ".tsv", ".tab")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PACKING = 200  # real text packs about tenfold
_SMALL = 50_000_000


def read_bytes(name: PathLike) -> bytes:
    path = Path(name).expanduser()
    try:
        return path.read_bytes()
    except FileNotFoundError:
        close = get_close_matches(path.name, [p.name for p in path.parent.glob("*")], n=1, cutoff=0.8)
        hint = f" Did you mean {path.parent / close[0]}?" if close else ""
        raise InputError(f"There is no file {name}.{hint}") from None
    except OSError as error:
        raise InputError(f"Cannot read {str(name)[:200]}: {error.strerror}.") from None


def from_bytes(data: bytes, source: str, encoding: str | None) -> Sheet:
    """Read a file. Its content decides the format, and its name only where the content leaves a doubt."""
    suffix = Path(source.lower().removesuffix(".gz")).suffix
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, source)
    if data.startswith(b"PAR1") and (suffix == ".parquet" or data.endswith(b"PAR1")):
        return _from_parquet(data, source)
    if data.startswith(_WORKBOOKS):
        return _from_workbook(data, source)
    text = decode(data, source, encoding)
    if not text.strip():
        raise InputError(f"{source} is empty.")
    if suffix in (".parquet", ".xlsx"):
        raise InputError(f"{source} holds text, whatever its name says. Rename it to .csv, .json or .txt.")
    if text.startswith("```") and suffix != ".txt":
        raise InputError(f"{source} starts with a Markdown code fence. Delete the ``` lines.")
    if text[:100].lstrip().lower().startswith(("<!doctype html", "<html")):
        raise InputError(f"{source} is a web page, not an export. The download may have needed a login.")
    if suffix in _JSON or looks_like_json(text):
        return from_json(text, source)
    if suffix in _DELIMITED or starts_with_header(text):
        return from_delimited(text, source)
    return _from_lines(text)


def _from_lines(text: str) -> Sheet:
    return Sheet.of(as_series(lines_of(text)).to_frame())


def decode(data: bytes, source: str, encoding: str | None) -> str:
    import chardet

    encoding = encoding or chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{source} is a binary file. Give CSV, TSV, xlsx, JSON, JSON Lines, Parquet or plain text.")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8, gb18030 or utf-16.') from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source} is cut off, damaged, or in more than one encoding: as {codecs.lookup(encoding).name}, it fails "
            f"at line {line}. Name the right one with --encoding."
        ) from None


def _check_unpacked(size: int, packed: int, source: str) -> None:
    if size > max(_SMALL, _PACKING * packed):
        raise InputError(f"{source} unpacks to over {_PACKING} times its size. If it is sound, save it as plain CSV.")


def _gunzip(data: bytes, source: str) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while block := file.read(1 << 22):
                unpacked.write(block)
                _check_unpacked(unpacked.tell(), len(data), source)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{source} is a cut-off or damaged gzip file. Download or export it again.") from None
    return unpacked.getvalue()


def _from_parquet(data: bytes, source: str) -> Sheet:
    try:
        return from_frame(pl.read_parquet(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{source} is a cut-off or damaged Parquet file. Download or export it again.") from None


def from_frame(frame: pl.DataFrame) -> Sheet:
    while structs := [name for name, dtype in frame.schema.items() if dtype == pl.Struct]:
        frame = frame.unnest(structs, separator=".")
    return Sheet.of(frame.with_columns(pl.selectors.categorical().cast(pl.String), pl.selectors.enum().cast(pl.String)))


def _from_workbook(data: bytes, source: str) -> Sheet:
    import fastexcel

    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                _check_unpacked(sum(member.file_size for member in archive.infolist()), len(data), source)
        book = fastexcel.read_excel(data)
        pages = {name: book.load_sheet(name, header_row=None, dtypes="string").to_polars() for name in book.sheet_names}
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise InputError(f"{source} is cut off, locked, or not an Excel workbook. Save it again as .xlsx.") from None
    filled = {name: page for name, page in pages.items() if page.height}
    if not filled:
        raise InputError(f"{source} is empty.")
    name = max(filled, key=lambda name: filled[name].height)
    rows: list[Row] = [list(row) for row in filled[name].fill_null("").iter_rows()]
    sheet = from_grid(rows, source)
    if others := [other for other in filled if other != name]:
        sheet.notes.append(f'Read the sheet "{name}", which has the most rows, and not: {", ".join(others)}.')
    return sheet
