"""Tokenize garbled strings as what they stand for, while the tokens still rebuild them exactly."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from emojigraph.arrays import offsets_of
from emojigraph.text.repair import GARBLED, pieces_of, rows_with
from emojigraph.text.tokenizer import Tokenizer
from emojigraph.text.tokens import Posts


def ungarbled(texts: pl.Series) -> tuple[pl.Series, dict[int, list[tuple[str, str]]]]:
    """The texts with mojibake and escapes undone, and for each that had any, its pieces before and after."""
    pieces = {row: pieces_of(texts[row]) for row in rows_with(GARBLED, texts)}
    plain = ["".join(after for _, after in row) for row in pieces.values()]
    return texts.clone().scatter(list(pieces), plain) if pieces else texts, pieces


def tokenized(texts: pl.Series, tokenizer: Tokenizer) -> Posts:
    plain, pieces = ungarbled(texts)
    posts = tokenizer(plain)
    if not pieces:
        return posts
    ids, spans, meant = posts.ids.copy(), list[str](), list[int]()
    for row, own in pieces.items():
        text, tokens = texts[row], ids[posts.offsets[row] : posts.offsets[row + 1]]
        # Within a piece, each byte of UTF-8 was garbled into equally many characters.
        before, after = offsets_of([len(old) for old, _ in own]), offsets_of([len(new.encode()) for _, new in own])
        cuts = np.interp(offsets_of([len(posts.texts[i].encode()) for i in tokens]), after, before).round().astype(int)
        turns = np.arange(len(cuts))
        cuts = np.maximum.accumulate(cuts - turns).clip(0, len(text) - len(tokens)) + turns  # so that none is empty
        meant += tokens.tolist()
        tokens[:] = len(posts.texts) + len(spans) + np.arange(len(tokens))
        spans += [text[start:end] for start, end in pairwise(cuts)]
    kinds, forms = np.append(posts.kinds, posts.kinds[meant]), posts.forms + [posts.forms[i] for i in meant]
    return replace(posts, ids=ids, texts=posts.texts + spans, kinds=kinds, forms=forms)
