"""The library among other processes: forked workers, and cores that are busy."""

import json
import os
import subprocess
import sys

import pytest
from samples import SAMPLE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="fork and GNU OpenMP are Linux's")

FORKED = """
import json, multiprocessing, sys
import emojigraph as eg
path, texts = sys.argv[1], ["so good 😍"] * 300
model, vectors = eg.load("sentiment"), eg.load("base")
exec(sys.argv[2])
def attempt(call):
    try:
        eval(call)
    except eg.InputError as error:
        return str(error)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(json.dumps(pool.map_async(attempt, sys.argv[3:]).get(60)))
eg.read(path)
"""
CALLS = [
    *(
        f"eg.{call}({posts})"
        for call in ("read", "inspect", "tokenize", "emojis", "report")
        for posts in ("path", "texts")
    ),
    *(f"model.{call}(texts)" for call in ("predict", "probabilities", "predict_frame")),
    "model.predict([{'text': text} for text in texts])",
    "model.explain(texts[0])",
    "model.evaluate(path, 'sentiment')",
    "vectors.embed(texts)",
    "vectors.similar('so very good')",
]


def in_a_fork(before, calls):
    return json.loads(subprocess.check_output([sys.executable, "-c", FORKED, SAMPLE, before, *calls]))


@pytest.mark.parametrize(
    "before",
    ["posts = eg.tokenize(texts); eg.read(path)", "posts = eg.tokenize(['a']); import polars; polars.read_csv(path)"],
)
def test_a_fork_after_polars_woke_fails_at_once_and_names_spawn(before):
    calls = [*CALLS, "posts.to_frame()"]
    assert [call for call, told in zip(calls, in_a_fork(before, calls), strict=True) if "spawn" not in str(told)] == []


def test_a_fork_before_polars_woke_works():
    assert in_a_fork("model.predict('a day')", CALLS) == [None] * len(CALLS)


def spins(**settings):
    """How long torch's OpenMP says that it will spin."""
    others = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "GOMP_", "KMP_"))}
    command = [sys.executable, "-c", "import emojigraph, torch"]
    shown = subprocess.run(
        command, env=others | settings | {"OMP_DISPLAY_ENV": "verbose"}, capture_output=True, text=True
    )
    return int(shown.stderr.split("GOMP_SPINCOUNT = '")[1].split("'")[0])


def test_idle_threads_soon_sleep_unless_the_user_says_otherwise():
    assert spins() <= 10_000 and spins(GOMP_SPINCOUNT="123456") == 123_456 and spins(OMP_WAIT_POLICY="active") > 10**6
