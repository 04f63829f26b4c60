"""On a Ray cluster of two workers, which listens on loopback alone."""

import os
import signal
from functools import partial

import numpy as np
import polars as pl
import psutil
import pytest
from samples import QUICK, SAMPLE, topical

import emojigraph as eg
from emojigraph.execution import parallel
from emojigraph.pretraining.run import graph_for
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of

pytest.importorskip("ray")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_OVERRIDE_RESOURCES", '{"CPU": 2}')
        with eg.on_ray("local"):
            yield


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_BYTES", 5000)


def here(call):
    """The call's result in this process, as one batch."""
    with parallel.using(map), pytest.MonkeyPatch.context() as patch:
        patch.setattr(parallel, "BATCH_BYTES", 10**9)
        return call()


def test_the_work_leaves_this_process_but_not_this_machine():

    assert os.getpid() not in set(parallel.mapped(lambda _: os.getpid(), range(8)))
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = {c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"}
    assert listening and listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"


def test_predictions_and_vectors_equal_those_of_one_process():
    model = eg.load("sentiment")
    for call in (partial(model.probabilities, SAMPLE), partial(model.embeddings.embed, SAMPLE)):
        np.testing.assert_allclose(call(), here(call), atol=1e-5)


def test_the_graph_is_the_same():
    def graph():
        terms = terms_of(topical(400)["text"], Lexicon())
        built = graph_for(terms, QUICK)
        edges = {kind: np.array(columns).tolist() for kind, columns in built.edges.items()}
        return [terms.names[i] for i in [*built.words, *built.emojis]], edges

    assert graph() == here(graph)


@pytest.mark.parametrize(
    "command", [["tokenize"], ["predict", "sentiment-fast"], ["embed", "base"]], ids=lambda c: c[0]
)
def test_a_command_writes_the_same_file(run, tmp_path, monkeypatch, command):
    monkeypatch.setattr(parallel, "BATCH_BYTES", 10**9)
    with parallel.using(map):
        assert run(*command, SAMPLE, SAMPLE, "-o", tmp_path / "here.parquet").status == 0
        assert run(*command, SAMPLE, SAMPLE, "-o", tmp_path / "there.parquet", "--ray", "local").status == 0
    assert pl.read_parquet(tmp_path / "there.parquet").equals(pl.read_parquet(tmp_path / "here.parquet"))


def test_a_killed_worker_costs_no_rows(tmp_path):
    model, texts = eg.load("sentiment"), eg.read(SAMPLE)["text"]

    def predict(start):
        if start == 240 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return model.probabilities(texts[start : start + 40])

    found = np.vstack(list(parallel.mapped(predict, range(0, len(texts), 40))))
    assert (tmp_path / "killed").exists()
    np.testing.assert_allclose(found, here(partial(model.probabilities, texts)), atol=1e-5)


def test_a_mistake_on_a_worker_keeps_its_message():
    with pytest.raises(eg.InputError, match=r"^top must be"):
        list(parallel.mapped(partial(eg.load("emoji").predict, top=0), ["a day"]))
