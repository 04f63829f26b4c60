"""Rebuild the `base` vectors that ship in the package. No label and no benchmark row is read.

python recipes/build_base.py SHARED
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from emoji_names import with_names

from emojigraph.encoders.quantized import Quantized
from emojigraph.pretraining.recipes import Recipe
from emojigraph.pretraining.run import pretrain
from emojigraph.storage.folder import SHIPPED
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of

RECIPE = Recipe(start=None, max_grams=50_000, min_word_posts=5, steps=6000, node_rate=0.1)
SHIPPED_WORDS = 14_000


def corpus(shared):
    english = pl.read_parquet(shared / "data/corpus_en.parquet")["text"]
    weibo = pl.read_parquet(shared / "data/corpus_zh.parquet").filter(platform="weibo")["text"]
    return terms_of(pl.concat([english, weibo]), Lexicon())


def finish(vectors, terms):
    """Add the emojis' names, and keep what ships."""
    posts = dict(zip(terms.emojis.names, terms.emojis.post_counts(), strict=True))
    vectors = with_names(vectors, np.array([posts[emoji] for emoji in vectors.emojis]))
    words = Quantized(vectors.word_table.values[:SHIPPED_WORDS], vectors.word_table.scales[:SHIPPED_WORDS])
    return replace(vectors, words=vectors.words[:SHIPPED_WORDS], word_table=words, seen=vectors.seen[:0])


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    terms = corpus(Path(sys.argv[1]))
    finish(pretrain(terms, RECIPE, "cpu"), terms).save(SHIPPED / "base")
