"""Which words a negator reaches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from emojigraph.numeric import Flags, Ints
from emojigraph.numeric.compiled import inlined
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index
from emojigraph.text.terms import Terms, hash_of, hashes_of
from emojigraph.text.tokens import Kind

_NEGATORS = ["not", "no", "never", "cannot", "cant", "dont", "didnt", "isnt", "aint", "without", "不", "没", "没有"]
_NEGATIONS = hashes_of(_NEGATORS)
_NEGATED = ["<-+>", "<-->"]
_NEGATED_HASHES = np.array(list(map(hash_of, _NEGATED)), np.uint32)


def _reached(terms: Terms, is_negator: Flags, is_passed: Flags, reach: int) -> Iterator[tuple[Ints, Ints]]:
    """For each distance up to `reach`: the negators that get so far in their posts, over passed terms, and where to."""
    negators = np.flatnonzero(is_negator)
    for distance in range(1, reach + 1):
        negators = negators[negators + distance < terms.offsets[terms.posts[negators] + 1]]
        if not len(negators):
            return
        yield negators, negators + distance
        negators = negators[is_passed[negators + distance]]


@inlined
def is_negator(key: int, spelled: Ints) -> bool:
    """By a term's hash, and its code points with the spaces around them."""
    is_contracted = len(spelled) > 4 and spelled[-4] == ord("n") and spelled[-3] == ord("'") and spelled[-2] == ord("t")
    return is_contracted or key in _NEGATIONS


class Role(IntEnum):
    NONE = 0
    NEGATOR = 1
    FILLER = 2
    """May stand between a negator and its word."""
    POSITIVE = 3
    NEGATIVE = 4
    NOT_POSITIVE = 5
    """One word that holds its negator, such as 不好."""
    NOT_NEGATIVE = 6


@dataclass(frozen=True, eq=False)
class Negation(Saved):
    """Reads "not good" as one term, so that no feature sees the "good"."""

    index: Index
    roles: Ints
    """One for each key of the index, and then `NONE`."""

    def applied(self, terms: Terms) -> Terms:
        roles = self.roles.take(self.index.find(terms.hashes)).take(terms.ids)
        is_negator, joined = roles == Role.NEGATOR.value, np.flatnonzero(roles >= Role.NOT_POSITIVE.value)
        if not is_negator.any() and not len(joined):
            return terms
        ids, kept, first = terms.ids.copy(), np.ones(len(roles), bool), len(terms.names)
        ids[joined] = first + roles[joined].astype(np.int32) - Role.NOT_POSITIVE.value
        for negators, places in _reached(terms, is_negator, roles == Role.FILLER.value, 5):
            met = roles[places].astype(np.int32) - Role.POSITIVE.value
            hit = (met == 0) | (met == 1)
            ids[places[hit]], kept[negators[hit]] = first + met[hit], False
        kinds = np.append(terms.kinds, np.full(2, Kind.SYMBOL, np.uint8))
        hashes = np.append(terms.hashes, _NEGATED_HASHES)
        return replace(terms, ids=ids, names=terms.names + _NEGATED, kinds=kinds, hashes=hashes).keep(kept)
