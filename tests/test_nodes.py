"""On a Ray head with no cores and a second node, both on loopback."""

import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from samples import SAMPLE

import emojigraph as eg

pytest.importorskip("ray")

CLUSTER = """import sys
from ray.cluster_utils import Cluster
node = {"node_ip_address": "127.0.0.1", "object_store_memory": 200_000_000}
cluster = Cluster(initialize_head=True, head_node_args=node | {"num_cpus": 0, "include_dashboard": False})
cluster.add_node(num_cpus=1, **node)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()"""


def test_a_second_node_reads_encodes_and_writes_parts(tmp_path):
    posts = eg.read(SAMPLE).head(60)
    for number, part in enumerate(posts.iter_slices(30)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    loopback = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    loopback.pop("RAY_OVERRIDE_RESOURCES", None)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": loopback}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as cluster:
        address = cluster.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        files = sorted(tmp_path.glob("*.parquet"))
        command = ["emojigraph", "predict", "sentiment", *files, "-o", f"{tmp_path}/out/", "--ray", address]
        subprocess.run([sys.executable, "-m", *command], env=loopback, check=True, timeout=120)
    found = pl.read_parquet(tmp_path / "out")
    assert found["text"].equals(posts["text"])
    np.testing.assert_allclose(found.select("^probability_.*$"), eg.load("sentiment").probabilities(posts), atol=1e-5)
