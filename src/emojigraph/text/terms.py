"""Posts as the graph and the features see them: runs of normalised terms."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate, pairwise
from operator import iadd

import numpy as np
import scipy

from emojigraph.execution.parallel import batches
from emojigraph.numeric import Flags, Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.numeric.kept import kept
from emojigraph.numeric.ragged import gather, lengths_of, owners, regroup, selected
from emojigraph.numeric.sparse_rows import SparseRows
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.tokens import Kind

WORD = int(Kind.WORD)
"""As a plain number, which compares sooner than an enum."""
_BYTES_A_TERM = 8
_PADDED = (2).__add__
# How a token was written, which its term no longer shows.
IN_HASHTAG, CAPITALS, CAPITALISED, ELONGATED = 1, 2, 4, 8


@dataclass(frozen=True, eq=False)
class Terms:
    """Words in lower case, emojis without skin tones, placeholders for users and links, and no spaces.

    A hashtag is one term, followed by its words.
    """

    ids: Ints
    marks: Ints
    """For each id: `IN_HASHTAG`, `CAPITALS` and so on, as bits."""
    offsets: Ints
    names: list[str]
    kinds: Ints
    hashes: Ints
    lexicon: Lexicon

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @kept
    def posts(self) -> Ints:
        """The post of each id."""
        return owners(self.offsets)

    @kept
    def spelled(self) -> tuple[Ints, Ints]:
        """The code points of each name with a space on either side, and their offsets. Features read these in bulk."""
        points = np.frombuffer(f" {'  '.join(self.names)} ".encode("utf-32-le"), np.uint32)
        ends = accumulate(map(_PADDED, map(len, self.names)), initial=0)
        return points if self.names else points[:0], np.fromiter(ends, np.int64, len(self.names) + 1)

    @kept
    def lengths(self) -> Ints:
        """Of each name."""
        return lengths_of(self.spelled[1]) - 2

    @kept
    def is_emoji(self) -> Flags:
        return self.kinds < WORD

    @property
    def is_blank(self) -> Flags:
        """Which posts have nothing but white space and markup."""
        return _are_blank(self.ids, self.offsets, self.hashes)

    def take(self, rows: Ints) -> "Terms":
        return self._at(*gather(self.offsets, rows))

    def part(self, rows: slice) -> "Terms":
        """A stretch of posts, without a copy."""
        offsets = self.offsets[rows.start : rows.stop + 1]
        span = slice(offsets[0], offsets[-1])
        return replace(self, ids=self.ids[span], marks=self.marks[span], offsets=offsets - offsets[0])

    def batches(self) -> Iterator[tuple[int, "Terms"]]:
        """Stretches of posts, each with the number of its first. They lack the `names`, so are light to send."""
        for rows in batches(_BYTES_A_TERM * lengths_of(self.offsets)):
            yield rows.start, replace(self.part(rows), names=[])

    def regrouped(self, rows: Ints, groups: Ints) -> "Terms":
        """Posts made of these ones: each joins the rows between two offsets of `groups`."""
        return self._at(*regroup(self.offsets, rows, groups))

    def _at(self, positions: Ints, offsets: Ints) -> "Terms":
        ids, marks = self.ids.take(positions), self.marks.take(positions)
        return Terms(ids, marks, offsets, self.names, self.kinds, self.hashes, self.lexicon)

    def keep(self, wanted: Flags) -> "Terms":
        """The same posts with only the wanted positions."""
        return self._at(*selected(wanted, self.offsets))

    @kept
    def without_emojis(self) -> "Terms":
        return self.keep((~self.is_emoji).take(self.ids))

    @kept
    def emojis(self) -> "Terms":
        return self.keep(self.is_emoji.take(self.ids))

    @kept
    def counts(self) -> SparseRows:
        """Posts × names: how often the post has the term."""
        return SparseRows.counting(self.ids, self.offsets, len(self.kinds))

    @kept
    def present(self) -> SparseRows:
        """Posts × names: one where the post has the term, however often."""
        return SparseRows.marking(self.ids, self.offsets, len(self.kinds))

    def presence(self) -> "scipy.sparse.csr_array":
        """The same for scipy, and not kept."""
        return SparseRows.marking(self.ids, self.offsets, len(self.kinds)).tocsr().sorted_indices()

    def post_counts(self) -> Ints:
        """In how many posts each name stands."""
        counts = (np.bincount(part.present.columns, minlength=len(self.kinds)) for _, part in self.batches())
        return reduce(iadd, counts)

    def commonest_emojis(self, most: int) -> list[str]:
        counts = self.emojis.post_counts()
        return [self.names[i] for i in np.lexsort((self.hashes, -counts))[:most] if counts[i]]

    def joined(self) -> list[str]:
        """Each post's terms as a text again, with a hashtag as its words."""
        shown = self.keep((self.kinds != Kind.HASHTAG)[self.ids])
        names = np.array(self.names, object)[shown.ids].tolist()
        return [" ".join(names[start:end]) for start, end in pairwise(shown.offsets.tolist())]

    def fingerprints(self, with_emojis: bool = True) -> Ints:
        """A number that copies of a post share, whatever their case, spacing, punctuation, links and mentions."""
        counted = (self.kinds <= Kind.NUMBER) & (self.hashes != hash_of("rt")) & (self.hashes != hash_of("http"))
        counted &= with_emojis | ~self.is_emoji
        return np.concatenate([_fingerprints(part.keep(counted.take(part.ids))) for _, part in self.batches()])


@compiled(cost=0.2)
def _are_blank(ids: Ints, offsets: Ints, hashes: Ints) -> Flags:
    blank = np.ones(len(offsets) - 1, np.bool_)
    for post in range(len(blank)):
        for term in ids[offsets[post] : offsets[post + 1]]:
            if hashes[term] not in _BLANKS:
                blank[post] = False
                break
    return blank


def _fingerprints(content: Terms) -> Ints:
    place = np.arange(len(content.ids)) - content.offsets[content.posts]
    mixed = (content.hashes[content.ids] | place.astype(np.uint64) << np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.diff(np.append(np.uint64(0), mixed.cumsum())[content.offsets])


def hash_of(name: str) -> int:
    """A term's hash. Saved models depend on it, so it never changes."""
    return zlib.crc32(name.encode())


def hashes_of(names: list[str]) -> Ints:
    return np.fromiter(map(zlib.crc32, map(str.encode, names)), np.uint32, len(names))


_BLANKS = hashes_of(["\n", "\u2800", "\ufe0f", "\ufffc", "\u1160", "\u1160\u1160"])  # posted to seem to say nothing
