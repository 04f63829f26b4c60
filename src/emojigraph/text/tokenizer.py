"""Turn posts into tokens: scan a whole batch, then read each distinct match once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, count, repeat
from operator import not_, sub

import numpy as np
import polars as pl

from emojigraph.arrays import Ints, lengths_of, number, offsets_of
from emojigraph.text import grammar
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader, may_hold_chain
from emojigraph.text.scanner import Scan, Scanner, as_series
from emojigraph.text.tokens import Posts

_HAN_RUN = re.compile(f"[{grammar.HAN}]+")
_FEW_POSTS = 200  # below this, Python searches faster than polars starts


def _scan(scanner: Scanner, texts: pl.Series) -> Scan:
    """The matches in each post. One that may hold a chain of hashtags stays a single piece, for the reader to cut."""
    found = scanner(texts)
    if len(texts) < _FEW_POSTS:
        rows = [row for row, text in enumerate(texts.to_list()) if text and may_hold_chain(text)]
    else:
        rows = texts.str.contains(grammar.CHAIN_HINT).arg_true().to_list()
    if not rows:
        return found
    (pieces, ids, offsets), whole = found, texts.gather(rows)
    stretches = np.split(ids, offsets[np.add.outer(rows, [0, 1]).ravel()])
    stretches[1::2] = np.arange(len(pieces), len(pieces) + len(rows), dtype=ids.dtype)[:, None]
    lengths = lengths_of(offsets)
    lengths[rows] = 1
    ids, offsets = np.concatenate(stretches), offsets_of(lengths)
    return Scan(pl.concat([pieces, whole]) if isinstance(pieces, pl.Series) else pieces + whole.to_list(), ids, offsets)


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
        found = self.scan(texts)
        return self.read(found.pieces).regrouped(found.ids, found.offsets)

    def scan(self, texts: Sequence[str] | pl.Series) -> Scan:
        return _scan(self._everything, texts if isinstance(texts, pl.Series) else as_series(texts))

    def emojis(self, texts: pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        column, ids, offsets = _scan(self._around_emojis, texts)
        pieces = column.to_list() if isinstance(column, pl.Series) else column
        cores = (piece.lstrip("#@") for piece in pieces)
        wanted = np.array([not core.isalnum() or core.lower() in self.spelled for core in cores], bool)
        kept = wanted.take(ids)
        renumbered = (wanted.cumsum(dtype=np.int32) - 1).take(ids[kept])
        found = self.read(list(compress(pieces, wanted.tolist())))
        return found.regrouped(renumbered, offsets_of(kept).take(offsets)).emojis

    def read(self, pieces: list[str] | pl.Series) -> Posts:
        """Each match as a post of its own."""
        distinct, ids, offsets = self._cut_all(pieces.to_list() if isinstance(pieces, pl.Series) else pieces)
        return Posts(ids, offsets, distinct, *self.reader.describe_all(distinct), self.reader.lexicon)

    def _cut_all(self, pieces: list[str]) -> tuple[list[str], Ints, Ints]:
        """The distinct tokens, and the pieces' token ids with their offsets."""
        cores = list(map(str.rstrip, pieces, repeat(" ")))
        spaces = np.fromiter(map(sub, map(len, pieces), map(len, cores)), np.int32, len(pieces))
        spaced = spaces.nonzero()[0]
        # Plain words, hashtags and mentions are most of the distinct matches, and are one token each.
        plain = [c.isascii() and (c.isalnum() or (c[1:].isalnum() and c[0] in "#@")) for c in cores]
        tokens = [*map(" ".__mul__, spaces[spaced].tolist()), *compress(cores, plain)]
        # A token's place is twice the number of its piece, or one more for the space that ends the piece.
        places, runs, others = [2 * spaced + 1, 2 * np.frombuffer(bytes(plain), bool).nonzero()[0]], {}, []
        for i in compress(count(), map(not_, plain)):
            if _HAN_RUN.fullmatch(core := cores[i]):
                runs[2 * i] = core
            elif core:
                tokens += (cut := self.reader.cut(core))
                others += [2 * i] * len(cut)
        places.append(np.array(others, np.intp))
        # Runs of Chinese come last, since they are segmented together.
        distinct, ids = number(chain(tokens, chain.from_iterable(self.reader.segmenter.cut_many([*runs.values()]))))
        if runs:
            ends = (ids[len(tokens) :] == ids[-1]).nonzero()[0]  # the segmenter's mark after each run
            places.append(np.array([*runs]).repeat(np.diff(ends, prepend=-1) - 1))
            ids = np.delete(ids, ends + len(tokens))
        flat = np.concatenate(places)
        return (
            distinct,
            ids.take(flat.argsort(kind="stable")),
            offsets_of(np.bincount(flat >> 1, minlength=len(pieces))),
        )


@lru_cache(8)
def tokenizer_for(lexicon: Lexicon) -> Tokenizer:
    return Tokenizer(lexicon)
