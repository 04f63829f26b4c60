"""Results as files that Excel and pandas open, with every post still text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from emojigraph.errors import InputError
from emojigraph.storage.files import Output, PathLike, writing
from emojigraph.tables.formats.workbooks import write_workbook
from emojigraph.tables.sheet import SchemaUnion, as_text, marking_last

_FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
_RESULT = "\ufdd0"  # no text holds that character, so no input column starts with it
_ROW_GROUP = 30_000


def results_file(name: PathLike, overwrite: bool, *more: str) -> Output:
    """`more` are endings beside the tables'."""
    if Path(name).suffix.lower() not in (endings := (*_FORMATS, *more)):
        raise InputError(f"Cannot tell the format of {name}. End its name with {', '.join(endings)}.")
    return Output(name, overwrite)


def beside(original: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """The input's columns, then the results. A result whose name is taken gains `predicted_`."""
    taken = {name.casefold() for name in original.columns}

    def free(name: str) -> str:
        return free(f"predicted_{name}") if name.casefold() in taken else name

    return original.hstack(results.rename(free).get_columns())


def write(frame: pl.DataFrame, output: Output, mark: bool = True) -> None:
    """`mark` starts a CSV file with the byte-order mark by which Excel knows that it is UTF-8."""
    with output.opened() as file:
        _encode(iter([frame]), frame.height, output.suffix, file, mark)


def write_beside(
    batches: Iterable[tuple[pl.DataFrame, pl.DataFrame]],
    output: Output,
    join: Callable[[pl.DataFrame, pl.DataFrame], pl.DataFrame] = beside,
) -> None:
    """Write one or more batches of the input and its results. They are joined once all the input's names are known."""
    packed = (results.rename(_RESULT.__add__).hstack(original.get_columns()) for original, results in batches)
    is_result = pl.selectors.starts_with(_RESULT)
    with (
        writing(output.name),
        _with_common_schema(packed, output.path.parent) as (frames, height),
        output.opened() as file,
    ):
        joined = (
            join(frame.drop(is_result), frame.select(is_result).rename(lambda name: name[1:])) for frame in frames
        )
        _encode(joined, height, output.suffix, file, mark=True)


def to_bytes(frame: pl.DataFrame, suffix: str) -> bytes:
    _encode(iter([frame]), frame.height, suffix, buffer := BytesIO(), mark=True)
    return buffer.getvalue()


@contextmanager
def _with_common_schema(frames: Iterable[pl.DataFrame], folder: Path) -> Iterator[tuple[Iterator[pl.DataFrame], int]]:
    """The frames with the same columns and types, and their rows. They wait on disk, as the last may add a column."""
    columns, sizes, height = SchemaUnion(), [], 0
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder) as file:
        for frame, is_last in marking_last(frames):
            columns.meet(frame)
            height += frame.height
            if not is_last:
                sizes.append(file.write(frame.write_ipc(None, compression="lz4").getbuffer()))
        file.seek(0)
        earlier = (pl.read_ipc(file.read(size)) for size in sizes)
        yield map(columns.fitted, chain(earlier, [frame])), height


def _encode(frames: Iterator[pl.DataFrame], height: int, suffix: str, file: IO[bytes], mark: bool) -> None:
    first = next(frames)
    frames = chain([first], frames)
    if suffix == ".parquet":
        try:
            register_io_source(lambda *_: frames, schema=first.schema).sink_parquet(
                file, row_group_size=_ROW_GROUP, compression_level=1
            )
        except pl.exceptions.ComputeError as error:
            raise OSError(str(error).rpartition("IO error: ")[2]) from error
    elif suffix == ".xlsx":
        write_workbook(map(_flat, frames), height, file)
    elif suffix == ".npy":
        shape = height, first["vector"].to_numpy().shape[1]
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        file.writelines(frame["vector"].to_numpy().tobytes() for frame in frames)
    elif suffix == ".jsonl":
        file.writelines(map(json_lines, frames))
    else:
        for frame in frames:
            top, separator = frame is first, "," if suffix == ".csv" else "\t"
            _guarded(_flat(frame)).write_csv(file, include_bom=mark and top, include_header=top, separator=separator)


def json_lines(frame: pl.DataFrame) -> bytes:
    frame.write_ndjson(buffer := BytesIO())
    return buffer.getvalue()


def with_predictions(original: pl.DataFrame, predictions: pl.DataFrame, destination: PathLike) -> pl.DataFrame:
    """The input's columns and the predictions. A ranking for JSON Lines takes the EmotionGIF challenge's form."""
    if "categories" not in predictions.columns or not str(destination).lower().endswith(".jsonl"):
        return beside(original, predictions)
    given = original.select(pl.col("^categories$").name.suffix("_original"))
    kept = beside(original.drop("categories", strict=False), given).with_columns(predictions["categories"])
    return beside(kept, predictions.select(c.name for c in predictions if c.name == "warning" and c.count()))


def with_vectors(original: pl.DataFrame, vectors: pl.DataFrame, destination: PathLike) -> pl.DataFrame:
    """The input's columns and a `vector`, which a spreadsheet gets as a column per number, and .npy alone."""
    suffix = Path(destination).suffix.lower()
    if suffix in (".csv", ".tsv", ".xlsx"):
        numbers = vectors["vector"].to_numpy()
        vectors = pl.DataFrame(numbers, [f"vector_{i}" for i in range(numbers.shape[1])], orient="row")
    return vectors if suffix == ".npy" else beside(original, vectors)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists as JSON text, zoned times as ISO text and bytes as hex, since a cell can hold none of them."""
    for column in frame:
        if column.dtype.is_nested():
            frame = frame.with_columns(as_text(column))
        elif getattr(column.dtype, "time_zone", None):
            frame = frame.with_columns(column.dt.to_string())
        elif column.dtype == pl.Binary:
            frame = frame.with_columns(column.bin.encode("hex"))
    return frame


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before each cell that a spreadsheet would run as a formula. Reading takes it off again."""

    def guard(cells: pl.Expr) -> pl.Expr:
        is_number = cells.str.contains(r"^[-+]?[0-9.]+$")
        return pl.when(is_number).then(cells).otherwise(cells.str.replace(r"^([=+\-@\t\r])", "'$1"))

    names = pl.DataFrame({"name": frame.columns}).select(guard(pl.col("name")))["name"]
    return frame.with_columns(guard(pl.col(pl.String))).rename(dict(zip(frame.columns, names, strict=True)))
