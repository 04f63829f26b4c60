"""Results as files that Excel and pandas open, with every post still text."""

import json
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl

from emojigraph.arrays import Floats
from emojigraph.errors import InputError
from emojigraph.storage.files import PathLike, check_output, output

_FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767


def check_results_path(destination: PathLike) -> None:
    if Path(destination).suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot tell the format of {destination}. End its name with {', '.join(_FORMATS)}.")
    check_output(destination)


def beside(original: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """The input's columns, then the results. A result whose name is taken gains `predicted_`."""
    taken = {name.casefold() for name in original.columns}

    def free(name: str) -> str:
        return free(f"predicted_{name}") if name.casefold() in taken else name

    return original.hstack(results.rename(free).get_columns())


def write(frame: pl.DataFrame, destination: PathLike, mark: bool = True) -> None:
    """`mark` starts a CSV file with the byte-order mark by which Excel knows that it is UTF-8."""
    check_results_path(destination)
    with output(destination) as path:
        _encode(frame, Path(destination).suffix.lower(), path, mark)


def to_bytes(frame: pl.DataFrame, suffix: str) -> bytes:
    _encode(frame, suffix, buffer := BytesIO(), mark=True)
    return buffer.getvalue()


def _encode(frame: pl.DataFrame, suffix: str, file: Path | BytesIO, mark: bool) -> None:
    if suffix == ".parquet":
        frame.write_parquet(file)
    elif suffix == ".jsonl":
        frame.write_ndjson(file)
    elif suffix == ".xlsx":
        _write_workbook(_flat(frame), file)
    else:
        _guarded(_flat(frame)).write_csv(file, include_bom=mark, separator="," if suffix == ".csv" else "\t")


def with_predictions(original: pl.DataFrame, predictions: pl.DataFrame, destination: PathLike) -> pl.DataFrame:
    """The input's columns and the predictions. A ranking for JSON Lines takes the EmotionGIF challenge's form."""
    if "categories" not in predictions.columns or not str(destination).lower().endswith(".jsonl"):
        return beside(original, predictions)
    given = original.select(pl.col("^categories$").name.suffix("_original"))
    kept = beside(original.drop("categories", strict=False), given).with_columns(predictions["categories"])
    return beside(kept, predictions.select(c.name for c in predictions if c.name == "warning" and c.count()))


def write_vectors(original: pl.DataFrame, vectors: Floats, destination: PathLike) -> None:
    """An array for .npy; else the input's columns and a `vector`, which a spreadsheet gets as a column per number."""
    suffix = Path(destination).suffix.lower()
    if suffix == ".npy":
        with output(destination) as path, path.open("wb") as file:
            np.save(file, vectors)
    elif suffix in (".parquet", ".jsonl"):
        write(beside(original, pl.DataFrame({"vector": vectors})), destination)
    else:
        write(
            beside(original, pl.DataFrame(vectors, [f"vector_{i}" for i in range(vectors.shape[1])], orient="row")),
            destination,
        )


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists as JSON text, and zoned times as ISO text, since a cell can hold neither."""
    for column in frame:
        if column.dtype.is_nested():
            cells = [
                cell if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in column.to_list()
            ]
            frame = frame.with_columns(pl.Series(column.name, cells, pl.String))
        elif getattr(column.dtype, "time_zone", None):
            frame = frame.with_columns(column.dt.to_string())
    return frame


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before each cell that a spreadsheet would run as a formula. Reading takes it off again."""

    def guard(cells: pl.Expr) -> pl.Expr:
        is_number = cells.str.contains(r"^[-+]?[0-9.]+$")
        return pl.when(is_number).then(cells).otherwise(cells.str.replace(r"^([=+\-@\t\r])", "'$1"))

    names = pl.DataFrame({"name": frame.columns}).select(guard(pl.col("name")))["name"]
    return frame.with_columns(guard(pl.col(pl.String))).rename(dict(zip(frame.columns, names, strict=True)))


def _write_workbook(frame: pl.DataFrame, file: Path | BytesIO) -> None:
    import xlsxwriter

    # Excel keeps 15 digits of a number, which would change a long id.
    long_ids = [c.name for c in frame if c.dtype.is_integer() and (c.cast(pl.Float64).abs() >= 1e15).any()]
    frame = frame.with_columns(pl.col(long_ids).cast(pl.String))
    too_long = any((c.str.len_chars() > _CELL_CHARACTERS).any() for c in frame if c.dtype == pl.String)
    if too_long or frame.height > _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
        raise InputError(
            f"An Excel sheet holds {_SHEET_ROWS:,} rows, and {_CELL_CHARACTERS:,} characters a cell. "
            "Write .csv or .parquet instead."
        )
    options = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, frame.columns)
        for number, row in enumerate(frame.iter_rows(), 1):
            sheet.write_row(number, 0, row)
