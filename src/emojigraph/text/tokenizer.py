"""Turn posts into tokens: scan a whole batch, then read each distinct match once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import polars as pl

from emojigraph.text import grammar
from emojigraph.text.batches import Texts, as_texts
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader
from emojigraph.text.memory import Item, Memory
from emojigraph.text.phrases import Joiner
from emojigraph.text.pieces import Pieces
from emojigraph.text.scanner import Scanner
from emojigraph.text.scripts import HAN_RUN
from emojigraph.text.skimming import Skimmer
from emojigraph.text.tokens import Posts

_ONE_TOKEN = re.compile("[@#]?[0-9A-Za-z]+")


class Tokenizer:
    """Get one from `tokenizer_for`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.reader = reader = MatchReader(lexicon)
        spelled = sorted(filter(str.isalpha, reader.lexicon_emojis))
        # A match takes its space with it, which halves the number of matches.
        # Most are plain words, which need not be tried against every rule, unless an entry could run on from one.
        runs_on = any(re.match("[A-Za-z]+ ", entry) for entry in lexicon.entries.keys() - reader.phrases)
        self._everything = Scanner("[A-Za-z]+ |" * (not runs_on) + grammar.joined(reader.rules, tail=" ?"))
        self._memory = Memory(Skimmer(reader.unplain, as_terms=False), self.cut, self._token)
        self._joiner = Joiner(reader.phrases) if reader.phrases else None
        self._around_emojis = Scanner(grammar.joined(grammar.around_emojis(reader.rules, spelled)))

    def __call__(self, texts: Sequence[str] | pl.Series) -> Posts:
        return self._posts(self.scan(as_texts(texts)))

    def scan(self, texts: Texts) -> Pieces:
        found = self._everything(texts)
        return self._joiner(found) if self._joiner else found

    def emojis(self, posts: Sequence[str] | pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        return self._posts(self._around_emojis(as_texts(posts))).emojis

    def _token(self, text: str) -> tuple[Item]:
        kind, form = self.reader.describe(text)
        return ((text, form, kind, 0),)

    def _posts(self, pieces: Pieces) -> Posts:
        found = self._memory(pieces)
        return Posts(found.ids, found.offsets, found.names, found.kinds, found.forms, self.reader.lexicon)

    def cut(self, pieces: list[str]) -> list[list[str]]:
        """The tokens of each piece."""
        are_runs = list(map(HAN_RUN.fullmatch, pieces))
        words = self.reader.segmenter.cut_many(list(compress(pieces, are_runs)))
        return [
            next(words) if is_run else [piece] if _ONE_TOKEN.fullmatch(piece) else self.reader.cut(piece)
            for piece, is_run in zip(pieces, are_runs, strict=True)
        ]


@lru_cache(8)
def tokenizer_for(lexicon: Lexicon) -> Tokenizer:
    return Tokenizer(lexicon)
