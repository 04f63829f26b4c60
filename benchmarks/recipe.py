"""Does training on the graph earn its place? The default recipe beside its own starting vectors, on dev rows.

Dev rows are a third of each task's training rows. No test row is read.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from shared import parser, print_header, print_row, yardstick
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import emojigraph as eg
from emojigraph.pretraining.graph import EDGE_TYPES, NODE_TYPES

DRAWS = 20


def probe(vectors, rows, labels=None):
    """Weighted F1 of a logistic regression on the post vectors alone."""
    features, truth = vectors.embed(rows), rows["label"].to_numpy()
    dev, scores = np.arange(len(rows)) % 3 == 0, []
    for seed in range(DRAWS if labels else 1):
        train = np.random.default_rng(seed).permutation(np.flatnonzero(~dev))[:labels]
        fitted = LogisticRegression(class_weight="balanced", max_iter=500).fit(features[train], truth[train])
        scores.append(f1_score(truth[dev], fitted.predict(features[dev]), average="weighted"))
    return f"{np.mean(scores):.3f}"


def main():
    shared = parser(__doc__).parse_args().shared
    stick = yardstick(shared)
    english = pl.read_parquet(shared / "data/corpus_en.parquet").sample(100_000, seed=0)
    chinese = pl.read_parquet(shared / "data/corpus_zh.parquet").filter(platform="weibo").drop("platform")
    corpus, tasks = pl.concat([english, chinese.sample(60_000, seed=0)]), ["sentiment_en", "sentiment_zh"]
    rows = [stick.load(task)[0] for task in tasks]
    scratch = eg.Recipe(start=None)
    variants = {
        "Starting vectors, untrained": replace(scratch, steps=0),
        "Contrastive objectives only": replace(scratch, objectives=NODE_TYPES),
        "Link objectives only": replace(scratch, objectives=EDGE_TYPES),
        "All six": replace(scratch, objectives=NODE_TYPES + EDGE_TYPES),
    }
    print_header("Vectors", "Link AUC", *(f"`{task}`, {n} labels" for task in tasks for n in (100, "all")))
    for name, recipe in variants.items():
        vectors = eg.pretrain(corpus, recipe=recipe)
        auc = np.mean(list(vectors.record["link_auc"].values()))
        print_row(name, f"{auc:.3f}", *(probe(vectors, part, labels) for part in rows for labels in (100, None)))


if __name__ == "__main__":
    main()
