"""What `base` is worth: sentiment from 100 labels, and agreement with people on how alike emojis are."""

import numpy as np
import polars as pl
from scipy import stats
from shared import parser, print_header, print_row, yardstick

import emojigraph as eg

DRAWS = 5


def main():
    shared = parser(__doc__).parse_args().shared
    stick = yardstick(shared)
    train, test = stick.load("sentiment_en")
    scores = {"emojigraph": [], "TF-IDF": []}
    for seed in range(DRAWS):
        few = train.sample(100, seed=seed)
        scores["emojigraph"].append(stick.score("sentiment_en", eg.train(few, "label").predict_frame(test)["label"]))
        scores["TF-IDF"].append(stick.score("sentiment_en", stick.tfidf(few, test["text"].to_list())))
    print_header("`sentiment_en` from 100 labels", "Weighted F1, mean of 5 draws", "Range")
    for name, values in scores.items():
        print_row(name, f"{np.mean(values):.3f}", f"{min(values):.3f} to {max(values):.3f}")

    base, pairs = eg.load("base"), pl.read_parquet(shared / "data/emoji_similarity.parquet")
    cosines = np.array([base.vector(a) @ base.vector(b) for a, b in pairs.select("a", "b").iter_rows()])
    chosen_on, untouched = np.split(np.random.default_rng(0).permutation(len(pairs)), 2)
    print()
    print_header("`emoji_similarity`", "Spearman (95% interval)")
    halves = {"The half that settings were chosen on": chosen_on, "The other half": untouched, "All pairs": slice(None)}
    for name, rows in halves.items():
        data = cosines[rows], pairs["human"].to_numpy()[rows]
        low, high = stats.bootstrap(data, _spearman, paired=True, n_resamples=1000, rng=0).confidence_interval
        print_row(name, f"{_spearman(*data):.3f} ({low:.3f} to {high:.3f})")


def _spearman(one, other):
    return stats.spearmanr(one, other).statistic


if __name__ == "__main__":
    main()
