"""Whether posts are in a language that a ready model knows: English or Chinese by their words, others by script."""

from dataclasses import dataclass

import numpy as np
import regex

from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index, place_of
from emojigraph.text.scripts import is_han, is_hiragana
from emojigraph.text.terms import CAPITALISED, CAPITALS, IN_HASHTAG, WORD, Terms
from emojigraph.text.tokens import Kind

LANGUAGES = ("English", "Chinese", "other")
_ENGLISH, _CHINESE, _OTHER = range(3)


def evidence(terms: Terms, english: Index) -> Floats:
    """(posts, `LANGUAGES`): how strongly a post's words speak for each. `english` has common English words."""
    return _evidence(terms.ids, terms.offsets, terms.marks, terms.kinds, terms.hashes, *terms.spelled, english.lookup)


@compiled(cost=15)
def _evidence(
    ids: Ints, offsets: Ints, marks: Ints, kinds: Ints, hashes: Ints, points: Ints, spans: Ints, english: Ints
) -> Floats:
    columns, weights = np.zeros(len(kinds), np.int64), np.zeros(len(kinds))
    for term in np.flatnonzero(kinds == WORD):
        word = points[spans[term] + 1 : spans[term + 1] - 1]
        if place_of(hashes[term], english) < english[-1]:
            columns[term], weights[term] = _ENGLISH, 0.6 if len(word) < 3 else 1.0
        else:
            columns[term], weights[term] = _by_script(word)
    sums = np.zeros((len(offsets) - 1, len(LANGUAGES)))
    for post in range(len(sums)):
        for i in range(offsets[post], offsets[post + 1]):
            # Names and hashtags are unknown words in any language.
            is_name = columns[ids[i]] == _OTHER and marks[i] & (CAPITALISED | CAPITALS | IN_HASHTAG) > 0
            sums[post, columns[ids[i]]] += weights[ids[i]] * (0.3 if is_name else 1.0)
    return sums


@inlined
def _by_script(word: Ints) -> tuple[int, float]:
    column, weight = _OTHER, 1.0
    for point in word:
        if is_hiragana(point):
            return _OTHER, 4.0 * len(word)
        if is_han(point):
            column, weight = _CHINESE, 1.5
        elif point > 127 and column == _OTHER:
            weight = 2.0
    return column, weight


@dataclass(frozen=True, eq=False)
class Languages(Saved):
    """The ones that a ready model knows."""

    names: tuple[str, ...]
    english: Index

    @property
    def warning(self) -> str:
        return f"This post does not seem to be in {' or '.join(self.names)}, so the result is unreliable."

    def outside(self, terms: Terms) -> Flags:
        """The posts in which other languages' words outweigh these ones'. A post with no words is inside."""
        return evidence(terms, self.english) @ [-1.0 if name in self.names else 1.0 for name in LANGUAGES] > 0.5


@dataclass(frozen=True)
class Scripts(Saved):
    """Those of the languages that the encoder knows, by their Unicode names."""

    names: tuple[str, ...]

    warning = "This post seems to be in a language that the model does not know, so the result is unreliable."

    def outside(self, terms: Terms) -> Flags:
        """The posts in which most words are in other scripts."""
        known = "".join(rf"\p{{{name}}}" for name in (*self.names, "Common"))
        is_word, other = terms.kinds == Kind.WORD.value, regex.compile(rf"(?V1)[\p{{L}}--[{known}]][\p{{L}}\p{{M}}]")
        is_other = is_word & np.array([not name.isascii() and bool(other.search(name)) for name in terms.names], bool)
        others, words = (terms.counts @ np.column_stack([is_other, is_word]).astype(np.float32)).T
        return 2 * others > words
