"""Turn posts into tokens: scan a whole batch, then read each distinct match once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, repeat
from operator import itemgetter, sub

import numpy as np
import polars as pl

from emojigraph.execution.allocation import bulk_allocation
from emojigraph.numeric.ragged import lengths_of, offsets_of
from emojigraph.text import grammar
from emojigraph.text.batches import Texts, as_texts, rows_with
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader
from emojigraph.text.memory import Memory
from emojigraph.text.phrases import Joiner
from emojigraph.text.scanner import Scan, Scanner
from emojigraph.text.scripts import HAN_RUN
from emojigraph.text.tokens import Kind, Posts

_CHAIN_HINT = re.compile(grammar.CHAIN_HINT)


class Tokenizer:
    """Get one from `tokenizer_for`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.reader = reader = MatchReader(lexicon)
        spelled = sorted(filter(str.isalpha, reader.lexicon_emojis))
        self.spelled = {*filter(str.isalnum, reader.lexicon_emojis), grammar.LETTER_EMOJI}
        # A match takes its space with it, which halves the number of matches.
        # Most are plain words, which need not be tried against every rule, unless an entry could run on from one.
        runs_on = any(re.match("[A-Za-z]+ ", entry) for entry in lexicon.entries.keys() - reader.phrases)
        self._everything = Scanner("[A-Za-z]+ |" * (not runs_on) + grammar.joined(reader.rules, tail=" ?"))
        self._memory = Memory(self.cut, lambda token: ((token, *reader.describe(token)),))
        self._joiner = Joiner(reader.phrases) if reader.phrases else None
        self._around_emojis = Scanner(grammar.joined(grammar.around_emojis(reader.rules, spelled)))

    def __call__(self, texts: Sequence[str] | pl.Series) -> Posts:
        found = self.scan(as_texts(texts))
        with bulk_allocation():
            return self.read(found.pieces).regrouped(found.ids, found.offsets)

    def scan(self, texts: Texts) -> Scan:
        found = _with_chains_whole(self._everything(texts), texts)
        return self._joiner(found) if self._joiner else found

    def emojis(self, posts: Sequence[str] | pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        pieces, ids, offsets = _with_chains_whole(self._around_emojis(texts := as_texts(posts)), texts)
        names = (piece.lstrip("#@") for piece in pieces)
        may_be_emoji = np.array([not name.isalnum() or name.lower() in self.spelled for name in names], bool)
        found, kept = self.read(list(compress(pieces, may_be_emoji.tolist()))), may_be_emoji.take(ids)
        renumbered = (may_be_emoji.cumsum(dtype=np.int32) - 1).take(ids[kept])
        return found.regrouped(renumbered, offsets_of(kept).take(offsets)).emojis

    def read(self, pieces: list[str]) -> Posts:
        """Each piece as a post of its own."""
        by_piece = self._memory(pieces)
        flat, count = list(chain.from_iterable(by_piece)), len(by_piece)
        texts, kinds, forms = (list(map(itemgetter(part), flat)) for part in range(3))
        # A piece's last spaces are a token too. They are added here, so that most pieces stay one token.
        spaces = np.fromiter(
            map(sub, map(len, pieces), map(len, map(str.rstrip, pieces, repeat(" ")))), np.int32, count
        )
        sizes, ends = np.unique(spaces[spaces > 0]), np.fromiter(map(len, by_piece), np.int64, count).cumsum()
        ids = np.insert(
            np.arange(len(flat), dtype=np.int32), ends[spaces > 0], len(flat) + sizes.searchsorted(spaces[spaces > 0])
        )
        blanks, kinds = [" " * size for size in sizes], kinds + [Kind.SPACE] * len(sizes)
        offsets = np.append(0, ends + (spaces > 0).cumsum())
        return Posts(ids, offsets, texts + blanks, np.array(kinds, np.uint8), forms + blanks, self.reader.lexicon)

    def cut(self, pieces: list[str]) -> list[list[str]]:
        """The tokens of each piece, less the spaces that end it."""
        pieces = list(map(str.rstrip, pieces, repeat(" ")))
        tokens, runs = [], []
        for piece in pieces:
            # Plain words, mentions and hashtags are most of the pieces, and are one token each.
            if piece.isascii() and piece.removeprefix("@").removeprefix("#").isalnum():
                tokens.append([piece])
            elif HAN_RUN.fullmatch(piece):
                runs.append(len(tokens))
                tokens.append([])
            else:
                tokens.append(self.reader.cut(piece) if piece else [])
        for i, words in zip(
            runs, self.reader.segmenter.cut_many([pieces[i] for i in runs]) if runs else (), strict=True
        ):
            tokens[i] = words
        return tokens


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
