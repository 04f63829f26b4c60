"""Turn posts into tokens: scan a whole batch, then read each distinct match once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from operator import itemgetter

import numpy as np
import polars as pl

from emojigraph.text import grammar
from emojigraph.text.batches import Texts, as_texts
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader
from emojigraph.text.memory import Found, Item, Memory
from emojigraph.text.phrases import Joiner
from emojigraph.text.pieces import Pieces
from emojigraph.text.scanner import Scanner
from emojigraph.text.scripts import HAN_RUN
from emojigraph.text.tokens import Kind, Posts


class Tokenizer:
    """Get one from `tokenizer_for`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.reader = reader = MatchReader(lexicon)
        spelled = sorted(filter(str.isalpha, reader.lexicon_emojis))
        # A match takes its space with it, which halves the number of matches.
        # Most are plain words, which need not be tried against every rule, unless an entry could run on from one.
        runs_on = any(re.match("[A-Za-z]+ ", entry) for entry in lexicon.entries.keys() - reader.phrases)
        self._everything = Scanner("[A-Za-z]+ |" * (not runs_on) + grammar.joined(reader.rules, tail=" ?"))
        self._memory = Memory(self.cut, self._token)
        self._joiner = Joiner(reader.phrases) if reader.phrases else None
        self._around_emojis = Scanner(grammar.joined(grammar.around_emojis(reader.rules, spelled)))
        self._emoji_memory = Memory(self.cut, self._emoji)

    def __call__(self, texts: Sequence[str] | pl.Series) -> Posts:
        return self._posts(self._memory(self.scan(as_texts(texts))))

    def scan(self, texts: Texts) -> Pieces:
        found = self._everything(texts)
        return self._joiner(found) if self._joiner else found

    def emojis(self, posts: Sequence[str] | pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        return self._posts(self._emoji_memory(self._around_emojis(as_texts(posts)))).emojis

    def _token(self, text: str) -> tuple[Item]:
        kind, form = self.reader.describe(text)
        return (((text, form), kind, 0),)

    def _emoji(self, text: str) -> tuple[Item, ...]:
        kind, form = self.reader.describe(text)
        return (((form, form), kind, 0),) if kind < Kind.WORD else ()

    def _posts(self, found: Found) -> Posts:
        texts, forms = (list(map(itemgetter(part), found.values)) for part in range(2))
        return Posts(found.ids, found.offsets, texts, found.codes.astype(np.uint8), forms, self.reader.lexicon)

    def cut(self, pieces: list[str]) -> list[list[str]]:
        """The tokens of each piece. The spaces that end it are one."""
        bodies = list(map(str.rstrip, pieces, repeat(" ")))
        tokens, runs = [], []
        for body in bodies:
            # Plain words, mentions and hashtags are most of the pieces, and are one token each.
            if body.isascii() and body.removeprefix("@").removeprefix("#").isalnum():
                tokens.append([body])
            elif HAN_RUN.fullmatch(body):
                runs.append(len(tokens))
                tokens.append([])
            else:
                tokens.append(self.reader.cut(body) if body else [])
        for i, words in zip(
            runs, self.reader.segmenter.cut_many([bodies[i] for i in runs]) if runs else (), strict=True
        ):
            tokens[i] = words
        for own, piece, body in zip(tokens, pieces, bodies, strict=True):
            if len(body) < len(piece):
                own.append(piece[len(body) :])
        return tokens


@lru_cache(8)
def tokenizer_for(lexicon: Lexicon) -> Tokenizer:
    return Tokenizer(lexicon)
