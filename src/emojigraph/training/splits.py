"""Splits that keep the copies of a text, and the posts of an author, on one side."""

import numpy as np
from scipy import sparse

from emojigraph.analysis.groups import Groups
from emojigraph.numeric import Flags, Ints


def _bundles(groups: Groups) -> Ints:
    """Rows that go together: an author's, joined with those of authors who share a text while that stays small."""
    from scipy.sparse.csgraph import connected_components  # a tenth of a second that predicting need not wait

    units = groups.units
    size = int(units.max()) + 1
    links = sparse.coo_array((np.ones(len(units)), (units, size + groups.texts)), (size + groups.texts.max() + 1,) * 2)
    joined = np.unique(connected_components(links, directed=False)[1][units], return_inverse=True)[1]
    return joined if np.bincount(joined).max() <= max(0.1 * len(units), np.bincount(units).max()) else units


def folds(groups: Groups, strata: Ints, count: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Up to `count` pairs of training rows and held-out rows, with even sizes and an even mix of strata.

    Where stock phrases tie most authors together, authors are split anyway, and a held-out row whose text also stands
    in the training rows is on neither side. With times, each fold is a period, and the latest comes first.
    """
    if pairs := periods(groups, count):
        return pairs
    bundles = _bundles(groups)
    sizes = np.bincount(bundles)
    stratum = np.zeros(len(sizes), np.int64)
    stratum[bundles] = strata
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    # Large bundles go first, each to the emptiest fold, and small ones fill the gaps stratum by stratum.
    order = np.lexsort((shuffled, stratum, np.where(sizes > len(bundles) / count / 20, -sizes, 0)))
    fold_of, loads = np.zeros(len(sizes), np.int64), [0] * count
    for bundle, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        fold_of[bundle] = emptiest = loads.index(min(loads))
        loads[emptiest] += size
    pairs = [_sides(groups, fold_of[bundles] == fold) for fold in np.random.default_rng(seed).permutation(count)]
    pairs = [(train, held) for train, held in pairs if len(held) and len(train) >= 0.4 * len(bundles)]
    # With a few unequal authors the folds are unequal too, and the one nearest to its due size comes first.
    return sorted(pairs, key=lambda pair: max(abs(np.log(len(pair[1]) * count / len(bundles))), 0.4))


def periods(groups: Groups, count: int) -> list[tuple[Ints, Ints]]:
    """Folds by time, or none if the times do not set a fair share of the latest rows apart. Undated rows only train."""
    if groups.times is None or np.isnan(groups.times).mean() > 0.5:
        return []
    latest_first = -np.sort(-groups.times)
    starts = latest_first[np.arange(1, count + 1) * int(np.isfinite(latest_first).sum()) // count - 1]
    # Rows of one moment stay together. Where they are many, the latest period starts just after them.
    if (groups.times >= starts[0]).mean() > 2.5 / count:
        starts[0] = np.nextafter(starts[0], np.inf)
    ends = [np.inf, *starts[:-1]]
    pairs = [
        _sides(groups, (groups.times >= start) & (groups.times < end)) for start, end in zip(starts, ends, strict=True)
    ]
    if len(pairs[0][1]) < len(groups.times) / count / 8:
        return []
    return [(train, held) for train, held in pairs if len(held) and len(train) >= 0.4 * len(groups.times)]


def _sides(groups: Groups, held: Flags) -> tuple[Ints, Ints]:
    return np.flatnonzero(~held), np.flatnonzero(held & ~np.isin(groups.texts, groups.texts[~held]))
