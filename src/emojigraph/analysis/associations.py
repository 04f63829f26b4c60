"""Which traits of a post, such as its emojis, go with which class. Nothing here shows that one causes anything."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

from emojigraph.analysis.groups import Groups
from emojigraph.analysis.metrics import Score, membership, ratio, resampled_sums, wilson_interval
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.ragged import offsets_of
from emojigraph.text.terms import Terms

_CANDIDATES, _SHOWN = 150, 8
_LEAST_POSTS, _LEAST_AUTHORS = 5, 3
_FALSE_DISCOVERIES = 0.05
_STRETCH, _LEAST_DATED = 20, 200  # posts


@dataclass(frozen=True)
class Association:
    name: str
    posts: int
    """Posts that have the trait."""
    in_class: int
    """How many of them are of the class."""
    authors: int | None
    """Authors who used it, where authors are known."""
    difference: Score
    """The class's share of posts with the trait, less its share of posts without: the same author's, if `within`."""
    clear: bool
    """Whether it stands out after allowing for how many traits and classes were compared."""


@dataclass(frozen=True)
class Associations:
    by_class: dict[str, list[Association]]
    within: bool
    """Whether posts were compared within each author."""
    why_none: str
    """What to say if no class has any."""
    well_used: tuple[str, ...] = ()
    """The emojis that enough authors use, in enough posts, to be more than one author's mark."""
    by_time: bool = False
    """Whether posts were compared with those of about the same time."""


class _Side(NamedTuple):
    """The posts with a trait, or those without."""

    shares: Floats
    """(traits, classes)."""
    sizes: Floats
    """(traits, 1): as many independent posts would give shares that are as steady."""


def associate_emojis(terms: Terms, truth: Flags, classes: tuple[str, ...], groups: Groups) -> Associations:
    # Copies of a post are one piece of evidence.
    firsts = np.unique(terms.fingerprints(), return_index=True)[1]
    used = terms.take(firsts).emojis.presence()
    emojis = np.lexsort((terms.hashes, -np.bincount(used.indices, minlength=len(terms.names))))[:_CANDIDATES]
    return associate(used[:, emojis], [terms.names[i] for i in emojis], truth[firsts], classes, groups.take(firsts))


def associate(
    has: sparse.csr_array, names: list[str], truth: Flags, classes: tuple[str, ...], groups: Groups
) -> Associations:
    """has: distinct posts × traits."""
    labels, units, counts = truth.astype(np.float32), groups.units, has.sum(0).astype(int)
    # Where most people wrote one post each, there is nothing to compare within an author.
    within = groups.by_author and bool(np.mean(np.bincount(units)[units] > 1) >= 0.5)
    traits = np.flatnonzero(counts >= _LEAST_POSTS)
    if not len(traits):
        return Associations({name: [] for name in classes}, within, "No emoji is used in enough posts to compare.")
    has = has[:, traits]
    strata = _by_time(units if within else np.zeros_like(units), groups.times)
    if within or strata.any():
        draws, informative = _within_strata(has, labels, strata, units if within else strata)
    else:
        draws, informative = _overall(has, labels, units)
    present, absent = _sides(has, labels, strata)
    p_values = _p_values(draws, present, absent, informative)
    clear = stats.false_discovery_control(p_values.ravel()).reshape(p_values.shape) < _FALSE_DISCOVERIES
    below, above = _newcombe_margins(present, absent)
    users = None if groups.authors is None else (membership(groups.authors) @ has > 0).sum(0)
    hits = has.T @ labels

    def association(e: int, c: int) -> Association:
        difference = Score.of(draws[:, e, c], (below[e, c], above[e, c]), lowest=-1)
        authors, is_clear = None if users is None else int(users[e]), bool(clear[e, c]) and difference.excludes_zero
        return Association(names[traits[e]], int(counts[traits[e]]), int(hits[e, c]), authors, difference, is_clear)

    leans = (draws[0] > 1e-6) & (informative >= _LEAST_AUTHORS)[:, None]
    by_class = {
        name: [association(e, c) for e in np.argsort(p_values[:, c], kind="stable") if leans[e, c]][:_SHOWN]
        for c, name in enumerate(classes)
    }
    well_used = traits[(informative >= _LEAST_AUTHORS) & (counts[traits] >= 2 * _LEAST_POSTS)]
    why_none, by_time = _why_none(labels, units, informative, within), bool(strata.max() > units.max() * within)
    return Associations(by_class, within, why_none, tuple(names[i] for i in well_used), by_time)


def _why_none(labels: Floats, units: Ints, informative: Ints, within: bool) -> str:
    if within and not _centred(labels, units).any():
        return (
            "Each author’s posts all have the same label, so there is nothing to compare within an author. "
            "Between authors, an emoji may only mark who is writing."
        )
    if (informative >= _LEAST_AUTHORS).any():
        return "No emoji leans towards any class."
    if within:
        return "Too few authors have both posts with an emoji and posts without it to compare."
    return "No emoji is used by enough different people to compare."


