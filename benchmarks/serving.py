"""`emojigraph serve` under 32 clients on loopback, each sending one tweet a request. They share its two cores."""

import asyncio
import json
import re
import subprocess
import sys
import time
from itertools import cycle

import numpy as np
import polars as pl
from shared import parser, print_header, print_row

CLIENTS = 32


async def client(port, texts, until):
    """Each request's seconds, and whether it was answered."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    results = []
    while (start := time.perf_counter()) < until:
        body = json.dumps({"texts": [next(texts)]}).encode()
        head = (
            "POST /v1/models/sentiment-fast/predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        )
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        headers = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
        results.append((time.perf_counter() - start, headers.startswith(b"HTTP/1.1 200") and b'"label"' in answer))
    writer.close()
    return results


async def load(port, texts, seconds):
    until = time.perf_counter() + seconds
    return np.vstack(await asyncio.gather(*(client(port, texts, until) for _ in range(CLIENTS))))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=int, default=60)
    arguments = arguments.parse_args()
    texts = cycle(pl.read_parquet(arguments.shared / "data/emoji_en.parquet")["text"].to_list())
    command = [sys.executable, "-m", "emojigraph", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            results = asyncio.run(load(port, texts, arguments.seconds))
        finally:
            server.terminate()
    print_header("Requests/s", "Errors", "Median, ms", "99th percentile, ms")
    waits = (f"{1000 * wait:.0f}" for wait in np.percentile(results[:, 0], [50, 99]))
    print_row(f"{len(results) / arguments.seconds:,.0f}", int((results[:, 1] == 0).sum()), *waits)


if __name__ == "__main__":
    main()
