import re
import subprocess
import sys
from contextlib import contextmanager

import polars as pl
import pytest
from samples import FAST, noise

import emojigraph as eg


@contextmanager
def serving(*arguments):
    """The command, on a free port of loopback."""
    command = [sys.executable, "-m", "emojigraph", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.port = int(re.search(r"http://127.0.0.1:(\d+)/", process.stderr.readline())[1])
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="package")
def port(saved):
    posts = pl.DataFrame({"title": noise(100, 1, 2), "text": noise(100), "likes": range(100)}).head(99)
    eg.train(posts, "likes", output=saved.with_name("popular"), **FAST)
    with serving(saved, saved.with_name("popular")) as process:
        yield process.port


@pytest.fixture
def own_server():
    with serving() as process:
        yield process
