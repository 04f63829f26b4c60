"""Each feature through the library, the command and HTTP, on some posts and on ten times as many.

The posts are comments in several languages, and no two timings share one, since the encoder remembers what it has read.
The library and the service are warm. The command's time leaves out nothing.
"""

import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl
from shared import measured, parser, print_header, print_row, timed

import emojigraph as eg

COMMAND = [sys.executable, "-m", "emojigraph"]

# A feature's call, its command, and its route.
FEATURES = {
    "predict sentiment": (lambda file: eg.load("sentiment").predict(file), "predict sentiment {file}", "sentiment"),
    "predict sentiment-fast": (
        lambda file: eg.load("sentiment-fast").predict(file),
        "predict sentiment-fast {file}",
        "sentiment-fast",
    ),
    "report": (eg.report, "report {file} -o {file}.html", "report"),
    "themes": (eg.themes, "themes {file}", None),
    "review": (lambda file: eg.load("sentiment").review(file), "review sentiment {file} -o {file}.xlsx", None),
    "pretrain": (eg.pretrain, "pretrain {file} -o {file}.out", None),
    "train": (partial(eg.train, target="label"), "train {file} --target label -o {file}.out", None),
    "train --from": (
        partial(eg.train, target="label", start="sentiment"),
        "train {file} --target label --from sentiment -o {file}.out",
        None,
    ),
}


def files_from(shared, folder):
    """A call that writes so many new posts to a file. They are labelled by `sentiment-fast`."""
    texts = pl.read_parquet(shared / "data/corpus_more.parquet")["text"].unique(maintain_order=True).shuffle(seed=0)
    used = 0

    def file_of(count):
        nonlocal used
        posts, used = texts[used : used + count], used + count
        labels = eg.load("sentiment-fast").predict_frame(posts)["label"]
        pl.DataFrame({"text": posts, "label": labels}).write_csv(path := folder / f"{used}.csv")
        return path

    return file_of


@contextmanager
def served():
    """A call that sends a file's posts to a route."""
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        address = re.search(r"http://\S+/", server.stderr.readline())[0] + "v1/"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def send(route, file):
            if route == "report":
                return opener.open(address + route, file.read_bytes()).read()
            body = json.dumps({"texts": pl.read_csv(file)["text"].to_list()}).encode()
            headers = {"Content-Type": "application/json"}
            return opener.open(urllib.request.Request(f"{address}models/{route}/predict", body, headers)).read()

        try:
            yield send
        finally:
            server.terminate()


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--posts", type=int, default=200)
    arguments.add_argument("features", nargs="*", help=f"default: {', '.join(FEATURES)}")
    arguments = arguments.parse_args()
    sizes = arguments.posts, 10 * arguments.posts
    with tempfile.TemporaryDirectory() as name, served() as send:
        file_of = files_from(arguments.shared, Path(name))
        print_header("Seconds", *(f"{way}, {size:,}" for way in ("Library", "Command", "HTTP") for size in sizes))
        for feature in arguments.features or FEATURES:
            call, words, route = FEATURES[feature]

            def command(file, words=words):
                measured([*COMMAND, *(word.format(file=file) for word in words.split())])

            cells = []
            for way in (call, command, route and partial(send, route)):
                if way and way is not command:
                    way(file_of(sizes[0]))
                cells += [f"{timed(partial(way, file_of(size)))[1]:.2f}" if way else "" for size in sizes]
            print_row(f"`{feature}`", *cells)


if __name__ == "__main__":
    main()
