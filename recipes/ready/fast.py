"""`sentiment-fast`: n-grams, taught by the encoder's verdicts on labelled and unlabelled posts alike."""

from dataclasses import replace

import numpy as np
import polars as pl
from safetensors.numpy import load_file

from emojigraph.features.ngrams import NGrams
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Choice
from emojigraph.training.learner import LinearLearner

BLOCKS = ("words", "pairs", "characters", "emoji_head", "sentiment")
MOST_FEATURES = 50_000  # in each block of n-grams
QUOTAS = dict.fromkeys(
    ("tweets", "emoji tweets", "hard", "reddit", "weibo usual", "weibo covid", "plain tweets", "weibo posts"), 50_000
)
QUOTAS |= {"tweets 2020": 130_000, "tweets 2023": 90_000, "corpus youtube": 15_000, "emojis alone": 5000}
QUOTAS |= {"corpus weibo": 30_000, "corpus xiaohongshu": 25_000, "corpus chinese_emoji": 35_000}
QUOTAS |= {"corpus chinese_plain": 35_000, "notes": 25_000, "irony": 7000}
WITHOUT_EMOJIS = 0.6  # of the posts; nearly all in the corpora have one, which would leave the words little to learn


def taught(work, base, reader, target):
    posts = pl.read_parquet(work / "posts.parquet").with_row_index().filter(~pl.col("dev"))
    posts = posts.filter(
        pl.int_range(pl.len()).shuffle(0).over("source") < pl.col("source").replace_strict(QUOTAS, default=0)
    )
    inputs, verdicts = reader.inputs(posts["text"], base.lexicon), load_file(work / "verdicts.safetensors")
    terms, rows = inputs.terms, posts["index"].to_numpy()
    is_plain = (np.random.default_rng(0).random(len(posts)) < WITHOUT_EMOJIS) & ~terms.without_emojis.is_blank
    inputs = replace(inputs, terms=terms.keep(~(is_plain[terms.posts] & terms.is_emoji[terms.ids])))
    shares = np.where(is_plain[:, None], verdicts["plain"][rows], verdicts["whole"][rows]).astype(np.float32)
    shares /= shares.sum(1, keepdims=True)
    NGrams.MOST_FEATURES = MOST_FEATURES
    learner = LinearLearner(base, BLOCKS, choice=Choice(1.0, 1.0, 0.0))
    return learner.fit(Examples(inputs, shares, shares, None, target)).predictor
