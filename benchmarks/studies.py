"""The published studies. Each exports its task's rows, runs one `emojigraph study` command, and prints the table."""

import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
from shared import parser, print_header, print_row, yardstick

TEST = "--test test.parquet"
SENTIMENT = f"baselines train.parquet --target label {TEST} --steps 400"
NOTES = "train.parquet --target likes --backbone google-bert/bert-base-chinese --steps 400"
LEXICONS = f"lexicons train.parquet --target label {TEST} --runs 3"
FEATURES = f"features train.parquet --target label {TEST} --metric macro_f1 --runs 1"
STUDIES = {
    "bert": ("sentiment_en", f"{SENTIMENT} --backbone google-bert/bert-base-uncased --runs 3 --labels 100,500,all"),
    "roberta": ("sentiment_en", f"{SENTIMENT} --backbone FacebookAI/roberta-base --runs 1"),
    "gpt2": ("sentiment_en", f"{SENTIMENT} --backbone openai-community/gpt2 --runs 1"),
    "built-in": ("sentiment_en", f"{SENTIMENT} --runs 3 --labels 100"),
    "xiaohongshu": ("xhs_likes", f"baselines {NOTES} --target collects --target comments --runs 1"),
    "ablation": ("xhs_likes", f"ablation {NOTES} --runs 2"),
    "irony": ("irony_zh", f"{LEXICONS} --metric macro_f1"),
    "weibo": ("sentiment_zh", LEXICONS),
    "emoji_en": ("emoji_en", FEATURES),
    "emoji_es": ("emoji_es", FEATURES),
    "rankers": (
        "reactions_tweets",
        f"rankers train.parquet --target categories {TEST} --backbone FacebookAI/roberta-base --metric map@3 --runs 1",
    ),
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
            # Encoding long notes is slow on a processor, so every second one is used.
            rows.gather_every(2 if task == "xhs_likes" else 1).write_parquet(folder / f"{part}.parquet")
        print(f"\n`{task}`: emojigraph study {command} -o study\n", flush=True)
        call = [sys.executable, "-m", "emojigraph", "study", *shlex.split(command), "-o", "study"]
        subprocess.run(call, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        print_header(*COLUMNS)
        for row in pl.read_csv(folder / "study/results.csv").select(COLUMNS).iter_rows():
            print_row(*("" if cell is None else cell for cell in row))


if __name__ == "__main__":
    main()