def _centred(labels: Floats, strata: Ints) -> Floats:
    """Each row less its stratum's mean."""
    return labels - (membership(strata) @ labels / np.bincount(strata)[:, None])[strata]


def _by_time(strata: Ints, times: Floats | None) -> Ints:
    """Each stratum cut into stretches of posts in a row, since an account's reach and habits change as it grows."""
    if times is None or np.isfinite(times).sum() < _LEAST_DATED:
        return strata
    order, sizes = np.lexsort((times, strata)), np.bincount(strata)
    places, counts = np.argsort(order) - offsets_of(sizes)[strata], (sizes // _STRETCH).clip(1)
    return offsets_of(counts)[strata] + places * counts[strata] // sizes[strata]


def _within_strata(has: sparse.csr_array, labels: Floats, strata: Ints, units: Ints) -> tuple[Floats, Ints]:
    """The Mantel-Haenszel risk difference for each resample of the units, and how many units inform it."""
    members, in_stratum, centred = membership(units), membership(strata), _centred(labels, strata)
    sizes, uses = in_stratum.sum(1)[:, None], (in_stratum @ has).toarray()
    weights, each = (members @ in_stratum.T > 0) @ (uses * (sizes - uses) / sizes), np.arange(members.shape[0])
    tops = [resampled_sums(members @ has.multiply(centred[:, [c]]).tocsr(), each) for c in range(labels.shape[1])]
    totals = resampled_sums(weights, each)[..., None]
    return np.where(totals > 0, ratio(np.stack(tops, 2), totals), 0), (weights > 0).sum(0)


def _overall(has: sparse.csr_array, labels: Floats, units: Ints) -> tuple[Floats, Ints]:
    """The plain difference of shares for each resample of the units, and how many units use each emoji."""
    classes = labels.shape[1]
    joint = [has.multiply(labels[:, [c]]) for c in range(classes)]
    every_post = sparse.csr_array(np.column_stack([np.ones(len(labels), np.float32), labels]))
    sums = resampled_sums(sparse.hstack([every_post, has, *joint], format="csr"), units)
    posts, in_class, uses, both = np.split(sums, np.cumsum([1, classes, has.shape[1]]), axis=1)
    both, uses = both.reshape(len(sums), classes, -1).transpose(0, 2, 1), uses[..., None]
    rest = posts[..., None] - uses
    difference = ratio(both, uses) - ratio(in_class[:, None] - both, rest)
    return np.where((rest > 0) & (uses > 0), difference, 0), (membership(units) @ has > 0).sum(0)


def _sides(has: sparse.csr_array, labels: Floats, strata: Ints) -> tuple[_Side, _Side]:
    """The two shares whose difference is measured, under the Mantel-Haenszel weights of the strata."""
    members = membership(strata)
    sizes, uses = members.sum(1)[:, None], (members @ has).toarray()
    total = (uses * (sizes - uses) / sizes).sum(0)[:, None]
    # In its stratum, a post with the emoji weighs as the share without, and one without as the share with.
    with_weights, without_weights = 1 - uses / sizes, uses / sizes
    posts, emojis = has.nonzero()
    hits = sparse.csr_array((with_weights[strata[posts], emojis], (emojis, posts)), has.shape[::-1]) @ labels
    misses = without_weights.T @ (members @ labels) - has.T @ labels + hits

    def side(sums: Floats, weights: Floats, counts: Floats) -> _Side:
        return _Side(ratio(sums, total).clip(0, 1), ratio(total**2, (weights**2 * counts).sum(0)[:, None]).clip(1))

    return side(hits, with_weights, uses), side(misses, without_weights, sizes - uses)


def _newcombe_margins(present: _Side, absent: _Side) -> tuple[Floats, Floats]:
    """How far Newcombe's interval reaches below and above the difference. Unlike a bootstrap's, it never closes up."""
    (low, high), (other_low, other_high) = wilson_interval(*present), wilson_interval(*absent)
    return (
        np.hypot(present.shares - low, other_high - absent.shares),
        np.hypot(high - present.shares, absent.shares - other_low),
    )


def _p_values(draws: Floats, present: _Side, absent: _Side, informative: Ints) -> Floats:
    """Of a t-test whose standard error is the bootstrap's, or that under no association if that is larger."""
    pooled = (present.shares * present.sizes + absent.shares * absent.sizes) / (present.sizes + absent.sizes)
    by_chance = np.sqrt((1 / present.sizes + 1 / absent.sizes) * pooled * (1 - pooled))
    errors = np.maximum(draws[1:].std(0), by_chance) + 1e-6
    return (2 * stats.t.sf(draws[0] / errors, np.maximum(informative - 1, 1)[:, None])).clip(0, 1)
