"""The commands on the graph paper's four million posts and on a tenth of them; and `train` on many long notes."""

import sys
import tempfile
from pathlib import Path

from corpora import KINDS, csv_of
from shared import measured, parser, print_header, print_row

SIZES = (400_000, 4_000_000)


def main():
    shared = parser(__doc__).parse_args().shared
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [csv_of(shared, KINDS[0], size, folder) for size in SIZES]
        commands = {
            "predict sentiment-fast": [],
            "predict sentiment-fast --ray local": [],
            "tokenize": [],
            "embed base": ["-o", folder / "vectors.npy"],
            "pretrain": ["-o", folder / "vectors"],
        }
        print_header("Command", *(f"{size:,} posts" for size in SIZES), "Time at ten times the input")
        for words, output in commands.items():
            runs = [measured([sys.executable, "-m", "emojigraph", *words.split(), path, *output]) for path in files]
            cells = (f"{seconds:,.0f} s, {megabytes:,.0f} MB" for seconds, megabytes, _ in runs)
            print_row(f"`{words}`", *cells, f"{runs[1][0] / runs[0][0]:.1f}x")
        notes, options = csv_of(shared, KINDS[1], SIZES[0], folder), ["--target", "label", "--preset", "fast"]
        seconds, megabytes, _ = measured(
            [sys.executable, "-m", "emojigraph", "train", notes, *options, "-o", folder / "model"]
        )
        print_row("`train --preset fast`, long notes", f"{seconds:,.0f} s, {megabytes:,.0f} MB", "", "")


if __name__ == "__main__":
    main()
