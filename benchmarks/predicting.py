"""Fast `predict`, `tokenize` and reading, each beside its best peer in one run."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas
import polars as pl
from corpora import KINDS, csv_of, stretches
from nltk.tokenize import TweetTokenizer
from peers import fast_text
from shared import best_time, measured, parser, print_header, print_row, timed, yardstick

import emojigraph as eg

ROUNDS = 3


def seconds(call, batches):
    return sum(timed(partial(call, batch))[1] for batch in batches)


def predict(shared, folder):
    """No post comes twice. The first 10,000 only warm both up."""
    tweets = pl.read_parquet(shared / "data/corpus_en.parquet")["text"].shuffle(seed=0)
    more, notes = (
        pl.concat(stretches(shared, kind, count)) for kind, count in zip(KINDS, (300_000, 135_000), strict=True)
    )
    jobs = {
        "Tweets": (
            yardstick(shared).load("sentiment_en")[0],
            [*tweets, *more["text"]],
            {1: 3000, 1000: 20, 200_000: 1},
        ),
        "Long Chinese notes": (notes.tail(5000), notes["text"].to_list(), {40_000: 1}),
    }
    print_header("Posts", "In a call", "Posts a second", "fastText's", "Ratio")
    for name, (train, texts, sizes) in jobs.items():
        calls = eg.train(train, "label", preset="fast").predict, fast_text(train["text"], train["label"])
        for call in calls:
            seconds(call, [texts[:9000], texts[9000:9999], texts[9999:10_000]])
        start = 10_000
        for size, count in sizes.items():
            times = []
            for _ in range(ROUNDS):
                batches = [texts[start + i * size : start + (i + 1) * size] for i in range(count)]
                times.append([seconds(call, batches) for call in calls])
                start += size * count
            ours, theirs = size * count / np.median(times, 0)
            print_row(name, f"{size:,}", f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}x")


def tokenize(shared, folder):
    """The command's time leaves out nothing. NLTK's is that of tokenizing alone, scaled from a tenth of the posts."""
    path = csv_of(shared, KINDS[0], 400_000, folder)
    texts, split = pl.read_csv(path)["text"].fill_null("")[::10].to_list(), TweetTokenizer().tokenize
    theirs = 10 * best_time(lambda: list(map(split, texts)), 2)
    print_header("`tokenize` on 400,000 posts", "Seconds", "NLTK's", "Ratio")
    for name, output in {"To Parquet": ["-o", folder / "tokens.parquet"], "To JSON Lines": []}.items():
        ours = min(measured([sys.executable, "-m", "emojigraph", "tokenize", path, *output])[0] for _ in range(2))
        print_row(name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}x")


def read(shared, folder):
    print_header("Reading CSV", "Seconds", "pandas'", "Ratio")
    for kind, count in zip(KINDS, (400_000, 40_000), strict=True):
        path = csv_of(shared, kind, count, folder)
        ours, theirs = (best_time(partial(call, path)) for call in (eg.read, pandas.read_csv))
        print_row(f"{count:,} posts, {kind}", f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}x")


def phrases(shared, folder):
    """The lexicon is the posts' own commonest pairs of words, so most posts have some."""
    texts = pl.read_parquet(shared / "data/corpus_en.parquet")["text"].sample(50_000, seed=0)
    pairs = texts.str.to_lowercase().str.extract_all("[a-z]+ [a-z]+").explode().drop_nulls().value_counts(sort=True)
    (folder / "phrases.txt").write_text("\n".join(pairs["text"][:5000]), "utf-8")
    print_header("Lexicon", "Posts tokenized a second")
    for name, lexicon in {"Built in": None, "With 5,000 phrases": folder / "phrases.txt"}.items():
        print_row(name, f"{len(texts) / best_time(partial(eg.tokenize, texts, lexicon=lexicon)):,.0f}")


def main():
    parts = {part.__name__: part for part in (predict, tokenize, read, phrases)}
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", help=f"default: {' '.join(parts)}")
    arguments = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or parts:
            parts[name](arguments.shared, Path(folder))


if __name__ == "__main__":
    main()
