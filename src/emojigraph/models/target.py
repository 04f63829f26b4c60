"""What a model predicts: labels, bands of a count, lists of categories, or a post's own emojis."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from emojigraph.errors import InputError
from emojigraph.numeric import Flags, Ints
from emojigraph.storage.state import Saved
from emojigraph.tables.picked import SUGGESTED
from emojigraph.tables.roles.names import COUNT_ROLES
from emojigraph.tables.table import Table
from emojigraph.tables.values.counts import is_blank, parse_numbers
from emojigraph.tables.values.lists import parse_lists
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import counted_as
from emojigraph.text.tokenizer import tokenizer_for

Task = Literal["label", "popularity", "ranking", "emoji"]

_MOST_EMOJIS, _LEAST_EMOJI_POSTS = 50, 3
_TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_SHORT_TRUTH_VALUES = dict.fromkeys("yt是", "yes") | dict.fromkeys("nf否", "no")  # alone, N may be negative


@dataclass(frozen=True)
class Target(Saved):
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

    def spelled(self, label: str) -> str:
        """The class that a label is a spelling of, or else the label."""
        return next((name for name in self.classes if _fold(name) == _fold(label)), label)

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
            values = parse_lists(cells if cells.dtype.is_nested() else _labels(cells, self.classes))
            wanted = f'category in "{name}"'
        else:
            cells = table.cells(name) if table.role_of(name) in COUNT_ROLES else table.column(name)
            values, wanted = _labels(cells, self.classes), f'value in "{name}"'
        if not values.count() and table.has(SUGGESTED):
            raise InputError(f'{table.source} is not filled in. Write your labels in "{name}", not in "{SUGGESTED}".')
        if not values.count():
            raise InputError(f"{table.source} has no {wanted}. Choose another --target or --task.")
        lacking = {wanted: values.is_null(), "text": values.is_not_null() & (table.texts.str.strip_chars() == "")}
        rows = np.flatnonzero(~lacking[wanted] & ~lacking["text"])
        if not len(rows):
            raise InputError(f"{table.source} has no text in the rows with a {wanted}. Name its column with --text.")
        notes = [f"Left out {table.name_rows(flags)} with no {what}." for what, flags in lacking.items() if flags.any()]
        return values.gather(rows), rows, notes

    def truth(self, values: pl.Series) -> tuple[Flags, tuple[str, ...]]:
        """(rows, classes) flags, and the classes: the model's, then any that only these rows have."""
        classes = self.classes
        if self.task == "popularity":
            return np.digitize(values.to_numpy(), self.cuts)[:, None] == np.arange(len(classes)), classes
        labels, rows = values, np.arange(len(values))
        if self.ranked:
            labels, rows = values.explode(), rows.repeat(values.list.len().to_numpy())
        known = set(map(_fold, classes))
        classes += tuple(name for name in spellings_of(labels) if _fold(name) not in known)
        index = {_fold(name): i for i, name in enumerate(classes)}
        truth = np.zeros((len(values), len(classes)), bool)
        columns = labels.replace_strict(
            {label: index[_fold(label)] for label in labels.unique()}, return_dtype=pl.Int32
        )
        truth[rows, columns.to_numpy()] = True
        return truth, classes


def _fold(label: str) -> str:
    """What two spellings of one label share."""
    folded = " ".join(unicodedata.normalize("NFKC", label).casefold().replace("\ufe0f", "").replace("−", "-").split())
    return _TRUTH_VALUES.get(folded) or re.sub(r"^\+(?=[0-9]+$)", "", folded)


def spellings_of(labels: pl.Series) -> list[str]:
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
    found = found.list.filter(pl.element().is_in(classes or common_emojis(found)))
    return found.to_frame().select(pl.when(pl.first().list.len() > 0).then(pl.first())).to_series()


def common_emojis(emojis: pl.Series) -> tuple[str, ...]:
    counts = sorted(Counter(emojis.explode(empty_as_null=False).to_list()).items(), key=lambda e: (-e[1], e[0]))
    common = tuple(emoji for emoji, posts in counts[:_MOST_EMOJIS] if posts >= _LEAST_EMOJI_POSTS)
    if len(common) < 2:
        raise InputError(f"--task emoji needs two emojis or more that each stand in {_LEAST_EMOJI_POSTS} posts.")
    return common
