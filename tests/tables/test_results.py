import openpyxl
import pandas as pd
import polars as pl
import pytest

import emojigraph as eg

TEXTS = ['=HYPERLINK("https://example.com")', "@bob 你好😀", "+1 great", "{=1+1}", "https://example.com"]


@pytest.fixture
def written(run, saved, tmp_path):
    posts = pl.DataFrame(
        {"id": [10**18 + i for i in range(5)], "text": TEXTS, "label": "mine", "tags": [["a"]] * 5, "gain": -1}
    )
    posts.write_parquet(tmp_path / "posts.parquet")

    def write(name):
        assert run("predict", saved, tmp_path / "posts.parquet", "-o", tmp_path / name).status == 0
        return tmp_path / name

    return write


def test_a_workbook_keeps_posts_as_text_and_long_ids_exact(written):
    path = written("out.xlsx")
    rows = list(openpyxl.load_workbook(path).active.iter_rows(min_row=2))
    assert [(row[1].value, row[1].data_type, row[1].hyperlink) for row in rows] == [(text, "s", None) for text in TEXTS]
    assert rows[1][0].value == str(10**18 + 1)
    assert list(pd.read_excel(path).columns[2:6]) == ["label", "tags", "gain", "predicted_label"]


def test_a_csv_opens_as_utf8_and_runs_no_formula(written):
    path = written("out.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    frame = pd.read_csv(path)
    assert list(frame["text"]) == [f"'{text}" for text in TEXTS[:3]] + TEXTS[3:]
    assert (frame["gain"][0], frame["id"][1]) == (-1, 10**18 + 1)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.parquet", "out.jsonl"])
def test_results_read_back_as_they_went_in(written, name):
    assert eg.read(written(name))["text"].to_list() == TEXTS


def test_a_post_too_long_for_a_cell_is_not_cut(run, saved, tmp_path):
    result = run("predict", saved, "-o", tmp_path / "out.xlsx", stdin=b"a " * 20_000)
    assert result.status == 2 and ".csv or .parquet" in result.err and not list(tmp_path.iterdir())
