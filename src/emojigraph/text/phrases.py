"""A lexicon's phrases of several words, joined after the scan. As rules of it, thousands would make it crawl."""

import re
from collections.abc import Iterable

import numpy as np

from emojigraph.numeric.hashing import SEED, keys_of, numbered
from emojigraph.numeric.ragged import number
from emojigraph.text import grammar
from emojigraph.text.pieces import Pieces

_PART = rf"(?:{grammar.WORD}|[0-9]+)"
_PHRASE = rf"{_PART}(?:[ -]{_PART})+"
_PIECES = re.compile("[^ -]+ ?|-")


def is_phrase(text: str) -> bool:
    """Whether it is only words and numbers, with spaces or hyphens between them."""
    return text.replace(" ", "").replace("-", "") != text and bool(grammar.compiled(_PHRASE).fullmatch(text))


class Joiner:
    def __init__(self, phrases: Iterable[str]) -> None:
        """`phrases` are in lower case."""
        self._phrases = frozenset(phrases)
        pieces = [[piece.rstrip(" ") for piece in _PIECES.findall(phrase)] for phrase in self._phrases]
        self._longest = max(map(len, pieces))
        words, ids = number(word for own in pieces for word in own[:2])
        self._numbers = {word: place for place, word in enumerate(words, 1)}
        self._openings = np.unique((ids[::2] + 1).astype(np.int64) << 32 | ids[1::2] + 1)

    def __call__(self, pieces: Pieces) -> Pieces:
        """With the pieces of each phrase as one. The earliest phrase wins, and then the longest."""
        text, bounds, offsets = pieces
        ids, firsts = numbered(keys_of(pieces.points, bounds, SEED))
        distinct = pieces.between(bounds[firsts], bounds[firsts + 1])
        words = np.array([self._numbers.get(piece.rstrip(" ").lower(), 0) for piece in distinct], np.int64)[ids]
        starts = np.flatnonzero(np.isin(words[:-1] << 32 | words[1:], self._openings))
        limits = np.minimum(offsets[offsets.searchsorted(starts, "right")], starts + self._longest)
        kept, taken = np.ones(len(bounds), bool), 0
        for start, limit in zip(starts.tolist(), limits.tolist(), strict=True):
            for end in range(limit, start + 1, -1) if start >= taken else ():
                if text[bounds[start] : bounds[end]].rstrip(" ").lower() in self._phrases:
                    kept[start + 1 : end], taken = False, end
                    break
        places = np.flatnonzero(kept)
        return Pieces(text, bounds[places], places.searchsorted(offsets))
