"""Whether posts are in a language that a ready model knows: English or Chinese by their words, others by script."""

from dataclasses import dataclass

import numpy as np
import regex

from emojigraph.numeric import Flags, Floats
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index
from emojigraph.text.scripts import HAN_RUN, HIRAGANA
from emojigraph.text.terms import CAPITALISED, CAPITALS, IN_HASHTAG, Terms
from emojigraph.text.tokens import Kind

LANGUAGES = ("English", "Chinese", "other")
_ENGLISH, _CHINESE, _OTHER = range(3)


def evidence(terms: Terms, english: Index) -> Floats:
    """(posts, `LANGUAGES`): how strongly a post's words speak for each. `english` has common English words."""
    known = english.find(terms.hashes) < len(english)
    points, offsets = terms.spelled
    is_ascii = np.maximum.reduceat(points, offsets[:-1]) < 128
    columns, weights = np.where(known, _ENGLISH, _OTHER), np.where(known & (terms.lengths < 3), 0.6, 1)
    for i in (~(known | is_ascii)).nonzero()[0].tolist():
        columns[i], weights[i] = _by_script(terms.names[i])
    weights = (weights.astype(np.float32) * (terms.kinds == Kind.WORD.value)).take(terms.ids)
    columns = columns.take(terms.ids)
    # Names and hashtags are unknown words in any language.
    weights[(columns == _OTHER) & (terms.marks & (CAPITALISED | CAPITALS | IN_HASHTAG) > 0)] *= 0.3
    return np.bincount(3 * terms.posts + columns, weights, 3 * len(terms)).reshape(-1, 3).astype(float)


def _by_script(word: str) -> tuple[int, float]:
    if HIRAGANA.search(word):
        return _OTHER, 4 * len(word)
    return (_CHINESE, 1.5) if HAN_RUN.search(word) else (_OTHER, 2)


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
        sums = evidence(terms, self.english)
        return sums.sum(1) > 2 * sum(sums[:, LANGUAGES.index(name)] for name in self.names) + 0.5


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
