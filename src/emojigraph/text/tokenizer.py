"""Turn posts into tokens: scan a whole batch, then read each distinct match once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress

import numpy as np
import polars as pl

from emojigraph.arrays import Ints, gather, number, offsets_of
from emojigraph.text import grammar
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader
from emojigraph.text.scanner import Scan, Scanner, as_series
from emojigraph.text.tokens import Posts

_HAN_RUN = re.compile(f"[{grammar.HAN}]+ ?")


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
        return self._read(self._everything(texts if isinstance(texts, pl.Series) else as_series(texts)))

    def emojis(self, texts: pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        pieces, ids, offsets = self._around_emojis(texts)
        cores = (piece.lstrip("#@") for piece in pieces)
        wanted = np.array([not core.isalnum() or core.lower() in self._spelled for core in cores], bool)
        kept = wanted.take(ids)
        renumbered = (wanted.cumsum(dtype=np.int32) - 1).take(ids[kept])
        return self._read(
            Scan(list(compress(pieces, wanted.tolist())), renumbered, offsets_of(kept).take(offsets))
        ).emojis

    def _read(self, found: Scan) -> Posts:
        distinct, part_ids, part_offsets, order = self._cut_all(found.pieces)
        positions, starts = gather(part_offsets.astype(np.int32), order.take(found.ids))
        kinds, forms = bytearray(), []
        for kind, form in map(self.reader.describe, distinct):
            kinds.append(kind)
            forms.append(form)
        ids, offsets = part_ids.take(positions), starts.take(found.offsets)
        return Posts(ids, offsets, distinct, np.frombuffer(kinds, np.uint8), forms, self.reader.lexicon)

    def _cut_all(self, pieces: list[str]) -> tuple[list[str], Ints, Ints, Ints]:
        """The distinct tokens; the pieces' token ids with their offsets; and each piece's row among those.

        Runs of Chinese come last, since they are segmented together.
        """
        is_run = np.fromiter(map(bool, map(_HAN_RUN.fullmatch, pieces)), bool, len(pieces))
        parts: list[str] = []
        sizes = []
        for spaced in compress(pieces, (~is_run).tolist()):
            piece, before = spaced.rstrip(" "), len(parts)
            # Plain words, hashtags and mentions are most of the distinct matches, and are one token each.
            if piece.isascii() and (piece.isalnum() or (piece[1:].isalnum() and piece[0] in "#@")):
                parts.append(piece)
            elif piece:
                parts += self.reader.cut(piece)
            if piece != spaced:
                parts.append(spaced[len(piece) :])
            sizes.append(len(parts) - before)
        words = chain.from_iterable(self.reader.segmenter.cut_many(list(compress(pieces, is_run.tolist()))))
        distinct, ids = number(chain(parts, words))
        is_end = (ids == ids[-1:]) & (np.arange(len(ids)) >= len(parts))  # the segmenter's mark after each run
        ends = np.flatnonzero(is_end)
        order = np.where(is_run, len(sizes) + is_run.cumsum(), (~is_run).cumsum()).astype(np.int32) - 1
        return distinct, ids[~is_end], np.append(offsets_of(sizes), ends - np.arange(len(ends))), order


@lru_cache(8)
def tokenizer_for(lexicon: Lexicon) -> Tokenizer:
    return Tokenizer(lexicon)
