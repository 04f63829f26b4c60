"""Run the grammar over a whole batch of posts in polars."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl

from emojigraph.numeric.ragged import offsets_of
from emojigraph.text import grammar
from emojigraph.text.batches import Texts, check_lengths, rows_with
from emojigraph.text.pieces import Pieces

_CHUNK = 4096  # posts
_CHAIN_HINT, _WHOLE = re.compile(grammar.CHAIN_HINT), "(?s).+"

# Given as a column, a pattern keeps its automaton between calls. As a literal, it would spend 15 ms on a new one.
_MATCHES = pl.col("text").str.extract_all(pl.col("pattern"))


class Scanner:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    @cached_property
    def _find_all(self) -> Callable[[str], list[str]]:
        return grammar.compiled(self._pattern).findall

    def __call__(self, texts: Texts) -> Pieces:
        """The matches. A post that may hold a chain of hashtags is a single piece, for the reader to cut."""
        if isinstance(texts, list):
            return Pieces.of([[text] if _CHAIN_HINT.search(text) else self._find_all(text) for text in texts])
        check_lengths(texts)
        is_whole = np.zeros(len(texts), np.uint32)
        is_whole[rows_with(_CHAIN_HINT, texts)] = 1
        frame = pl.DataFrame({"text": texts, "pattern": pl.Series([self._pattern, _WHOLE]).gather(is_whole)})
        chunks = pl.concat(frame.iter_slices(_CHUNK) if len(texts) else [frame], rechunk=False).lazy()
        found = chunks.select(_MATCHES).collect(engine="streaming" if len(texts) > _CHUNK else "in-memory")
        flat = pl.first().explode(empty_as_null=False)
        sizes = {"bounds": flat.str.len_chars().implode(), "offsets": pl.first().list.len().implode()}
        text, bounds, offsets = found.select(flat.str.join(""), **sizes)
        return Pieces(text.item(), offsets_of(bounds.item().to_numpy()), offsets_of(offsets.item().to_numpy()))
