"""Fast `predict`, from raw tweets to labels, beside fastText, scikit-learn's TF-IDF and `transformers.pipeline`."""

from functools import partial

import numpy as np
import polars as pl
from peers import fast_text, tf_idf
from shared import parser, print_header, print_row, timed, yardstick
from transformers import pipeline

import emojigraph as eg

ROUNDS = 5


def main():
    shared = parser(__doc__).parse_args().shared
    train = yardstick(shared).load("sentiment_en")[0]
    texts = pl.read_parquet(shared / "data/corpus_en.parquet")["text"].shuffle(seed=0).to_list()
    model = eg.train(train, "label", preset="fast")
    # The head is untrained, which does not change its speed.
    roberta = partial(pipeline("text-classification", "FacebookAI/roberta-base"), batch_size=8, truncation=True)
    calls = {
        "emojigraph": (model.predict, len(texts)),
        "fastText": (fast_text(train["text"], train["label"]), len(texts)),
        "TF-IDF": (tf_idf(train["text"], train["label"]).predict, 10_000),
        "roberta-base": (roberta, 64),
    }
    for call, _ in calls.values():
        call(["你好 hello 😀"])
    print_header("Posts in a call", *calls)
    for size in (1000, 10_000, 40_000, 400_000):
        rates = {name: [] for name in calls}
        for turn in range(ROUNDS):
            batch = texts[turn * size % len(texts) :][:size]
            for name, (call, most) in calls.items():
                rates[name].append(min(size, most) / timed(partial(call, batch[:most]))[1])
        ours, *others = map(np.median, rates.values())
        print_row(f"{size:,}", f"{ours:,.0f}", *(f"{rate:,.0f} ({ours / rate:,.1f}x)" for rate in others))


if __name__ == "__main__":
    main()
