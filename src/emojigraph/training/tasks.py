"""Which task a target column asks for. Where its name and its values leave a doubt, the user must say."""

import re
from typing import NoReturn, cast, get_args

import polars as pl

from emojigraph.errors import InputError
from emojigraph.models.target import Target, Task
from emojigraph.tables.roles.names import COUNT_ROLES, TEXT_ROLES, named_for, words_in
from emojigraph.tables.table import Table
from emojigraph.tables.values.counts import is_blank, parse_numbers
from emojigraph.tables.values.lists import holds_lists, is_named_for_lists

MOST_CLASSES = 200

_FEW_VALUES, _SCALE_POINTS = 20, 7
_ID_LIST = r"^(0|[1-9][0-9]{0,2})(,(0|[1-9][0-9]{0,2}))*$"
_THOUSANDS = r"^[0-9]{1,3}(,[0-9]{3})*$"
_CLASS_WORD = re.compile(
    r"(label|class|category|topic|emotion|intent|cluster|id)(s|es)?|categories|.*(标签|類別|类别|分类).*"
)
_AMOUNT_WORD = re.compile(r"count|num|number|n|total|rate|ratio|pct|percent|score|views?|plays?|.*[数數量率]")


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
    return Target(cast(Task, task) or _task_of(cells), table.roles[role] if role else cells.name, role)


def _task_of(cells: pl.Series) -> Task:
    if cells.dtype.is_nested():
        return "ranking"
    words = words_in(cells.name)
    is_count = any(named_for(role, [cells.name]) for role in COUNT_ROLES)
    is_amount = is_count or any(map(_AMOUNT_WORD.fullmatch, words))
    is_class = not is_amount and any(map(_CLASS_WORD.fullmatch, words))
    filled = cells.filter(~is_blank(cells))
    if cells.dtype == pl.String and not is_amount and _are_id_lists(filled.str.strip_chars(), is_class):
        return "ranking"
    numbers = parse_numbers(filled).drop_nulls()
    if cells.dtype == pl.Boolean or len(numbers) <= 0.9 * len(filled):
        return "ranking" if holds_lists(cells) else "label"
    if len(numbers) < len(filled) and not is_amount and holds_lists(filled.filter(parse_numbers(filled).is_null())):
        return "ranking"
    if is_count:
        if (numbers < 0).any() and (numbers > 1).any() and numbers.n_unique() <= _SCALE_POINTS:
            _ask(cells.name, f"only the numbers from {numbers.min()!s} to {numbers.max()!s}", "label")
        return "label" if set(numbers.unique()) <= {-1, 0, 1} else "popularity"
    return _task_of_numbers(numbers, is_class, is_amount)


def _are_id_lists(cells: pl.Series, is_class: bool) -> bool:
    """Whether cells such as `27,4` list the numbers of classes. A comma may also mark decimals or thousands."""
    if not len(cells):
        return False
    if cells.str.contains(r"^[0-9]+( *[;|，；、] *[0-9]+|, +[0-9]+)*$").all() and cells.str.contains(r"\D").any():
        return True
    commas = cells.str.count_matches(",")
    if not cells.str.contains(_ID_LIST).all() or not commas.sum():
        return False
    if cells.str.contains(_THOUSANDS).all() and not is_class:
        return False
    if (commas > 1).any() or is_named_for_lists(cells.name):
        return True
    if is_class or (commas == 0).sum() > 0.2 * len(cells):
        _ask(cells.name, f'"{cells.filter(commas > 0)[0]}", which may be two classes or one number', "ranking")
    return False


def _task_of_numbers(numbers: pl.Series, is_class: bool, is_amount: bool) -> Task:
    distinct, fractions = numbers.unique().sort(), numbers.filter(numbers != numbers.round())
    if len(fractions):
        if len(distinct) <= _FEW_VALUES and is_class:
            return "label"
        if len(distinct) <= _FEW_VALUES and len(fractions) <= len(numbers) / 2:
            _ask(numbers.name, f"a few whole numbers, and also {fractions[0]:g}", "label")
        return "popularity"
    if len(distinct) <= _FEW_VALUES or is_class:
        return "label"
    # Classes are numbered from the start with few gaps, where counts thin out towards the largest.
    is_numbering = distinct[0] in (-1, 0, 1) and distinct[-1] - distinct[0] < 1.15 * len(distinct)
    if is_numbering and not is_amount and len(distinct) <= min(MOST_CLASSES, len(numbers) / 2):
        _ask(numbers.name, f"the whole numbers from {distinct[0]} to {distinct[-1]}", "label")
    return "popularity"


def _ask(column: str, holds: str, task: Task) -> NoReturn:
    raise InputError(
        f'"{column}" holds {holds}. Add --task {task} if they are classes, or --task popularity if amounts.'
    )
