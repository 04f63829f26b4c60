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


@pytest.mark.parametrize("post", ["a " * 20_000, "a" * 32_766 + "😍", "😍" * 16_384], ids=["plain", "one", "emojis"])
def test_a_post_too_long_for_a_cell_is_not_cut(run, tmp_path, post):
    result = run("predict", "sentiment", "-o", tmp_path / "out.xlsx", stdin=f"a day\n{post}".encode())
    assert result.status == 2 and "Row 2" in result.err and ".csv or .parquet" in result.err
    assert not list(tmp_path.iterdir())


def test_a_post_that_just_fits_a_cell_is_whole_and_has_its_prediction(run, tmp_path):
    post = "a" * 32_765 + "😍"
    assert run("predict", "sentiment", "-o", tmp_path / "out.xlsx", stdin=post.encode()).status == 0
    text, *found = [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]]
    assert text == post and None not in found[:4]


def test_a_column_name_too_long_for_a_cell_is_not_cut(run, tmp_path):
    pl.DataFrame({"text": ["a day"], "n" * 40_000: [1]}).write_parquet(tmp_path / "posts.parquet")
    assert "The header" in run("tokenize", tmp_path / "posts.parquet", "-o", tmp_path / "out.xlsx").err


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_bytes_are_hex_in_a_spreadsheet(run, tmp_path, name):
    pl.DataFrame({"text": ["a day"], "key": [b"\xff\xfe"]}).write_parquet(tmp_path / "posts.parquet")
    assert run("tokenize", tmp_path / "posts.parquet", "-o", tmp_path / name).status == 0
    assert eg.read(tmp_path / name)["key"][0] == "fffe"
