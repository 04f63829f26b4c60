"""What a model predicts: labels, bands of a count, or a post's own emojis."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal, cast, get_args

import numpy as np
import polars as pl

from emojigraph.arrays import Flags, Ints
from emojigraph.errors import InputError
from emojigraph.tables.counts import is_blank, parse_numbers
from emojigraph.tables.roles import COUNT_ROLES, TEXT_ROLES
from emojigraph.tables.sheet import name_rows
from emojigraph.tables.table import Table

Task = Literal["label", "popularity"]

_FEW_INTEGERS = 20
_MOST_CLASSES = 200
_BANDS = {1: ("low", "high"), 2: ("low", "medium", "high")}


@dataclass(frozen=True)
class Target:
    """The classes that were learned from some training rows, and how to find them in other rows."""

    task: Task
    column: str
    role: str | None
    classes: tuple[str, ...]
    cuts: tuple[float, ...] = ()
    """For popularity: the least count of each band after the first."""

    def describe(self) -> str:
        if self.task == "popularity":
            bounds = [f"{name} from {cut:,.10g}" for name, cut in zip(self.classes[1:], self.cuts, strict=True)]
            return f'popularity by "{self.column}": {", ".join(["low", *bounds])}'
        return f'a label from "{self.column}": {", ".join(self.classes[:12])}{", …" * (len(self.classes) > 12)}'

    def name_in(self, table: Table) -> str:
        """The target's name in another table, which may call a role's column something else."""
        return self.role if self.role and not table.has(self.column) else self.column

    def truth(self, values: pl.Series) -> tuple[Flags, tuple[str, ...]]:
        """(rows, classes) flags, and the classes: the model's, then any that only these rows have."""
        classes = self.classes
        if self.task == "popularity":
            found = np.searchsorted(self.cuts, values.to_numpy(), side="right")
        else:
            index = {_fold(name): i for i, name in enumerate(classes)}
            classes += tuple(name for name in _spellings(values) if _fold(name) not in index)
            index = {_fold(name): i for i, name in enumerate(classes)}
            found = values.replace_strict(
                {v: index[_fold(v)] for v in values.unique()}, return_dtype=pl.Int32
            ).to_numpy()
        return found[:, None] == np.arange(len(classes)), classes

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> "Target":
        return replace(cls(**saved), classes=tuple(saved["classes"]), cuts=tuple(saved["cuts"]))


def _fold(label: str) -> str:
    """What two spellings of one label share."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().replace("\ufe0f", "").split())


def _spellings(labels: pl.Series) -> list[str]:
    """Each label in its commonest spelling, in order."""
    best: dict[str, str] = {}
    for label, _ in sorted(Counter(labels.to_list()).items(), key=lambda item: (-item[1], item[0].swapcase())):
        best.setdefault(_fold(label), label)
    numbers = parse_numbers(pl.Series(list(best.values()), dtype=pl.String)).fill_null(0)
    return [label for _, _, label in sorted(zip(numbers, best, best.values(), strict=True))]


def choose_task(table: Table, name: str, task: str | None) -> Task:
    """The task that was asked for, or the one that the column's values suggest."""
    cells = table.column(name)
    if table.role_of(name) in TEXT_ROLES:
        raise InputError(
            f'"{name}" is read as part of the post. Name the posts with --text, or choose another --target.'
        )
    if cells.dtype.is_nested():
        raise InputError(f'"{name}" holds lists, and a target needs one label or count a row.')
    if task is not None:
        if task not in get_args(Task):
            raise InputError(f'There is no task "{task}". Choose from: {", ".join(get_args(Task))}.')
        return cast(Task, task)
    if table.role_of(name) in COUNT_ROLES:
        return "label" if set(cells.drop_nulls().unique()) <= {0, 1} else "popularity"
    numbers = parse_numbers(cells).drop_nulls()
    if cells.dtype == pl.Boolean or len(numbers) <= 0.9 * int((~is_blank(cells)).sum()):
        return "label"
    return "label" if numbers.dtype.is_integer() and numbers.n_unique() <= _FEW_INTEGERS else "popularity"


def target_values(table: Table, name: str, task: Task) -> tuple[pl.Series, Ints, list[str]]:
    """The target's values, the rows that have one, and a note on the rows that have none."""
    cells = table.column(name)
    if task == "popularity":
        values = parse_numbers(cells)
    else:
        # "none" and "NA" can be real labels, so only an empty cell is a missing one.
        values = cells.fill_nan(None) if cells.dtype.is_float() else cells
        values = values.cast(pl.String).str.strip_chars().str.replace(r"^(-?\d+)\.0+$", "$1").replace("", None)
    rows = np.flatnonzero(values.is_not_null().to_numpy())
    if not len(rows):
        wanted = "numbers" if task == "popularity" else "values"
        raise InputError(f'{table.source}: the column "{name}" has no {wanted}. Choose another --target or --task.')
    missing = table.rows.filter(values.is_null()).to_list()
    return values.gather(rows), rows, [f'Left out {name_rows(missing)} with no usable "{name}".'] if missing else []


def learn_target(task: Task, column: str, role: str | None, values: pl.Series) -> Target:
    """The classes of some training rows."""
    if task == "popularity":
        cuts = _cuts(values.to_numpy())
        if not cuts:
            raise InputError(f'Every training row has the same "{column}", so there is nothing to learn.')
        return Target(task, column, role, _BANDS[len(cuts)], cuts)
    classes = _spellings(values)
    if len(classes) < 2:
        raise InputError(f'Every training row has the label "{classes[0]}". Training needs two labels or more.')
    if len(classes) > min(_MOST_CLASSES, max(len(values) / 2, 3)):
        raise InputError(
            f'"{column}" has {len(classes):,} different values in {len(values):,} rows, too many to be labels. '
            "Choose another --target, or --task popularity for counts."
        )
    return Target(task, column, role, tuple(classes))


def _cuts(counts: Ints) -> tuple[float, ...]:
    """The 50th and 80th percentile. A cut that ties would leave a band empty moves up to the next count."""
    distinct = np.unique(counts)
    cuts: list[float] = []
    for cut in np.percentile(counts, [50, 80]):
        lowest = distinct[distinct >= cuts[-1]][0] if cuts else distinct[0]
        higher = distinct[distinct > lowest]
        if len(higher):
            cuts.append(float(cut if cut > lowest else higher[0]))
    return tuple(cuts)
