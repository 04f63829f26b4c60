"""From a file's bytes to UTF-8, a block at a time."""

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from io import BufferedIOBase, BufferedReader
from pathlib import Path

import numpy as np
import polars as pl

from emojigraph.errors import InputError, TooLarge
from emojigraph.execution.forks import check_not_forked
from emojigraph.storage.files import PathLike
from emojigraph.tables.sheet import marking_last

BLOCK = 4_000_000  # bytes
BAD_GZIP = (EOFError, gzip.BadGzipFile, zlib.error)
LINE_END = re.compile(r"\r\n|\r|\n")

_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp932 cp949 cp1251 cp1252".split()  # noqa: SIM905
_PACKING = 200  # real text packs about tenfold
_SMALL = 50_000_000


def name_of(path: PathLike) -> str:
    """A path for messages and results. One from an archive made on another system may not be valid text."""
    return os.fsencode(path).decode(errors="replace")


def opened(name: PathLike) -> BufferedReader:
    check_not_forked()
    path = Path(name).expanduser()
    try:
        return path.open("rb")
    except FileNotFoundError:
        close = get_close_matches(path.name, [p.name for p in path.parent.glob("*")], n=1, cutoff=0.8)
        hint = f" Did you mean {path.parent / close[0]}?" if close else ""
        raise InputError(f"There is no file {name}.{hint}") from None
    except OSError as error:
        raise InputError(f"Cannot read {str(name)[:200]}: {error.strerror}.") from None


def blocks_of(file: BufferedIOBase, size: int | None = None) -> Iterator[bytes]:
    """A block ends with a line where it can, so that no character is cut in two before its encoding is known."""
    size = size or BLOCK
    while block := file.read(size):
        yield block + file.readline(size) if len(block) == size else block


def check_unpacked(size: int, packed: int, source: str) -> None:
    if size > max(_SMALL, _PACKING * packed):
        raise TooLarge(f"{source} unpacks to over {_PACKING} times its size. If it is sound, save it as plain CSV.")


def unpacked(file: BufferedIOBase, source: str, size: int | None = None) -> Iterator[bytes]:
    """The blocks of a gzip file, which is measured against the bytes that they came from."""
    try:
        with gzip.open(file) as inner:
            held = []
            for block in blocks_of(inner, size):
                check_unpacked(inner.tell(), file.tell(), source)
                held.append(block)
                if inner.tell() <= _PACKING * file.tell():  # else it may yet be refused, and is not worth parsing
                    yield from held
                    held = []
            yield from held
    except BAD_GZIP:
        raise InputError(f"{source} is a cut-off or damaged gzip file. Download or export it again.") from None


def _decoder(block: bytes, source: str, encoding: str | None) -> tuple[codecs.IncrementalDecoder, str]:
    import chardet

    # Lines of plain ASCII tell nothing, and many of them would outweigh those that do.
    telling = (b"\0" not in block and b"".join(line for line in block.splitlines(True) if not line.isascii())) or block
    encoding = encoding or chardet.detect(telling, max_bytes=len(telling), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{source} is a binary file. Give CSV, TSV, xlsx, JSON, JSON Lines, Parquet or plain text.")
    try:
        b"\0\0\0\0".decode(encoding)  # refuses codecs that are not for text, such as hex
        return codecs.getincrementaldecoder(encoding)(), codecs.lookup(encoding).name
    except (LookupError, UnicodeError):
        raise InputError(f'There is no encoding "{encoding}". Try utf-8, gb18030 or utf-16.') from None


def in_utf8(blocks: Iterable[bytes], source: str, encoding: str | None) -> Iterator[bytes]:
    """Each block as whole characters. The first block that is not plain ASCII settles the encoding."""
    settled, lines = False, 0
    for block, is_last in marking_last(blocks):
        if not settled:
            decoder, name = _decoder(block, source, encoding)
            settled = bool(encoding) or not block.isascii() or b"\0" in block
        try:
            is_ready = name.startswith("utf-8") and not decoder.getstate()[0] and _is_utf8(block)
            text = block if is_ready else decoder.decode(block, is_last).encode()
        except UnicodeError as error:
            line = lines + block.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"{source} is cut off, damaged, or in more than one encoding: as {name}, it fails at line {line}. "
                "Name the right one with --encoding."
            ) from None
        yield text if lines else text.removeprefix(codecs.BOM_UTF8)
        lines += line_count(block)


def _is_utf8(text: bytes) -> bool:
    """Python takes twenty times as long to tell."""
    try:
        return pl.Series([text]).cast(pl.String).len() == 1
    except pl.exceptions.PolarsError:
        return False


def line_count(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def whole_lines(texts: Iterable[bytes], source: str) -> Iterator[bytes]:
    """The same text, cut only at the ends of lines."""
    rest = b""
    for text, is_last in marking_last(texts):
        text = rest + text
        end = text.rfind(b"\n") + 1
        end = len(text) if is_last else max(end, text.rfind(b"\r", end, -1) + 1)
        if len(rest := text[end:]) > _SMALL:
            raise InputError(f"{source} has a line of over {_SMALL:,} bytes. Give one post a line.")
        if end:
            yield text[:end]


def lines_of(text: str) -> list[str]:
    """Lines as an editor shows them. `str.splitlines` also cuts at characters that posts contain."""
    lines = LINE_END.split(text) if "\r" in text else text.split("\n")
    return lines if lines[-1] else lines[:-1]
