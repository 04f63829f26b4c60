"""Every feature through the library, the command and HTTP, at four sizes, with peak memory and beside its peer.

Each timing is a process of its own. The library's and the peers' leave out imports and loading, and the command's
leaves out nothing.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import polars as pl
from corpora import KINDS, csv_of
from jobs import FEATURES, PEERS
from shared import measured, parser, print_header, print_row

SIZES = (1, 1000, 40_000, 400_000)
COMMAND = [sys.executable, "-m", "emojigraph"]
JOBS = [sys.executable, str(Path(__file__).with_name("jobs.py"))]
LEAST = {"train": 1000}
MOST = {"explain": 1000}  # it takes one post a call
COMMAND_ONLY = {"pretrain": 40_000, "train": 40_000}  # from here on: the command is the library's call, plus imports
REQUEST = 5000  # posts


def cell(seconds, megabytes=None):
    time_taken = f"{1000 * seconds:.2g} ms" if seconds < 0.1 else f"{seconds:,.{2 if seconds < 10 else 0}f} s"
    return time_taken + (f", {megabytes:,.0f} MB" if megabytes else "")


def in_process(name, path, model):
    _, megabytes, printed = measured([*JOBS, name, path, model], keep_output=True)
    return json.loads(printed.splitlines()[-1]), megabytes


def as_command(feature, path, model, out):
    text = pl.read_csv(path, n_rows=1)["text"][0]
    arguments = {
        "read": ["inspect", path, "--json"],
        "tokenize": ["tokenize", path],
        "pretrain": ["pretrain", path, "-o", out],
        "train": ["train", path, "--target", "label", "--preset", "fast", "-o", out],
        "predict": ["predict", model, path],
        "explain": ["explain", model, "--", text] if path.stem.endswith("-1") else None,
        "report": ["report", path, "-o", f"{out}.html"],
    }.get(feature)
    return cell(*measured([*COMMAND, *arguments])[:2]) if arguments else ""


def over_http(feature, path, model):
    """One request after another, after one that warms the server up."""
    if feature not in ("tokenize", "predict", "explain"):
        return ""
    texts = pl.read_csv(path)["text"].fill_null("").to_list()
    bodies = [{"texts": texts[start : start + REQUEST]} for start in range(0, len(texts), REQUEST)]
    bodies = [{"text": text} for text in texts] if feature == "explain" else bodies
    warm = {"text": "你好 hello 😀"} if feature == "explain" else {"texts": ["你好 hello 😀"]}
    route = "tokenize" if feature == "tokenize" else f"models/{model.name}/{feature}"
    with subprocess.Popen([*COMMAND, "serve", model, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+/", server.stderr.readline())[0] + f"v1/{route}"
            opener, seconds = urllib.request.build_opener(urllib.request.ProxyHandler({})), []
            for body in [warm, *bodies]:
                data = json.dumps(body, ensure_ascii=False).encode()
                start = time.perf_counter()
                opener.open(urllib.request.Request(address, data, {"Content-Type": "application/json"})).read()
                seconds.append(time.perf_counter() - start)
            status = Path(f"/proc/{server.pid}/status")
            peak = int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e6 if status.exists() else None
        finally:
            server.terminate()
    return cell(sum(seconds[1:]), peak)


def print_feature(feature, files, model, folder):
    for size, path in files.items():
        if not LEAST.get(feature, 1) <= size <= MOST.get(feature, size):
            continue
        out = folder / f"{feature}-{path.stem}"
        library = None if size >= COMMAND_ONLY.get(feature, size + 1) else in_process(feature, path, model)
        others = as_command(feature, path, model, out), over_http(feature, path, model)
        peer, most = PEERS[feature][path.name.startswith("chinese")]
        seconds = in_process(peer, files[min(size, most)], model)[0] * max(size / most, 1)
        peer_time = f"{peer}: {'about ' * (size > most)}{cell(seconds)}"
        print_row(feature, f"{size:,}", cell(*library) if library else "", *others, peer_time)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--features", default=",".join(FEATURES))
    arguments.add_argument("--sizes", default=",".join(map(str, SIZES)))
    arguments = arguments.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind in KINDS:
            sizes = sorted({1, 1000, *map(int, arguments.sizes.split(","))})
            files = {size: csv_of(arguments.shared, kind, size, folder) for size in sizes}
            model = folder / kind.split()[1]
            labelled = csv_of(arguments.shared, kind, 5000, folder)
            measured([*COMMAND, "train", labelled, "--target", "label", "--preset", "fast", "-o", model])
            print(f"\n{kind}, {files[1000].stat().st_size / 1000:.0f} bytes a row\n")
            print_header("Feature", "Posts", "Library", "Command", "HTTP", "Peer")
            for feature in arguments.features.split(","):
                print_feature(feature, files, model, folder)


if __name__ == "__main__":
    main()
