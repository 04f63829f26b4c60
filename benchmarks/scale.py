"""The commands on the graph paper's four million posts, and `train` on many long notes."""

import sys
import tempfile
from pathlib import Path

from corpora import KINDS, csv_of
from shared import measured, parser, print_header, print_row

_JOBS = {
    "predict": ("predict sentiment-fast", KINDS[0], 4_000_000),
    "pretrain": ("pretrain -o {out}", KINDS[0], 4_000_000),
    "train": ("train --target label --preset fast -o {out}", KINDS[1], 400_000),
}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("jobs", nargs="*", help=f"default: {' '.join(_JOBS)}")
    arguments = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_header("Command", "Posts", "Seconds", "Peak MB")
        for job in arguments.jobs or _JOBS:
            command, kind, count = _JOBS[job]
            words = [word.format(out=Path(folder, job)) for word in command.split()]
            posts = csv_of(arguments.shared, kind, count, Path(folder))
            seconds, megabytes, _ = measured([sys.executable, "-m", "emojigraph", *words, posts])
            print_row(f"`{job}`", f"{count:,}, {kind}", f"{seconds:,.0f}", f"{megabytes:,.0f}")


if __name__ == "__main__":
    main()
