"""The ready models' tweets a second beside roberta-base, and how soon they answer."""

import compileall
import sys

import numpy as np
import polars as pl
from shared import measured, parser, print_header, print_row, timed
from transformers import pipeline

import emojigraph as eg
from emojigraph.storage.folder import SHIPPED

POSTS, PEER_POSTS = 5000, 300
FIRST_POSTS = {"English": "just got home and the package is here 😍", "Chinese": "今天终于收到快递了[开心]"}


def main():
    tweets = pl.read_parquet(parser(__doc__).parse_args().shared / "data/corpus_en.parquet")["text"].unique()
    # The encoder remembers recent posts, so no run sees one twice.
    fresh = iter(tweets.sort().sample(6 * POSTS, seed=0).to_frame().iter_slices(POSTS))
    peer, own = pipeline("text-classification", "FacebookAI/roberta-base"), next(fresh)["text"].to_list()
    peer(own[-8:])
    theirs = PEER_POSTS / timed(lambda: peer(own[:PEER_POSTS], truncation=True))[1]
    print_header("Model", "Tweets a second", "Beside the peer", "One post, warm, ms")
    print_row("roberta-base in `transformers.pipeline`", f"{theirs:,.0f}", "", f"{1000 / theirs:.0f}")
    for name in ("sentiment", "sentiment-fast"):
        model, single = eg.load(name), next(fresh)["text"].to_list()[:500]
        model.predict(single[0])
        rate = POSTS / timed(lambda: model.predict(own))[1]  # noqa: B023
        one = timed(lambda: list(map(model.predict, single)))[1] / len(single)  # noqa: B023
        print_row(f"`{name}`", f"{rate:,.0f}", f"{rate / theirs:,.0f}x", f"{1000 * one:.1f}")

    compileall.compile_dir(SHIPPED.parent, quiet=1)  # as pip leaves an install
    print_header("Cold start", "Seconds", "MB")
    for name in ("sentiment", "sentiment-fast"):
        for language, post in FIRST_POSTS.items():
            runs = [
                measured([sys.executable, "-m", "emojigraph", "predict", name], stdin=post.encode()) for _ in range(5)
            ]
            seconds, megabytes = np.median([run[:2] for run in runs], 0)
            print_row(f"`{name}`, {language}", f"{seconds:.2f}", f"{megabytes:.0f}")
    files = [file for file in SHIPPED.parent.rglob("*") if file.is_file() and file.suffix != ".pyc"]
    print(f"\nThe package takes {sum(file.stat().st_size for file in files) / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
