"""Themes against people's labels, beside BERTopic on the encoder's starting model; and the time of `report`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from shared import measured, parser, print_header, print_row
from sklearn.metrics import normalized_mutual_info_score

import emojigraph as eg

STARTING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RUNS = 3


def quality(shared):
    """Each run takes the rows in another order. Posts with no theme are one more group, for both."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder, categories = SentenceTransformer(STARTING_MODEL), pl.read_parquet(shared / "data/categories.parquet")
    print_header("Task", "Posts", "NMI", "BERTopic's", "Ratio", "Themes", "BERTopic's", "Posts apart", "BERTopic's")
    for task in ("topics", "crisis"):
        rows, runs = categories.filter(task=task, split="test"), []
        vectors = encoder.encode(rows["text"].to_list())
        for order in (np.random.default_rng(seed).permutation(len(rows)) for seed in range(RUNS)):
            texts, labels = rows["text"][order], rows["label"][order]
            ours = eg.themes(texts)["theme"].rank("dense").cast(int).fill_null(-1).to_numpy()
            theirs = np.array(BERTopic(language="multilingual").fit_transform(texts.to_list(), vectors[order])[0])
            runs.append(
                [
                    (normalized_mutual_info_score(labels, one), len({*one} - {-1}), np.mean(one < 0))
                    for one in (ours, theirs)
                ]
            )
        scores, counts, apart = np.mean(runs, 0).T
        cells = [*map("{:.3f}".format, scores), f"{scores[0] / scores[1]:.2f}x", *map("{:.0f}".format, counts)]
        print_row(f"`{task}`", f"{len(rows):,}", *cells, *map("{:.0%}".format, apart))


def speed(shared):
    data = shared / "data"
    files = {
        "YouTube comments": pl.read_parquet(data / "corpus_more.parquet").filter(source="youtube").sample(5000, seed=0),
        "Chinese comments": pl.read_parquet(data / "corpus_zh.parquet").sample(5000, seed=0),
        "Tweets": pl.read_parquet(data / "corpus_en.parquet"),
    }
    print_header("`report` as a command", "Posts", "Seconds", "Peak MB", "Page kB")
    with tempfile.TemporaryDirectory() as folder:
        for name, posts in files.items():
            row = pl.int_range(pl.len())
            source, page = Path(folder, "posts.csv"), Path(folder, f"{name}.html")
            posts.select("text", author=row.hash() % (len(posts) // 5), time=1_700_000_000 + 20 * row).write_csv(source)
            seconds, memory, _ = measured([sys.executable, "-m", "emojigraph", "report", source, "-o", page])
            print_row(name, f"{len(posts):,}", f"{seconds:.0f}", f"{memory:,.0f}", page.stat().st_size // 1000)


def main():
    parts = {part.__name__: part for part in (quality, speed)}
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", help=f"default: {' '.join(parts)}")
    arguments = arguments.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.shared)


if __name__ == "__main__":
    main()
