"""Parquet in and Parquet out, a part at a time. Each worker reads and writes its own, so no process is the limit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from emojigraph.errors import InputError
from emojigraph.execution.parallel import mapped
from emojigraph.progress import Progress, log
from emojigraph.storage.files import atomic, writing
from emojigraph.tables.formats.decoding import opened
from emojigraph.tables.formats.detection import flattened, is_parquet, reading_parquet
from emojigraph.tables.notes import Notes
from emojigraph.tables.parsing import from_sheet
from emojigraph.tables.roles.options import IfPresent, ReadOptions
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.table import Table
from emojigraph.tables.writers import beside

ROWS, SLOW_ROWS = 100_000, 5000
"""Of a part, for a quick job and for a slow one."""


class _Part(NamedTuple):
    number: int
    path: Path
    start: int
    rows: int

    def read(self, options: ReadOptions) -> Table:
        with reading_parquet(str(self.path)):
            frame = pl.scan_parquet(self.path, glob=False).slice(self.start, self.rows).collect()
        return from_sheet(Sheet.of(flattened(frame), self.start), str(self.path), options, Notes())


@dataclass(frozen=True)
class _Job:
    results: Callable[[Table], pl.DataFrame]
    options: ReadOptions
    folder: Path

    def __call__(self, part: _Part) -> int:
        if not (part.path.exists() and self.folder.is_dir()):
            raise InputError(f"A worker cannot see {part.path} or {self.folder}. Put both on a disk that all share.")
        table = part.read(self.options)
        frame = beside(table.original, pl.concat(map(self.results, table.batches()), how="diagonal_relaxed"))
        with writing(self.folder), atomic(self.folder / f"part-{part.number:06}.parquet") as file:
            frame.write_parquet(file)
        return len(table)


def write_parts(
    paths: Sequence[Path],
    options: ReadOptions,
    results: Callable[[Table], pl.DataFrame],
    folder: Path,
    overwrite: bool,
    is_slow: bool,
) -> None:
    """The input's columns and the results, in the order of the parts' names."""
    folder, parts = folder.expanduser().resolve(), list(_parts(paths, SLOW_ROWS if is_slow else ROWS))
    earlier = sorted(folder.glob("part-*.parquet"))
    if not parts:
        raise InputError("A folder of parts is written from Parquet files with rows. Name some, or give -o a file.")
    if any(part.path in earlier for part in parts):
        raise InputError(f"{folder} holds the input. Give -o another folder.")
    if earlier and not overwrite:
        raise InputError(f"{folder} already holds parts. --overwrite replaces them.")
    # A column that was only guessed must be the same one in every part.
    first = parts[0]._replace(rows=min(parts[0].rows, SLOW_ROWS)).read(options)
    guessed = {} if first.platform else {role: IfPresent(name) for role, name in first.roles.items()}
    options = replace(options, columns=guessed | dict(options.columns))
    folder.mkdir(parents=True, exist_ok=True)
    for path in earlier:
        path.unlink()
    progress, done = Progress("Writing parts", sum(part.rows for part in parts)), 0
    for rows in mapped(_Job(results, options, folder), parts, threads=not is_slow):
        progress.at(done := done + rows)
    log.info("Wrote %s rows to %s, in %s part(s)", f"{done:,}", folder, f"{len(parts):,}")


def _parts(paths: Sequence[Path], size: int) -> Iterator[_Part]:
    number = 0
    for path in (path.expanduser().resolve() for path in paths):
        with opened(path) as file:
            if not is_parquet(file.peek(8), str(path)):
                raise InputError(f"{path} is not Parquet, and only Parquet is read in parts. Give -o a file's name.")
        with reading_parquet(str(path)):
            rows = pl.scan_parquet(path, glob=False).select(pl.len()).collect().item()
        for start in range(0, rows, size):
            yield _Part(number := number + 1, path, start, min(size, rows - start))
