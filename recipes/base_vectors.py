"""The `base` vectors: the graph, pre-trained on the unlabelled corpora and joined with the emojis' names."""

from dataclasses import replace

import numpy as np
import polars as pl
from emoji_names import with_names

import emojigraph as eg
from emojigraph.encoders.quantized import Quantized
from emojigraph.pretraining.recipes import OBJECTIVES, Recipe
from emojigraph.pretraining.run import pretrain
from emojigraph.storage.folder import SHIPPED
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of

RECIPE = Recipe(
    start=None, max_grams=56_000, max_emojis=2600, min_word_posts=5, objectives=OBJECTIVES, steps=9000, node_rate=0.1
)
SHIPPED_WORDS = 14_000


def corpora(data):
    """The unlabelled posts, by source. One tweet in eleven of corpus_en names Easter, so most of those are left out."""
    easter = pl.col("text").str.contains("(?i)easter") & (pl.int_range(pl.len()) % 20 > 0)
    searched_for = pl.concat_str("text", pl.col("categories").list.join(""), separator=" ")
    sources = {
        "tweets 2023": data.rows("corpus_en").filter(~easter),
        "tweets 2020": data.rows("emoji_2020").with_columns(searched_for),
    }
    for name, column in (("corpus_zh", "platform"), ("corpus_more", "source")):
        parts = data.rows(name).partition_by(column, as_dict=True)
        sources |= {f"corpus {key}": rows for (key,), rows in parts.items()}
    return {name: rows.select("text").drop_nulls() for name, rows in sources.items()}


def learn(data, work):
    terms = terms_of(pl.concat(corpora(data).values())["text"], Lexicon())
    pretrain(terms, RECIPE, "cpu", work / "graph").save(work / "graph")


def ship(work):
    vectors = eg.load(work / "graph")
    vectors = with_names(vectors, np.array(vectors.record["emoji_posts"]))
    words = Quantized(vectors.word_table.values[:SHIPPED_WORDS], vectors.word_table.scales[:SHIPPED_WORDS])
    replace(vectors, words=vectors.words[:SHIPPED_WORDS], word_table=words, seen=vectors.seen[:0]).save(
        SHIPPED / "base"
    )
