"""The classes of a target, as some training rows define them."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import polars as pl

from emojigraph.errors import InputError
from emojigraph.models.target import Target, common_emojis, spellings_of
from emojigraph.numeric import Floats, Ints
from emojigraph.training.tasks import MOST_CLASSES

_STRAY_ROWS = 3
_BANDS = {1: ("low", "high"), 2: ("low", "medium", "high")}


def with_classes(target: Target, values: pl.Series) -> Target:
    if target.task == "emoji":
        target = replace(target, classes=common_emojis(values))
    elif target.task == "popularity":
        if not (cuts := _cuts(values.to_numpy())):
            raise InputError(f'Every training row has the same "{target.column}", so there is nothing to learn.')
        target = replace(target, classes=_BANDS[len(cuts)], cuts=cuts)
    else:
        target = replace(target, classes=_labels(target, values))
    return with_shares(target, values)


def with_shares(target: Target, values: pl.Series) -> Target:
    return replace(target, shares=tuple(target.truth(values)[0].mean(0)[: len(target.classes)].round(6).tolist()))


def continuing(start: Target, target: Target, values: pl.Series, notes: list[str]) -> Target:
    """A model's own classes, and after them any that only the new rows have."""
    if target.task != start.task:
        raise InputError(f"The model to start from has the task {start.task}. Drop --task {target.task}.")
    truth, classes = replace(target, classes=start.classes, cuts=start.cuts).truth(values)
    if new := classes[len(start.classes) :]:
        if not truth[:, : len(start.classes)].any() or len(classes) > max(MOST_CLASSES, len(start.classes)):
            raise InputError(
                f'The labels in "{target.column}" ({", ".join(new[:5])}) are not the model\'s '
                f"({', '.join(start.classes[:12])}). Use its names, or drop --from."
            )
        for name, count in zip(new, truth.sum(0)[len(start.classes) :], strict=True):
            meant = [old for old in start.classes if old.casefold().startswith(name.casefold())]
            if count <= _STRAY_ROWS and (meant := meant or get_close_matches(name.lower(), start.classes, 1, 0.8)):
                raise InputError(
                    f'The label "{name}" is in {count} row(s). Did you mean "{meant[0]}"? Correct it there.'
                )
        notes.append(f"These labels are new to the model, and become classes: {', '.join(new[:10])}.")
    shares = (*start.shares, *truth.mean(0)[len(start.classes) :].round(6).tolist())
    return replace(target, classes=classes, cuts=start.cuts, shares=shares)


def _labels(target: Target, values: pl.Series) -> tuple[str, ...]:
    classes = spellings_of(values.explode() if target.ranked else values)
    if len(classes) < 2:
        raise InputError(f'Every training row has the label "{classes[0]}". Training needs two labels or more.')
    if target.ranked and len(classes) > MOST_CLASSES:
        raise InputError(
            f'"{target.column}" has {len(classes):,} categories. Keep the {MOST_CLASSES} commonest at most.'
        )
    if not target.ranked and len(classes) > min(MOST_CLASSES, max(len(values) / 2, 3)):
        raise InputError(
            f'"{target.column}" has {len(classes):,} different values in {len(values):,} rows, too many to be '
            "labels. Choose another --target, or --task popularity for counts."
        )
    return tuple(classes)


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


def soft_bands(cuts: tuple[float, ...], values: pl.Series) -> Floats:
    """(rows, classes) shares that change smoothly with a count's rank, since 39 likes are not unlike 40."""
    ranks = (values.rank().to_numpy() - 0.5) / len(values)
    edges = np.array([0, *(np.mean(values.to_numpy() < cut) for cut in cuts), 1])
    width = max(np.diff(edges).min() / 3, 1e-3)
    above = (1 + np.tanh((ranks[:, None] - edges[1:-1]) / width / 2)) / 2
    return -np.diff(above, prepend=1, append=0).astype(np.float32)
