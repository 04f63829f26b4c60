"""Read "not good" as one term, so that no feature sees the "good"."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from emojigraph.arrays import Ints
from emojigraph.storage.folder import State
from emojigraph.text.grams import Index
from emojigraph.text.terms import Terms, hash_of
from emojigraph.text.tokens import Kind

_REACH = 5  # terms after the negator
_NEGATED = ["<-+>", "<-->"]
_NEGATED_HASHES = np.array(list(map(hash_of, _NEGATED)), np.uint32)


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
class Negation:
    index: Index
    roles: Ints
    """One for each key of the index, and then `NONE`."""

    @classmethod
    def of(cls, roles: dict[str, Role]) -> "Negation":
        table = dict(sorted((hash_of(name), role) for name, role in roles.items()))
        return cls(Index(np.array(list(table), np.uint32)), np.array([*table.values(), Role.NONE], np.uint8))

    def applied(self, terms: Terms) -> Terms:
        roles = self.roles.take(self.index.find(terms.hashes)).take(terms.ids)
        places, joined = np.flatnonzero(roles == Role.NEGATOR.value), np.flatnonzero(roles >= Role.NOT_POSITIVE.value)
        if not len(places) and not len(joined):
            return terms
        ids, kept, first = terms.ids.copy(), np.ones(len(roles), bool), len(terms.names)
        ids[joined] = first + roles[joined].astype(np.int32) - Role.NOT_POSITIVE.value
        ends = terms.offsets[terms.posts[places] + 1]
        for step in range(1, _REACH + 1):
            places, ends = places[places + step < ends], ends[places + step < ends]
            met = roles[places + step].astype(np.int32)
            hit = (met == Role.POSITIVE.value) | (met == Role.NEGATIVE.value)
            ids[places[hit] + step], kept[places[hit]] = first + met[hit] - Role.POSITIVE.value, False
            places, ends = places[met == Role.FILLER.value], ends[met == Role.FILLER.value]
            if not len(places):
                break
        kinds, hashes = (
            np.append(terms.kinds, np.full(2, Kind.SYMBOL, np.uint8)),
            np.append(terms.hashes, _NEGATED_HASHES),
        )
        return replace(terms, ids=ids, names=terms.names + _NEGATED, kinds=kinds, hashes=hashes).keep(kept)

    def state(self) -> State:
        return State({"words": len(self.index)}, {"keys": self.index.keys, "roles": self.roles})

    @classmethod
    def restore(cls, state: State) -> "Negation":
        return cls(Index(state.arrays["keys"]), state.arrays["roles"])
