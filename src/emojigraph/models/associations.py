"""Which emojis go with which class. These are associations: nothing here shows that an emoji causes anything."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats

from emojigraph.arrays import Flags, Floats, Ints
from emojigraph.models.metrics import Score, resampled_sums
from emojigraph.models.splits import Groups
from emojigraph.text.terms import Terms

_CANDIDATES, _SHOWN = 150, 8
_LEAST_POSTS, _LEAST_AUTHORS = 5, 3
_FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True)
class Association:
    emoji: str
    posts: int
    """Posts that hold the emoji."""
    in_class: int
    """How many of them are of the class."""
    authors: int | None
    """Authors who used it, where authors are known."""
    difference: Score
    """The class's share of posts with the emoji, less its share of posts without: the same author's, if `within`."""
    clear: bool
    """Whether it stands out after allowing for how many emojis and classes were compared."""


@dataclass(frozen=True)
class Associations:
    by_class: dict[str, list[Association]]
    within: bool
    """Whether posts were compared within each author."""
    well_used: tuple[str, ...] = ()
    """The emojis that enough authors use, in enough posts, to be more than one author's mark."""


def associate(terms: Terms, truth: Flags, classes: tuple[str, ...], groups: Groups) -> Associations:
    # Copies of a post are one piece of evidence.
    firsts = np.unique(groups.texts, return_index=True)[1]
    used, truth, groups = terms.take(firsts).emojis.presence(), truth[firsts], groups.take(firsts)
    units = groups.units
    # Where most people wrote one post each, there is nothing to compare within an author.
    within = groups.by_author and bool(np.mean(np.bincount(units)[units] > 1) >= 0.5)
    counts = np.bincount(used.indices, minlength=len(terms.names))
    emojis = np.lexsort((terms.hashes, -counts))[:_CANDIDATES]
    emojis = emojis[counts[emojis] >= _LEAST_POSTS]
    if not len(emojis):
        return Associations({name: [] for name in classes}, within)
    has = used[:, emojis]
    members = sparse.csr_array((np.ones(len(units), np.float32), (units, np.arange(len(units)))))
    users = has.sum(0)
    if groups.authors is not None:
        users = ((sparse.csr_array((np.ones(len(units)), (groups.authors, np.arange(len(units))))) @ has) > 0).sum(0)

    draws, informative = (_within_authors if within else _overall)(has, truth.astype(np.float32), members, units)
    spread = np.maximum(draws[1:].std(0), _spread_by_chance(has, truth))
    chances = stats.t.sf(draws[0] / spread, np.maximum(informative - 1, 1)[:, None])
    clear = stats.false_discovery_control(chances.ravel()).reshape(chances.shape) < _FALSE_DISCOVERIES
    hits = has.T @ truth.astype(np.float32)
    by_class = {}
    for c, name in enumerate(classes):
        eligible = (draws[0, :, c] > 0) & (informative >= _LEAST_AUTHORS)
        ranked = [e for e in np.argsort(chances[:, c], kind="stable") if eligible[e]][:_SHOWN]
        by_class[name] = [
            Association(
                terms.names[emojis[e]],
                int(counts[emojis[e]]),
                int(hits[e, c]),
                None if groups.authors is None else int(users[e]),
                difference := Score.of(draws[:, e, c]),
                bool(clear[e, c]) and difference.excludes_zero,
            )
            for e in ranked
        ]
    well_used = emojis[(informative >= _LEAST_AUTHORS) & (counts[emojis] >= 2 * _LEAST_POSTS)]
    return Associations(by_class, within, tuple(terms.names[i] for i in well_used))


def _spread_by_chance(has: sparse.csr_array, truth: Flags) -> Floats:
    """A floor under the bootstrap's spread, which is too small for an emoji whose few posts all agree."""
    sizes, share = has.sum(0), truth.mean(0)
    return np.sqrt(np.outer(1 / sizes + 1 / np.maximum(len(truth) - sizes, 1), share * (1 - share))) + 1e-9


def _within_authors(
    has: sparse.csr_array, truth: Floats, members: sparse.csr_array, units: Ints
) -> tuple[Floats, Ints]:
    """The Mantel-Haenszel risk difference with authors as strata, for each resample of the authors."""
    sizes, uses = members.sum(1)[:, None], (members @ has).toarray()
    weights = uses * (sizes - uses) / sizes
    authors = np.arange(len(sizes))
    centred = truth - (members @ truth / sizes)[units]
    tops = [resampled_sums(members @ has.multiply(centred[:, [c]]).tocsr(), authors) for c in range(truth.shape[1])]
    return np.stack(tops, 2) / np.maximum(resampled_sums(weights, authors), 1e-9)[..., None], (weights > 0).sum(0)


def _overall(has: sparse.csr_array, truth: Floats, members: sparse.csr_array, units: Ints) -> tuple[Floats, Ints]:
    """The plain difference of shares, for each resample of the units."""
    classes = truth.shape[1]
    joint = [has.multiply(truth[:, [c]]) for c in range(classes)]
    sums = resampled_sums(sparse.hstack([sparse.csr_array(truth), has, *joint], format="csr"), units)
    in_class, uses, both = np.split(sums, [classes, classes + has.shape[1]], axis=1)
    both, uses = both.reshape(len(sums), classes, -1).transpose(0, 2, 1), uses[..., None]
    rest = in_class.sum(1)[:, None, None] - uses
    difference = both / np.maximum(uses, 1) - (in_class[:, None] - both) / np.maximum(rest, 1)
    return np.where((rest > 0) & (uses > 0), difference, 0), ((members @ has) > 0).sum(0)
