"""The tokenizer's speed beside NLTK, jieba, emoji and emojet, and its growth on hostile posts."""

import json

import emojet
import emoji
import jieba
import polars as pl
from nltk.tokenize import TweetTokenizer
from shared import best_time, parser, print_header, print_row

import emojigraph as eg
from emojigraph.execution.allocation import bulk_allocation

PEER_POSTS = 40_000  # the slow peers take one post at a time, so a sample gives their rate
UNITS = ["😀", "[", "[a", "[笑哭R]", ":", ":a", "#", "#a", "#话", "(", "<", "a.", "a_", "好", "👩‍"]


def main():
    shared = parser(__doc__).parse_args().shared
    english, chinese = (
        pl.read_parquet(shared / f"data/corpus_{name}.parquet")["text"].to_list() for name in ("en", "zh")
    )
    jieba.setLogLevel("ERROR")
    rows = [
        ("Tokenize `corpus_en`", english, eg.tokenize, "NLTK TweetTokenizer", TweetTokenizer().tokenize),
        (
            "The same, as lists of strings",
            english,
            lambda t: eg.tokenize(t).strings,
            "NLTK TweetTokenizer",
            TweetTokenizer().tokenize,
        ),
        ("Tokenize `corpus_zh`", chinese, eg.tokenize, "jieba", jieba.lcut),
        ("The same, as lists of strings", chinese, lambda t: eg.tokenize(t).strings, "jieba", jieba.lcut),
        ("Find the emojis in `corpus_en`", english, eg.emojis, "`emoji.emoji_list`", emoji.emoji_list),
        ("The same", english, eg.emojis, "`emojet.emoji_list`", emojet.emoji_list),
    ]
    print_header("Job", "Posts/s", "Peer", "Peer's posts/s", "Ratio")
    for job, texts, ours, name, peer in rows:
        sample = texts[:: len(texts) // PEER_POSTS]
        rate = len(texts) / best_time(lambda: ours(texts))  # noqa: B023
        with bulk_allocation():  # ours pauses the cycle collector too
            peer_rate = len(sample) / best_time(lambda: list(map(peer, sample)), runs=2)  # noqa: B023
        print_row(job, f"{rate:,.0f}", name, f"{peer_rate:,.0f}", f"{rate / peer_rate:.1f}x")

    growth = {}
    for unit in UNITS:
        small, large = (best_time(lambda n=size: eg.tokenize((unit * n)[:n]), runs=5) for size in (10_000, 100_000))  # noqa: B023
        growth[unit] = f"{large / small:.0f}x ({1000 * large:.0f} ms)"
    print(f"\nA post of 100,000 characters against one of 10,000: {growth}")

    cases = [json.loads(line) for line in (shared / "cases.jsonl").read_text("utf-8").split("\n") if line]
    right = sum(
        all(getattr(eg.tokenize(c["text"]), k) == c[k] for k in ("emojis", "hashtags") if k in c) for c in cases
    )
    print(f"Cases right: {right} of {len(cases)}")


if __name__ == "__main__":
    main()
