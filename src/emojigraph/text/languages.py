"""Whether a post is in English, in Chinese, or in neither."""

import re
from dataclasses import dataclass

import numpy as np

from emojigraph.arrays import Flags
from emojigraph.storage.folder import State
from emojigraph.text.grammar import HAN, HIRAGANA
from emojigraph.text.grams import Index
from emojigraph.text.terms import CAPITALISED, CAPITALS, IN_HASHTAG, Terms
from emojigraph.text.tokens import Kind

_CHINESE, _HIRAGANA = re.compile(f"[{HAN}]"), re.compile(f"[{HIRAGANA}]")
_COLUMNS = {"English": 0, "Chinese": 1}
_OTHER = 2


@dataclass(frozen=True, eq=False)
class Languages:
    """The ones that a model knows."""

    names: tuple[str, ...]
    english: Index
    """Common English words."""

    def outside(self, terms: Terms) -> Flags:
        """The posts in which other languages' words outweigh these ones'. A post with no words is inside."""
        known = self.english.find(terms.hashes) < len(self.english)
        points, offsets = terms.spelled
        is_ascii = np.maximum.reduceat(points, offsets[:-1]) < 128
        # The language that each word speaks for, and how strongly.
        columns, weights = np.where(known, _COLUMNS["English"], _OTHER), np.where(known & (terms.lengths < 3), 0.6, 1)
        for i in (~(known | is_ascii)).nonzero()[0].tolist():
            columns[i], weights[i] = _evidence(terms.names[i])
        weights = (weights.astype(np.float32) * (terms.kinds == Kind.WORD.value)).take(terms.ids)
        columns = columns.take(terms.ids)
        # Names and hashtags are unknown words in any language.
        weights[(columns == _OTHER) & (terms.marks & (CAPITALISED | CAPITALS | IN_HASHTAG) > 0)] *= 0.3
        sums = np.bincount(3 * terms.posts + columns, weights, 3 * len(terms)).reshape(-1, 3)
        inside = sum(sums[:, _COLUMNS[name]] for name in self.names)
        return sums.sum(1) > 2 * inside + 0.5

    def state(self) -> State:
        return State({"names": self.names}, {"english": self.english.keys})

    @classmethod
    def restore(cls, state: State) -> "Languages":
        return cls(tuple(state.settings["names"]), Index(state.arrays["english"]))


def _evidence(name: str) -> tuple[int, float]:
    if _HIRAGANA.search(name):
        return _OTHER, 4 * len(name)
    return (_COLUMNS["Chinese"], 1.5) if _CHINESE.search(name) else (_OTHER, 2)
