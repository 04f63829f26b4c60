import polars as pl
import pytest
from samples import SAMPLE

import emojigraph as eg
from emojigraph.tables import parts


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "ROWS", 200)
    eg.read(SAMPLE).write_parquet(tmp_path / "posts.parquet")
    return tmp_path / "posts.parquet"


def test_parts_hold_what_one_file_would_and_are_not_replaced_unasked(run, source, tmp_path):
    command = ["predict", "sentiment-fast", source, "-o"]
    assert run(*command, tmp_path / "whole.parquet").status == run(*command, f"{tmp_path}/out/").status == 0
    assert len(list((tmp_path / "out").iterdir())) == 3
    assert pl.read_parquet(tmp_path / "out").equals(pl.read_parquet(tmp_path / "whole.parquet"))
    assert "already holds parts" in run(*command, f"{tmp_path}/out/").err
    pl.read_parquet(source).head(5).write_parquet(source)
    assert run(*command, f"{tmp_path}/out/", "--overwrite").status == 0 and len(pl.read_parquet(tmp_path / "out")) == 5
    again = run("predict", "sentiment-fast", *(tmp_path / "out").iterdir(), "-o", f"{tmp_path}/out/", "--overwrite")
    assert "holds the input" in again.err and len(pl.read_parquet(tmp_path / "out")) == 5


def test_only_parquet_is_read_in_parts(run, tmp_path):
    assert "is not Parquet" in run("predict", "sentiment-fast", SAMPLE, "-o", f"{tmp_path}/out/").err
