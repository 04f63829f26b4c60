"""What a Parquet file's footer says of its columns. polars does not tell, and the service has no pyarrow.

The numbers are the fields of `parquet.thrift`, in Thrift's compact encoding.
"""

from io import BytesIO
from typing import Any, NamedTuple

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_WIDTHS = {2: 8, 3: 12, 5: 8}  # of a 64-bit integer, an old timestamp and a double; other values count as 4 bytes
_DELTA_BYTE_ARRAY = 7


class Chunk(NamedTuple):
    """One column of one row group."""

    rows: int
    values: int
    """Nulls too, and each item of a list."""
    width: int
    """The bytes that a value takes, beside any text. Each level of nesting adds as many again."""
    encoded: int
    """The bytes of its pages, decompressed."""
    shares_prefixes: bool
    """Whether each text is stored as a change to the one before, and so is built anew when it is read."""


class Footer(NamedTuple):
    rows: int
    columns: int
    chunks: list[Chunk]


def footer_of(data: bytes) -> Footer:
    """A damaged one raises OSError, as it does in polars."""
    try:
        footer = _value(BytesIO(data[-8 - int.from_bytes(data[-8:-4], "little") : -8]), _STRUCT)
        leaves = [field for field in footer[2] if 1 in field and not field.get(5)]
        widths = [max(_WIDTHS.get(field[1], 4), field.get(2, 0)) for field in leaves]
        chunks = [
            Chunk(group[3], about[5], width * len(about[3]), about[6], _DELTA_BYTE_ARRAY in about[2])
            for group in footer[4]
            for about, width in zip((column[3] for column in group[1]), widths, strict=True)
        ]
        if any(min(chunk) < 0 for chunk in chunks):
            raise OSError("a negative size")
        return Footer(max(footer[3], sum(group[3] for group in footer[4])), len(leaves), chunks)
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise OSError("not a Parquet footer") from error


def _unsigned(file: BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        number |= ((byte := file.read(1)[0]) & 127) << shift
        if byte < 128:
            break
    return number


def _value(file: BytesIO, kind: int) -> Any:
    """A struct becomes a dict, by its fields' numbers."""
    if kind in (_TRUE, _FALSE, _BYTE):
        return file.read(1)[0]
    if kind in (_I16, _I32, _I64):
        return ((number := _unsigned(file)) >> 1) ^ -(number & 1)
    if kind == _BINARY:
        return file.read(_unsigned(file))
    if kind in (_LIST, _SET):
        size, kind = divmod(file.read(1)[0], 16)
        return [_value(file, kind) for _ in range(_unsigned(file) if size == 15 else size)]
    if kind == _STRUCT:
        fields, number = {}, 0
        while head := file.read(1)[0]:
            step, kind = divmod(head, 16)
            number = number + step if step else _value(file, _I16)
            fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(file, kind)
        return fields
    if kind == _DOUBLE:
        return file.read(8)[7]  # only skipped
    raise OSError(f"Thrift type {kind}")
