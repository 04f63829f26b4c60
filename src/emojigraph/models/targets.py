"""What a model predicts: labels, bands of a count, lists of categories, or a post's own emojis."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, cast, get_args

import numpy as np
import polars as pl

from emojigraph.arrays import Flags, Floats, Ints
from emojigraph.errors import InputError
from emojigraph.features.block import Inputs
from emojigraph.models.tasks import MOST_CLASSES, Task, task_of
from emojigraph.tables.counts import is_blank, parse_numbers
from emojigraph.tables.lists import parse_lists
from emojigraph.tables.names import COUNT_ROLES, TEXT_ROLES
from emojigraph.tables.table import Table
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import counted_as
from emojigraph.text.tokenizer import tokenizer_for

_MOST_EMOJIS, _LEAST_EMOJI_POSTS = 50, 3
_BANDS = {1: ("low", "high"), 2: ("low", "medium", "high")}
_TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_SHORT_TRUTH_VALUES = dict.fromkeys("yt是", "yes") | dict.fromkeys(
    "nf否", "no"
)  # only among their like: N may be negative


@dataclass(frozen=True)
class Target:
    """The classes that were learned from some training rows, and how to find them in other rows."""

    task: Task
    column: str
    role: str | None
    classes: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    """For popularity: the least count of each band after the first."""
    shares: tuple[float, ...] = ()
    """The share of those rows that have each class."""

    @property
    def ranked(self) -> bool:
        """Whether a row may have several classes."""
        return self.task in ("ranking", "emoji")

    def describe(self) -> str:
        if self.task == "emoji":
            return f"a post's emojis from its words, among the {len(self.classes)} most used"
        if self.task == "popularity":
            bounds = [f"{name} from {cut:,.10g}" for name, cut in zip(self.classes[1:], self.cuts, strict=True)]
            return f'popularity by "{self.column}": {", ".join(["low", *bounds])}'
        what = "a ranking of the categories in" if self.ranked else "a label from"
        return f'{what} "{self.column}": {", ".join(self.classes[:12])}{", …" * (len(self.classes) > 12)}'

    def visible(self, inputs: Inputs) -> Inputs:
        """What a model of this target may see of some posts."""
        return inputs.without_emojis() if self.task == "emoji" else inputs

    def values_in(self, table: Table, lexicon: Lexicon, name: str | None = None) -> tuple[pl.Series, Ints, list[str]]:
        """The target's values, the rows that have one and a text, and notes on the other rows."""
        # Another table may call a role's column something else.
        name = name or (self.role if self.role and not table.has(self.column) else self.column)
        if self.task == "emoji":
            values, wanted = _own_emojis(table, lexicon, self.classes), "emoji that is common enough to learn"
        elif self.task == "popularity":
            values, wanted = parse_numbers(table.column(name)), f'number in "{name}"'
        elif self.task == "ranking":
            cells = table.cells(name)
            values, wanted = (
                parse_lists(cells if cells.dtype.is_nested() else _labels(cells, self.classes)),
                f'category in "{name}"',
            )
        else:
            cells = table.cells(name) if table.role_of(name) in COUNT_ROLES else table.column(name)
            values, wanted = _labels(cells, self.classes), f'value in "{name}"'
        if not values.count():
            raise InputError(f"{table.source} has no {wanted}. Choose another --target or --task.")
        lacking = {wanted: values.is_null(), "text": values.is_not_null() & (table.texts.str.strip_chars() == "")}
        rows = np.flatnonzero(~lacking[wanted] & ~lacking["text"])
        if not len(rows):
            raise InputError(f"{table.source} has no text in the rows with a {wanted}. Name its column with --text.")
        notes = [f"Left out {table.name_rows(flags)} with no {what}." for what, flags in lacking.items() if flags.any()]
        return values.gather(rows), rows, notes

    def learn(self, values: pl.Series) -> "Target":
        """This target with the classes of some training rows."""
        target = self._with_classes(values)
        shares = target.truth(values)[0].mean(0)[: len(target.classes)]
        return replace(target, shares=tuple(shares.round(6).tolist()))

    def _with_classes(self, values: pl.Series) -> "Target":
        if self.task == "emoji":
            return replace(self, classes=_common(values))
        if self.task == "popularity":
            cuts = _cuts(values.to_numpy())
            if not cuts:
                raise InputError(f'Every training row has the same "{self.column}", so there is nothing to learn.')
            return replace(self, classes=_BANDS[len(cuts)], cuts=cuts)
        classes = _spellings(values.explode() if self.ranked else values)
        if len(classes) < 2:
            raise InputError(f'Every training row has the label "{classes[0]}". Training needs two labels or more.')
        if self.ranked and len(classes) > MOST_CLASSES:
            raise InputError(
                f'"{self.column}" has {len(classes):,} categories. Keep the {MOST_CLASSES} commonest at most.'
            )
        if not self.ranked and len(classes) > min(MOST_CLASSES, max(len(values) / 2, 3)):
            raise InputError(
                f'"{self.column}" has {len(classes):,} different values in {len(values):,} rows, too many to be '
                "labels. Choose another --target, or --task popularity for counts."
            )
        return replace(self, classes=tuple(classes))

    def truth(self, values: pl.Series) -> tuple[Flags, tuple[str, ...]]:
        """(rows, classes) flags, and the classes: the model's, then any that only these rows have."""
        classes = self.classes
        if self.task == "popularity":
            return np.searchsorted(self.cuts, values.to_numpy(), side="right")[:, None] == np.arange(
                len(classes)
            ), classes
        labels, rows = values, np.arange(len(values))
        if self.ranked:
            labels, rows = values.explode(), rows.repeat(values.list.len().to_numpy())
        known = set(map(_fold, classes))
        classes += tuple(name for name in _spellings(labels) if _fold(name) not in known)
        index = {_fold(name): i for i, name in enumerate(classes)}
        truth = np.zeros((len(values), len(classes)), bool)
        columns = labels.replace_strict(
            {label: index[_fold(label)] for label in labels.unique()}, return_dtype=pl.Int32
        )
        truth[rows, columns.to_numpy()] = True
        return truth, classes

    def soft_bands(self, values: pl.Series) -> Floats:
        """(rows, classes) shares that change smoothly with a count's rank, since 39 likes are not unlike 40."""
        ranks = (values.rank().to_numpy() - 0.5) / len(values)
        edges = np.array([0, *(np.mean(values.to_numpy() < cut) for cut in self.cuts), 1])
        width = max(np.diff(edges).min() / 3, 1e-3)
        above = (1 + np.tanh((ranks[:, None] - edges[1:-1]) / width / 2)) / 2
        return -np.diff(above, prepend=1, append=0).astype(np.float32)

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> "Target":
        tuples: dict[str, Any] = {name: tuple(saved[name]) for name in ("classes", "cuts", "shares")}
        return cls(**saved | tuples)


