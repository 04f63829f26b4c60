"""Tokenize garbled strings as what they stand for, while the tokens still rebuild them exactly."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from emojigraph.numeric.ragged import offsets_of
from emojigraph.text.batches import Texts, rewritten, rows_with
from emojigraph.text.repair import GARBLED, pieces_of
from emojigraph.text.tokenizer import Tokenizer
from emojigraph.text.tokens import Posts


def ungarbled(texts: Any) -> Texts:
    """The texts with mojibake and escapes undone."""
    return rewritten(texts, GARBLED, lambda text: "".join(after for _, after in pieces_of(text)))


def tokenized(texts: Texts, tokenizer: Tokenizer) -> Posts:
    if not (pieces := {row: pieces_of(texts[row]) for row in rows_with(GARBLED, texts)}):
        return tokenizer(texts)
    posts = tokenizer(ungarbled(texts))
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
