"""Turn posts into tokens: scan a whole batch, then read each distinct match once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, repeat
from operator import sub

import numpy as np
import polars as pl

from emojigraph.arrays import Ints, flags, number, offsets_of
from emojigraph.text import grammar
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader
from emojigraph.text.scanner import Scan, Scanner, as_series
from emojigraph.text.tokens import Posts

_HAN_RUN = re.compile(f"[{grammar.HAN}]+")


class Tokenizer:
    """Get one from `tokenizer_for`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.reader = reader = MatchReader(lexicon)
        spelled = sorted(filter(str.isalpha, reader.lexicon_emojis))
        self._spelled = {*filter(str.isalnum, reader.lexicon_emojis), grammar.LETTER_EMOJI}
        # A match takes its space with it, which halves the number of matches.
        self._everything = Scanner(grammar.joined(reader.rules, tail=" ?"))
        self._around_emojis = Scanner(grammar.joined(grammar.around_emojis(reader.rules, spelled)))

    def __call__(self, texts: Sequence[str] | pl.Series) -> Posts:
        found = self.scan(texts)
        return self.read(found.pieces).regrouped(found.ids, found.offsets)

    def scan(self, texts: Sequence[str] | pl.Series) -> Scan:
        return self._everything(texts if isinstance(texts, pl.Series) else as_series(texts))

    def emojis(self, texts: pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        pieces, ids, offsets = self._around_emojis(texts)
        cores = (piece.lstrip("#@") for piece in pieces)
        wanted = np.array([not core.isalnum() or core.lower() in self._spelled for core in cores], bool)
        kept = wanted.take(ids)
        renumbered = (wanted.cumsum(dtype=np.int32) - 1).take(ids[kept])
        found = self.read(list(compress(pieces, wanted.tolist())))
        return found.regrouped(renumbered, offsets_of(kept).take(offsets)).emojis

    def read(self, pieces: list[str]) -> Posts:
        """Each match as a post of its own."""
        distinct, ids, offsets = self._cut_all(pieces)
        return Posts(ids, offsets, distinct, *self.reader.describe_all(distinct), self.reader.lexicon)

    def _cut_all(self, pieces: list[str]) -> tuple[list[str], Ints, Ints]:
        """The distinct tokens, and the pieces' token ids with their offsets."""
        cores = list(map(str.rstrip, pieces, repeat(" ")))
        # Plain words, hashtags and mentions are most of the distinct matches, and are one token each.
        plain = [c.isascii() and (c.isalnum() or (c[1:].isalnum() and c[0] in "#@")) for c in cores]
        is_plain = np.frombuffer(bytes(plain), bool)
        odd = np.flatnonzero(~is_plain)
        is_run = flags(_HAN_RUN.fullmatch, [cores[i] for i in odd.tolist()])
        others, runs = ([cores[i] for i in rows.tolist()] for rows in (odd[~is_run], odd[is_run]))
        cut = [self.reader.cut(core) if core else [] for core in others]
        spaces = np.fromiter(map(sub, map(len, pieces), map(len, cores)), np.int32, len(pieces))
        widths, space_ids = np.unique(spaces[spaces > 0], return_inverse=True)
        # Runs of Chinese come last, since they are segmented together.
        first = [*(" " * width for width in widths.tolist()), *compress(cores, plain)]
        first += chain.from_iterable(cut)
        distinct, ids = number(chain(first, chain.from_iterable(self.reader.segmenter.cut_many(runs))))
        ends = np.flatnonzero(ids[len(first) :] == ids[-1:])  # the segmenter's mark after each run
        sizes = np.ones(len(pieces), np.int32)
        sizes[odd[~is_run]], sizes[odd[is_run]] = list(map(len, cut)), np.diff(ends, prepend=-1) - 1
        # Each id's piece, in the order of `ids`. A stable sort then puts a piece's tokens before its space.
        by_kind = np.concatenate([np.flatnonzero(is_plain), odd[~is_run], odd[is_run]])
        owner = np.append(2 * np.flatnonzero(spaces) + 1, 2 * by_kind.repeat(sizes[by_kind]))
        ids = np.delete(ids, ends + len(first)) if runs else ids
        ids = np.concatenate([space_ids, ids[len(widths) :]], dtype=np.int32)
        return distinct, ids.take(owner.argsort(kind="stable")), offsets_of(sizes + (spaces > 0))


@lru_cache(8)
def tokenizer_for(lexicon: Lexicon) -> Tokenizer:
    return Tokenizer(lexicon)