def _fold(label: str) -> str:
    """What two spellings of one label share."""
    folded = " ".join(unicodedata.normalize("NFKC", label).casefold().replace("\ufe0f", "").replace("−", "-").split())
    return _TRUTH_VALUES.get(folded) or re.sub(r"^\+(?=[0-9]+$)", "", folded)


def _spellings(labels: pl.Series) -> list[str]:
    """Each label in its commonest spelling, in order."""
    best: dict[str, str] = {}
    for label, _ in sorted(Counter(labels.to_list()).items(), key=lambda item: (-item[1], item[0].swapcase())):
        best.setdefault(_fold(label), label)
    numbers = parse_numbers(pl.Series(list(best.values()), dtype=pl.String)).fill_null(0)
    return [label for _, _, label in sorted(zip(numbers, best, best.values(), strict=True))]


def _labels(cells: pl.Series, classes: tuple[str, ...]) -> pl.Series:
    """Null where missing. A mark such as "NA" is a label only among its like, or if a model has it as one."""
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    labels = cells.cast(pl.String).str.strip_chars().str.replace(r"^(-?\d+)\.0+$", "$1")
    distinct = labels.unique().drop_nulls()
    is_mark = is_blank(distinct) | (distinct == "?")
    others = pl.Series([*map(_fold, distinct.filter(~is_mark))], dtype=pl.String)
    real = set(map(_fold, classes))
    if parse_numbers(others).null_count():
        are_codes = others.str.contains("^[a-z]{2}$|^(apac|emea|latam)$").all()  # of regions or languages
        real |= {mark for mark, is_real in {"none": True, "-": "+" in others, "na": are_codes}.items() if is_real}
    if len(others) > 2 and others.is_in([*_SHORT_TRUTH_VALUES, "0", "1"]).all() and others.is_in(["0", "1"]).sum() > 1:
        labels = labels.replace({name: _SHORT_TRUTH_VALUES.get(name.lower(), name) for name in distinct})
    return labels.replace([mark for mark in distinct.filter(is_mark) if _fold(mark) not in real], None)


