"""A compiled first look at the scan's pieces.

Most are plain words, mentions and links, each of which is one token and stands for itself. Only the others, the odd
ones, are left for `MatchReader`.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from emojigraph.numeric import Flags, Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.numeric.hashing import SEED, keys_of, stirred
from emojigraph.text.pieces import Pieces
from emojigraph.text.terms import CAPITALISED, CAPITALS, WORD
from emojigraph.text.tokens import Kind

ODD = len(Kind)
LOWER = np.array([ord(chr(point).lower()) for point in range(128)], np.uint32)
"""Of each ASCII character."""

_MENTION, _URL, _SPACE = int(Kind.MENTION), int(Kind.URL), int(Kind.SPACE)
_IN_WORD, _IN_NAME, _IN_LINK = 1, 2, 4
_FITS = np.array(
    [_IN_WORD * c.isalpha() | _IN_NAME * (c.isalnum() or c == "_") | _IN_LINK * (c.isalnum() or c in ":/._-")
     for c in map(chr, range(128))]
)  # fmt: skip
_BUCKETS = np.uint64(1 << 16)


class Spans(NamedTuple):
    """Each piece less the spaces that end it, and those spaces if they count."""

    starts: Ints
    ends: Ints
    kinds: Ints
    marks: Ints
    keys: Ints
    """That of a plain span is its text's, stirred with its kind."""
    offsets: Ints
    """Those of the posts among the spans."""


class Skimmer:
    """`as_terms` drops spaces and reads words in lower case. All mentions then share a key, and so do all links."""

    def __init__(self, entries: Iterable[str], as_terms: bool) -> None:
        """A lexicon's `entries` are never plain, and so neither are the few words that share their buckets."""
        listed = Pieces.of([[entry.lower() for entry in entries]])
        self.as_terms, self._is_listed = as_terms, np.zeros(_BUCKETS, bool)
        self._is_listed[keys_of(listed.points, listed.bounds, SEED) % _BUCKETS] = True

    def __call__(self, points: Ints, bounds: Ints, posts: Ints) -> Spans:
        return Spans(*_skimmed(points, bounds, posts, self._is_listed, SEED, self.as_terms))


@compiled(cost=4)
def _skimmed(points: Ints, bounds: Ints, posts: Ints, is_listed: Flags, seed: Any, as_terms: bool) -> tuple[Ints, ...]:
    room, offsets, count = len(bounds) * (1 if as_terms else 2), np.zeros(len(posts), np.int64), 0
    starts, ends, keys = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint64)
    kinds, marks = np.empty(room, np.uint8), np.zeros(room, np.uint8)
    for post in range(len(posts) - 1):
        for piece in range(posts[post], posts[post + 1]):
            start, end = bounds[piece], bounds[piece + 1]
            while end > start and points[end - 1] == ord(" "):
                end -= 1
            if end > start:
                starts[count], ends[count] = start, end
                kinds[count], marks[count], keys[count] = _judged(points, start, end, is_listed, seed, as_terms)
                count += 1
            if end < bounds[piece + 1] and not as_terms:
                starts[count], ends[count], kinds[count] = end, bounds[piece + 1], _SPACE
                keys[count] = stirred(stirred(~seed, ends[count] - end), _SPACE)
                count += 1
        offsets[post + 1] = count
    return starts[:count], ends[:count], kinds[:count], marks[:count], keys[:count], offsets


@inlined
def _judged(points: Ints, start: Any, end: Any, is_listed: Flags, seed: Any, as_terms: bool) -> tuple[int, int, Any]:
    """A span's kind, marks and key."""
    key = lower_key = seed
    fits, capitals, repeats, before = _IN_WORD | _IN_NAME | _IN_LINK, 0, 0, np.int64(-1)
    for place in range(start, end):
        point = points[np.uint64(place)]
        lower = np.int64(LOWER[min(point, 127)])
        key, lower_key, capitals = stirred(key, point), stirred(lower_key, lower), capitals + int(lower != point)
        repeats, before = repeats + 1 if lower == before else 0, lower
        fits &= _IN_NAME if place == start and point == ord("@") else _FITS[min(point, 127)]
        fits &= ~_IN_WORD if repeats > 1 else fits  # an elongated word is shortened
    if not fits or is_listed[lower_key % _BUCKETS]:
        return ODD, 0, key
    if fits & _IN_WORD:
        marks = CAPITALS if capitals == end - start > 1 else CAPITALISED * int(points[start] < ord("a"))
        return WORD, marks, stirred(lower_key if as_terms else key, WORD)
    is_mention = points[start] == ord("@") and end - start > 1
    if is_mention or (
        end - start > 8 and points[start] == ord("h") and points[start + 6] == ord("/") and fits & _IN_LINK
    ):
        kind = _MENTION if is_mention else _URL
        return (ODD, 0, stirred(~seed, kind)) if as_terms else (kind, 0, stirred(key, kind))
    return ODD, 0, key
