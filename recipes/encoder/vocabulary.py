"""The word pieces that ship: those of the starting model's 250,000 that posts are most likely to need."""

import numpy as np
import polars as pl
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from emojigraph.text import catalogue

SIZE = 96_000
SCRIPTS = ("Latin", "Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Thai", "Hangul", "Hiragana|Katakana", "Han")
"""Those of the languages that the starting model aligned, but for a few that are rare on social media."""


def of_script(script):
    return "[" + "".join(rf"\p{{{name}}}" for name in script.split("|")) + "]"


def pruned(model_name, posts):
    """The smaller SentencePiece model, and each of its pieces' row in the Hugging Face table."""
    path = hf_hub_download(model_name, "sentencepiece.bpe.model")
    whole, model = SentencePieceProcessor(path), ModelProto()
    model.ParseFromString(whole.serialized_model_proto())
    pieces = pl.Series([piece.piece for piece in model.pieces])
    texts = posts.filter(~pl.col("dev"))["text"].sample(400_000, seed=0).to_list()
    uses = np.bincount(np.concatenate([ids for ids in whole.encode(texts) if ids]), minlength=len(pieces))
    # The model's own probabilities speak for the languages that our posts lack.
    worth = np.exp([piece.score for piece in model.pieces]) + 0.25 * uses / uses.sum()
    known = pieces.str.contains(of_script("|".join(SCRIPTS))) | ~pieces.str.contains(r"\p{L}")
    worth *= np.where(known, 1, 0.1)
    worth *= np.where(pieces.str.len_chars() == 1, 30, 1)  # without its character, a word cannot be spelled at all
    worth[[catalogue.is_known(piece.lstrip("▁")) for piece in pieces]] = 0
    worth[:3] = np.inf
    kept = np.sort(np.argsort(-worth, kind="stable")[:SIZE])
    chosen = [model.pieces[int(i)] for i in kept]
    del model.pieces[:]
    model.pieces.extend(chosen)
    return SentencePieceProcessor(model_proto=model.SerializeToString()), np.append([3, 0, 2], kept[3:] + 1)


def word_facts(vocabulary):
    """For each piece: its place in `SCRIPTS` if it can be a word of its own, or -1; and whether it continues a word."""
    pieces = pl.Series(vocabulary.id_to_piece(list(range(len(vocabulary)))))
    scripts = np.full(len(pieces), -1, np.int8)
    for place, script in reversed(list(enumerate(SCRIPTS))):
        unspaced = script in ("Thai", "Hiragana|Katakana", "Han")
        is_word = pieces.str.contains(r"^▁?[\p{L}\p{M}]+$" if unspaced else r"^▁[\p{L}\p{M}]+$")
        scripts[(is_word & pieces.str.contains(of_script(script))).to_numpy()] = place
    continues = pieces.str.contains(r"^[\p{L}'’--[\p{Han}\p{Thai}\p{Hiragana}\p{Katakana}]]")
    return scripts, continues.to_numpy()