def _own_emojis(table: Table, lexicon: Lexicon, classes: tuple[str, ...]) -> pl.Series:
    """Each post's emojis that are among the classes, or among the commonest if there are none yet; else null."""
    found = pl.Series(tokenizer_for(lexicon).emojis(table.texts), dtype=pl.List(pl.String))
    spellings = {form: counted_as(form, lexicon) for form in found.explode(empty_as_null=False).unique()}
    found = found.list.eval(pl.element().replace(spellings)).list.unique()
    found = found.list.filter(pl.element().is_in(classes or _common(found)))
    return found.to_frame().select(pl.when(pl.first().list.len() > 0).then(pl.first())).to_series()


def _common(emojis: pl.Series) -> tuple[str, ...]:
    counts = sorted(
        Counter(emojis.explode(empty_as_null=False).to_list()).items(), key=lambda item: (-item[1], item[0])
    )
    common = tuple(emoji for emoji, posts in counts[:_MOST_EMOJIS] if posts >= _LEAST_EMOJI_POSTS)
    if len(common) < 2:
        raise InputError(f"--task emoji needs two emojis or more that each stand in {_LEAST_EMOJI_POSTS} posts.")
    return common


def choose_target(table: Table, name: str | None, task: str | None) -> Target:
    """The target, with no classes yet. Its task is the one asked for, or the one that its values suggest."""
    if task is not None and task not in get_args(Task):
        raise InputError(f'There is no task "{task}". Choose from: {", ".join(get_args(Task))}.')
    if task == "emoji":
        if name is not None and table.has(name) and table.role_of(name) not in TEXT_ROLES:
            raise InputError(f'--task emoji learns from the emojis in the posts. Drop it to predict "{name}".')
        return Target("emoji", "emoji", None)
    if name is None:
        raise InputError("Name the column to predict with --target, or use --task emoji.")
    cells, role = table.cells(name), table.role_of(name)
    if role in TEXT_ROLES:
        raise InputError(f'"{name}" is read as part of the post. Name the posts with --text, or change --target.')
    if cells.dtype.is_nested() and task not in (None, "ranking"):
        raise InputError(f'"{name}" holds lists, so it can only be ranked. Drop --task {task}.')
    return Target(cast(Task, task) or task_of(cells), table.roles[role] if role else cells.name, role)


def _cuts(counts: Ints) -> tuple[float, ...]:
    """The 50th and 80th percentile. A cut that ties would leave a band empty moves up to the next count."""
    distinct = np.unique(counts)
    cuts: list[float] = []
    for cut in np.percentile(counts, [50, 80]):
        lowest = distinct[distinct >= cuts[-1]][0] if cuts else distinct[0]
        higher = distinct[distinct > lowest]
        if len(higher):
            cut = np.ceil(round(cut, 6)) if counts.dtype.kind in "iu" else cut
            cuts.append(float(cut if cut > lowest else higher[0]))
    return tuple(cuts)
