"""A file that is read a block at a time gives what it gives when it is read at once."""

import csv
import gzip
import io
import json
import random
import sys

import numpy as np
import polars as pl
import pytest

import emojigraph as eg
from emojigraph.execution import parallel
from emojigraph.tables.formats import decoding, delimited, detection

PIECES = ["nice", " ", "day", "好吃", "😀", ",", "\t", '"', "\n", "[", "]", "{", "}", "12"]


def records(seed, count=400):
    """The first half is ASCII with numbers for ids, and the second half has neither."""
    draw = random.Random(seed)
    return [
        {
            "id": str(i) if i < count // 2 else f"x{i}",
            "text": "so " + "".join(draw.choices([p for p in PIECES if p.isascii() or i > count // 2], k=i % 9)),
            "likes": i,
        }
        for i in range(count)
    ]


def table(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def parquet(rows):
    pl.DataFrame(rows).write_parquet(data := io.BytesIO())
    return data.getvalue()


FORMS = {
    "a.csv": lambda rows: table(rows).encode(),
    "quoted.csv": lambda rows: table(rows, quoting=csv.QUOTE_ALL, delimiter=";").encode(),
    "titled.csv": lambda rows: f"My export\n\n{table(rows)}Total,,7\n\n".encode(),
    "a.tsv": lambda rows: table(rows, delimiter="\t").encode(),
    "wide.csv": lambda rows: table(rows).encode("utf-16"),
    "a.csv.gz": lambda rows: gzip.compress(table(rows).encode()),
    "a.jsonl": lambda rows: "\n".join(map(json.dumps, rows)).encode(),
    "a.json": lambda rows: json.dumps(rows, ensure_ascii=False).encode(),
    "wrapped.json": lambda rows: json.dumps({"data": rows}, indent=1).encode(),
    "pages.jsonl": lambda rows: "\n".join(json.dumps({"data": rows[i : i + 80]}) for i in range(0, 400, 80)).encode(),
    "a.parquet": parquet,
}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK", 1500)
    monkeypatch.setattr(delimited, "_ROWS_TO_JUDGE", 1400)
    monkeypatch.setattr(detection, "_PARQUET_ROWS", 70)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FORMS)
def test_no_row_is_lost_or_changed_where_a_block_ends(tmp_path, run, small_blocks, name, seed):
    rows = records(seed)
    (path := tmp_path / name).write_bytes(FORMS[name](rows))
    assert eg.read(path).select("id", "text", "likes").to_dicts() == rows
    assert run("tokenize", path, "-o", tmp_path / "out.parquet").status == 0
    assert pl.read_parquet(tmp_path / "out.parquet").select("id", "text", "likes").to_dicts() == rows
    assert [json.loads(line)["row"] for line in run("tokenize", path).out.splitlines()] == list(range(1, 401))


def test_an_encoding_shows_only_after_the_first_block(tmp_path, small_blocks):
    texts = ["plain words"] * 500 + ["今天的蛋糕很好吃，又下雨了，不想出门上班"] * 200
    (tmp_path / "a.txt").write_bytes("\n".join(texts).encode("gb18030"))
    assert eg.read(tmp_path / "a.txt")["text"].to_list() == texts


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_a_field_that_comes_late_is_read_and_written(tmp_path, run, small_blocks, suffix):
    rows = [{"text": "a day", "n": None}] * 300 + [{"text": "a day", "title": "awful 😡", "n": 7}] * 2
    rows += [{"n": 1}] * 900
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = run("predict", "sentiment", tmp_path / "a.jsonl", "-o", tmp_path / f"out{suffix}")
    assert result.err.count("no text in 900 rows (303, 304,") == 1
    written = eg.read(tmp_path / f"out{suffix}")
    assert written["n"].to_list() == [row.get("n") for row in rows]
    expected = eg.load("sentiment").predict_frame(tmp_path / "a.jsonl")["probability_negative"]
    np.testing.assert_allclose(written["probability_negative"].cast(pl.Float64), expected, atol=1e-5)
    assert expected[300] > expected[299] + 0.1


def test_results_never_land_in_a_column_that_the_input_gains_late(tmp_path, run, small_blocks):
    rows = [{"text": "I love this 😍"}] * 200 + [{"text": "I hate this 🤬", "label": "mine"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert run("predict", "sentiment", tmp_path / "a.jsonl", "-o", tmp_path / "out.csv").status == 0
    written = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert written.columns[:3] == ["text", "label", "predicted_label"]
    assert written["label"].to_list() == [None] * 200 + ["mine"]
    assert written["predicted_label"].to_list() == ["positive"] * 200 + ["negative"]


@pytest.mark.parametrize("place", range(100, 200, 9))
def test_stray_quotes_in_a_large_tsv_join_no_rows(tmp_path, small_blocks, place):
    texts = [{place: '"open quote', place + 5: 'six foot 2"'}.get(i, "a good day") for i in range(400)]
    (tmp_path / "a.tsv").write_text("id\ttext\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(texts)))
    assert eg.read(tmp_path / "a.tsv")["text"].to_list() == texts


def test_skipped_rows_are_told_once_for_the_whole_file(tmp_path, run, small_blocks):
    (tmp_path / "a.csv").write_text("text,likes\n" + ("a fine day,1\n" * 199 + ",\n") * 7 + "the end,2\n")
    assert run("tokenize", tmp_path / "a.csv").err.endswith(": Skipped 7 rows (200, 400, 600, 800, 1000, …): empty.\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,likes\n" + "a fine day,1\n" * 900 + "well, yes,2\n", "row 901: 3 cells"),
        ("a.csv", "text,likes\n" + "a fine day,1\n" * 900 + '"open,2\n' + "a day,1\n" * 900, "record 901 never closes"),
        ("a.csv", "text,likes,author\n" + "a fine day,1,a\n" * 900 + "cut of", "cut off"),
        ("a.jsonl", '{"text": "a"}\n' * 900 + '{"text": oops}\n' + '{"text": "a"}\n' * 900, "line 901"),
        ("a.json", "[" + '{"text": "a"},\n' * 900, "cut off"),
    ],
    ids=range(5),
)
def test_a_late_fault_is_named_and_leaves_no_output(tmp_path, run, small_blocks, saved, name, content, message):
    (tmp_path / name).write_text(content)
    result = run("predict", saved, tmp_path / name, "-o", tmp_path / "out.csv")
    assert result.status == 2 and message in result.err
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("command", [["tokenize"], ["predict", "sentiment"], ["embed", "base"]], ids=lambda c: c[0])
def test_results_are_written_long_before_the_input_ends(run, small_blocks, monkeypatch, command):
    from emojigraph.cli import printing

    class Recorder(io.BytesIO):
        def write(self, block):
            places.append(sys.stdin.buffer.tell())

    places = []
    monkeypatch.setattr(printing, "sys", type("Streams", (), {"stdout": io.TextIOWrapper(Recorder())}))
    assert run(*command, stdin=b"what a lovely day it is\n" * 3000).status == 0
    assert max(np.diff([0, *places])) < 10 * decoding.BLOCK and places[-1] == 72_000


def test_batches_change_no_prediction_and_no_vector(model, monkeypatch):
    texts = [row["text"] for row in records(0)]
    whole = model.probabilities(texts), model.embeddings.embed(texts)
    monkeypatch.setattr(parallel, "BATCH_BYTES", 2000)
    np.testing.assert_allclose(model.probabilities(texts), whole[0], atol=1e-5)
    np.testing.assert_allclose(model.embeddings.embed(texts), whole[1], atol=1e-5)
    with pytest.raises(eg.InputError, match="Post 401 has"):
        model.predict([*texts, "a" * 100_001])
