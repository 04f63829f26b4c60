"""Turn posts into tokens: scan a whole batch, then read each distinct match once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, compress, repeat
from operator import sub
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.execution.allocation import bulk_allocation
from emojigraph.numeric import Ints
from emojigraph.numeric.ragged import flags, lengths_of, number, offsets_of
from emojigraph.text import grammar
from emojigraph.text.batches import Texts, as_texts, rows_with
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader
from emojigraph.text.scanner import Scan, Scanner
from emojigraph.text.scripts import HAN_RUN
from emojigraph.text.tokens import Posts

_CHAIN_HINT = re.compile(grammar.CHAIN_HINT)


class _Tokens(NamedTuple):
    """The tokens of some of a scan's pieces."""

    texts: list[str]
    """The distinct ones."""
    ids: Ints
    pieces: Ints
    """The piece of each id."""


class Tokenizer:
    """Get one from `tokenizer_for`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.reader = reader = MatchReader(lexicon)
        spelled = sorted(filter(str.isalpha, reader.lexicon_emojis))
        self.spelled = {*filter(str.isalnum, reader.lexicon_emojis), grammar.LETTER_EMOJI}
        # A match takes its space with it, which halves the number of matches.
        self._everything = Scanner(grammar.joined(reader.rules, tail=" ?"))
        self._around_emojis = Scanner(grammar.joined(grammar.around_emojis(reader.rules, spelled)))

    def __call__(self, texts: Sequence[str] | pl.Series) -> Posts:
        found = self.scan(as_texts(texts))
        with bulk_allocation():
            return self.read(found.pieces).regrouped(found.ids, found.offsets)

    def scan(self, texts: Texts) -> Scan:
        return _with_chains_whole(self._everything(texts), texts)

    def emojis(self, posts: Sequence[str] | pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        pieces, ids, offsets = _with_chains_whole(self._around_emojis(texts := as_texts(posts)), texts)
        names = (piece.lstrip("#@") for piece in pieces)
        may_be_emoji = np.array([not name.isalnum() or name.lower() in self.spelled for name in names], bool)
        found, kept = self.read(list(compress(pieces, may_be_emoji.tolist()))), may_be_emoji.take(ids)
        renumbered = (may_be_emoji.cumsum(dtype=np.int32) - 1).take(ids[kept])
        return found.regrouped(renumbered, offsets_of(kept).take(offsets)).emojis

    def read(self, pieces: list[str], spaces: bool = True) -> Posts:
        """Each piece as a post of its own, with or without the spaces that end it."""
        cores = list(map(str.rstrip, pieces, repeat(" ")))
        # Plain words, mentions and hashtags are most of the pieces, and are one token each.
        unsigned = map(str.removeprefix, map(str.removeprefix, cores, repeat("@")), repeat("#"))
        is_plain = flags(str.isalnum, unsigned) & flags(str.isascii, cores)
        others = {i: cores[i] for i in (~is_plain).nonzero()[0].tolist() if cores[i]}
        chinese = {i: others.pop(i) for i in list(compress(others, map(HAN_RUN.fullmatch, others.values())))}
        groups = [_Tokens(*number(compress(cores, is_plain.tolist())), is_plain.nonzero()[0])]
        groups += [self._cut(others)] if others else []
        groups += [self._segmented(chinese)] if chinese else []
        groups += [_end_spaces(pieces, cores)] if spaces else []

        starts = accumulate((len(group.texts) for group in groups), initial=0)
        ids = np.concatenate([group.ids + start for group, start in zip(groups, starts, strict=False)])
        owners, texts = np.concatenate([group.pieces for group in groups]), [*chain(*(group.texts for group in groups))]
        offsets = offsets_of(np.bincount(owners, minlength=len(pieces)))
        in_order = ids.take(owners.argsort(kind="stable"))
        return Posts(in_order, offsets, texts, *self.reader.describe_all(texts), self.reader.lexicon)

    def _cut(self, pieces: dict[int, str]) -> _Tokens:
        tokens = list(map(self.reader.cut, pieces.values()))
        return _Tokens(*number(chain.from_iterable(tokens)), np.array([*pieces]).repeat(list(map(len, tokens))))

    def _segmented(self, runs: dict[int, str]) -> _Tokens:
        words, ids = number(chain.from_iterable(self.reader.segmenter.cut_many([*runs.values()])))
        is_end = ids == ids[-1]  # the segmenter's mark after each run
        return _Tokens(words, ids[~is_end], np.array([*runs]).repeat(np.diff(is_end.nonzero()[0], prepend=-1) - 1))


def _end_spaces(pieces: list[str], cores: list[str]) -> _Tokens:
    counts = np.fromiter(map(sub, map(len, pieces), map(len, cores)), np.int32, len(pieces))
    lengths = np.bincount(counts[counts > 0]).nonzero()[0]
    ids = lengths.searchsorted(counts[counts > 0]).astype(np.int32)
    return _Tokens([" " * n for n in lengths], ids, counts.nonzero()[0])


def _with_chains_whole(found: Scan, texts: Texts) -> Scan:
    """A post that may hold a chain of hashtags becomes a single piece, for the reader to cut."""
    if not (rows := rows_with(_CHAIN_HINT, texts)):
        return found
    pieces, ids, offsets = found
    stretches = np.split(ids, offsets[np.add.outer(rows, [0, 1]).ravel()])
    stretches[1::2] = np.arange(len(pieces), len(pieces) + len(rows), dtype=ids.dtype)[:, None]
    lengths = lengths_of(offsets)
    lengths[rows] = 1
    return Scan(pieces + [texts[row] for row in rows], np.concatenate(stretches), offsets_of(lengths))


@lru_cache(8)
def tokenizer_for(lexicon: Lexicon) -> Tokenizer:
    return Tokenizer(lexicon)
