"""One feature or one peer, timed in this process: `jobs.py NAME POSTS.csv MODEL`."""

import sys
from functools import partial
from pathlib import Path

import polars as pl
from peers import fast_text, tf_idf
from shared import timed

FEATURES = ("read", "tokenize", "graph", "pretrain", "train", "predict", "explain", "report")
PEERS = {
    "read": [("pandas", 400_000)] * 2,
    "tokenize": [("NLTK", 40_000), ("jieba", 1000)],
    "graph": [("CountVectorizer", 40_000), ("CountVectorizer", 1000)],
    "pretrain": [("word2vec", 40_000), ("word2vec", 1000)],
    "train": [("TF-IDF", 40_000), ("TF-IDF", 1000)],
    "predict": [("fastText", 400_000), ("fastText", 40_000)],
    "explain": [("LIME", 1)] * 2,
    "report": [("VADER", 40_000), ("SnowNLP", 1000)],
}
"""For English and for Chinese: the peer, and the most posts that it is run on. Its time for more is scaled."""


def ours(name, path, model):
    """A call that takes the texts."""
    import emojigraph as eg

    if name in ("predict", "explain"):
        model = eg.load(model)
        return model.predict if name == "predict" else lambda texts: list(map(model.explain, ([t] for t in texts)))
    if name == "graph":
        from emojigraph.pretraining.run import graph_for
        from emojigraph.text.lexicon import Lexicon
        from emojigraph.text.normalising import terms_of

        return lambda texts: graph_for(terms_of(texts, Lexicon()), eg.Recipe())
    if name in ("pretrain", "train"):
        import emojigraph.training.pipeline
    call = {
        "read": eg.read,
        "pretrain": eg.pretrain,
        "train": partial(eg.train, target="label", preset="fast"),
        "report": eg.report,
    }
    return (lambda _: call[name](path)) if name in call else eg.tokenize


def peer(name, path):
    is_chinese = path.name.startswith("chinese")
    labelled = pl.read_csv(path.with_name(f"{path.stem.split('-')[0]}-5000.csv")).fill_null("")
    if name == "pandas":
        import pandas

        return lambda _: pandas.read_csv(path)
    if name == "fastText":
        return fast_text(labelled["text"], labelled["label"])
    if name == "TF-IDF":
        labels = pl.read_csv(path)["label"]
        return lambda texts: tf_idf(texts, labels)
    if name == "VADER":
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        return partial(each, SentimentIntensityAnalyzer().polarity_scores)
    if name == "SnowNLP":
        from snownlp import SnowNLP

        return partial(each, lambda text: SnowNLP(text or " ").sentiments)
    import jieba
    from nltk.tokenize import TweetTokenizer

    split = jieba.lcut if is_chinese else TweetTokenizer().tokenize
    if name == "CountVectorizer":
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(analyzer=split).fit_transform
    if name == "word2vec":
        from gensim.models import Word2Vec

        return lambda texts: Word2Vec(
            each(split, texts), vector_size=160, sg=1, min_count=1 if len(texts) < 9 else 3, workers=2
        )
    if name == "LIME":
        from lime.lime_text import LimeTextExplainer

        model = tf_idf(labelled["text"][:1000], labelled["label"][:1000])
        explainer = LimeTextExplainer(split_expression=split)
        return partial(each, lambda text: explainer.explain_instance(text, model.predict_proba))
    return partial(each, split)


def each(call, texts):
    return list(map(call, texts))


def main():
    name, path, model = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
    reads = name in ("read", "pretrain", "train", "report", "pandas")
    texts = [] if reads else pl.read_csv(path)["text"].fill_null("").to_list()
    call = ours(name, path, model) if name in FEATURES else peer(name, path)
    if name not in ("pretrain", "train", "TF-IDF") and (not reads or path.stat().st_size < 1e6):
        call(["你好 hello 😀"])  # loads what is loaded on first use
    print(timed(partial(call, texts))[1])


if __name__ == "__main__":
    main()
