"""The published studies. Each exports its task's rows, runs one `emojigraph study` command, and prints the table."""

import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
from shared import parser, print_header, print_row, yardstick

TEST = "--test test.parquet"
GRAPH = f"{TEST} --corpus corpus.parquet --as-published --runs 5 --reference 'paper recipe'"
LEXICONS = f"lexicons train.parquet --target label {TEST} --runs 3"
FEATURES = f"features train.parquet --target label {TEST} --metric macro_f1 --runs 1"
SMALL_BERT = "sentence-transformers/all-MiniLM-L6-v2"
STUDIES = {
    "sentiment": (
        "sentiment_en",
        f"baselines train.parquet --target label {GRAPH} --backbone google-bert/bert-base-uncased --labels 100,all",
    ),
    "popularity": (
        "xhs_likes",
        f"baselines train.parquet --target likes {GRAPH} --backbone google-bert/bert-base-chinese",
    ),
    "irony": ("irony_zh", f"{LEXICONS} --metric macro_f1"),
    "weibo": ("sentiment_zh", LEXICONS),
    "emoji_en": ("emoji_en", FEATURES),
    "rankers": (
        "reactions_tweets",
        f"rankers train.parquet --target categories {TEST} --backbone {SMALL_BERT} --metric map@3 --runs 1",
    ),
}
# With the labelled posts, these two take BERT about an hour of one core.
CORPORA = {
    "sentiment": lambda data: pl.read_parquet(data / "corpus_en.parquet").sample(60_000, seed=0),
    "popularity": lambda data: pl.read_parquet(data / "corpus_zh.parquet").filter(platform="xiaohongshu"),
}
COLUMNS = ["target", "labels", "variant", "score", "difference", "difference_low", "difference_high", "p_value"]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("folder", type=Path, help="where the rows and the results go")
    arguments.add_argument("names", nargs="*", help=f"default: {', '.join(STUDIES)}")
    arguments = arguments.parse_args()
    for name in arguments.names or STUDIES:
        task, command = STUDIES[name]
        folder = arguments.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        for part, rows in zip(("train", "test"), yardstick(arguments.shared).load(task), strict=True):
            rows.gather_every(3 if name == "emoji_en" else 1).write_parquet(folder / f"{part}.parquet")
        if name in CORPORA:
            CORPORA[name](arguments.shared / "data").select("text").write_parquet(folder / "corpus.parquet")
        print(f"\n`{task}`: emojigraph study {command} -o study\n", flush=True)
        call = [sys.executable, "-m", "emojigraph", "study", *shlex.split(command), "-o", "study"]
        subprocess.run(call, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        print_header(*COLUMNS)
        for row in pl.read_csv(folder / "study/results.csv").select(COLUMNS).iter_rows():
            print_row(*("" if cell is None else cell for cell in row))


if __name__ == "__main__":
    main()
