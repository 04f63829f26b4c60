import json
import os
import sys
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from samples import EXAMPLES, QUICK, SAMPLE

import emojigraph as eg
from emojigraph import errors

NEW = EXAMPLES / "new.csv"


def lines(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_train_says_what_it_chose_and_predict_uses_it(run, tmp_path):
    trained = run("train", SAMPLE, "--target", "likes", "-o", tmp_path / "model")
    assert "popularity" in trained.err and "Held out" in trained.err
    assert (tmp_path / "model/report.html").exists()
    results = lines(run("predict", tmp_path / "model", NEW))
    assert [result["row"] for result in results] == list(range(1, 9))
    assert list(results[0]["probabilities"]) == ["low", "medium", "high"]


def test_standard_input_holds_a_post_a_line_and_an_empty_one_is_still_a_row(run, saved):
    results = lines(run("predict", saved, stdin="love it, truly 😍\n\nawful\u2028day 😡\r\n".encode()))
    assert [results[0]["label"], results[2]["label"], len(results)] == ["positive", "negative", 3]
    assert lines(run("predict", saved)) == []


@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize("name", ["sentiment", "emoji"])
def test_a_pipe_gets_what_the_library_gives(run, name, copies):
    texts = ['so "good" 😍', "这个真难吃", "আজ খুব গরম লাগছে"] * copies
    result = run("predict", name, stdin="\n".join(texts).encode())
    assert lines(result) == [{"row": i} | one for i, one in enumerate(eg.load(name).predict(texts), 1)]
    assert result.out.startswith('{"row":1,"label":"') and "warning" in lines(result)[2]


def test_a_terminal_gets_a_table(run, saved, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run("predict", saved, stdin="[bold]great\x1b[2J 😍".encode()).out
    assert "negative" in shown and "[bold]great" in shown and "\x1b[2J" not in shown


def test_a_model_that_reads_titles_says_when_it_finds_none(run, tmp_path):
    eg.train(
        pl.read_csv(SAMPLE).with_columns(title="author").drop("author"), "likes", recipe=QUICK, output=tmp_path / "m"
    )
    for name in ("headline_b", "标题"):
        pl.DataFrame({name: ["a title"], "text": ["a day"]}).write_csv(tmp_path / "a.csv")
        assert ("--column title=NAME" in run("predict", tmp_path / "m", tmp_path / "a.csv").err) == name.isascii()


def test_results_stand_beside_the_inputs_columns(run, saved, tmp_path):
    assert run("predict", saved, SAMPLE, "-o", tmp_path / "out.parquet").status == 0
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert written.columns[:6] == ["text", "sentiment", "likes", "author", "label", "probability_negative"]
    assert written["text"].equals(pl.read_csv(SAMPLE)["text"])


def test_output_replaces_only_an_unedited_result(run, saved, tmp_path):
    path = tmp_path / "out.csv"
    assert [run("predict", saved, NEW, "-o", path).status for _ in range(2)] == [0, 0]
    edited = path.read_bytes() + b"my own row\n"
    path.write_bytes(edited)
    assert run("predict", saved, NEW, "-o", path).status == 2
    assert run("export", saved, "-o", path).status == 2
    assert path.read_bytes() == edited


def test_evaluate_gives_intervals_and_mistakes(run, saved, tmp_path):
    pl.read_csv(SAMPLE).with_columns(pl.col("sentiment").shuffle(seed=0)).write_csv(tmp_path / "posts.csv")
    scores = json.loads(
        run("evaluate", saved, tmp_path / "posts.csv", "--json", "--errors", tmp_path / "errors.csv").out
    )
    accuracy = scores["metrics"]["accuracy"]
    assert accuracy["low"] < accuracy["value"] < accuracy["high"]
    assert len(pl.read_csv(tmp_path / "errors.csv")) == round(480 * (1 - accuracy["value"]))
    assert "weighted_f1" in run("evaluate", saved, SAMPLE).out


def test_inspect_and_tokenize(run):
    found = json.loads(run("inspect", SAMPLE, "--json").out)
    assert (found["rows"], found["columns"]) == (480, {"text": "text", "likes": "likes", "author": "author"})
    assert isinstance(found["preview"][0]["likes"], int)
    assert "480 rows" in run("inspect", SAMPLE).out
    [post] = lines(run("tokenize", stdin="好🍰 #a1".encode()))
    assert (post["emojis"], post["hashtags"]) == (["🍰"], ["a1"])
    assert post["tokens"][1] == {"text": "🍰", "kind": "emoji", "start": 1, "end": 2}


def test_vectors_are_trained_and_used(run, tmp_path):
    folder = tmp_path / "vectors"
    trained = run(
        "pretrain", SAMPLE, NEW, "-o", folder, "--steps", 4, "--objectives", "post,post-emoji", "--max-emojis", 9
    )
    assert "Losses after 4 steps: post " in trained.err and "word-emoji" not in trained.err.split("AUC")[0]
    assert [near["kind"] for near in lines(run("similar", folder, "😭", "--top", 2))] == [
        "emoji",
        "emoji",
        "word",
        "word",
    ]
    run("embed", folder, NEW, "-o", tmp_path / "posts.npy")
    run("embed", folder, NEW, "-o", tmp_path / "posts.parquet")
    np.testing.assert_array_equal(
        np.load(tmp_path / "posts.npy"), pl.read_parquet(tmp_path / "posts.parquet")["vector"].to_numpy()
    )
    assert "holds vectors" in run("predict", folder, NEW).err
    assert run("train", SAMPLE, "--target", "sentiment", "--embeddings", folder, "-o", tmp_path / "model").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", SAMPLE, "--target", "like", "-o", "m"], "Try --target likes"),
        (["train", SAMPLE, "--target", "text", "-o", "m"], "part of the post"),
        (["train", SAMPLE, "--target", "likes", "-o", "m", "--task", "x"], "Choose from"),
        (["train", SAMPLE, "--target", "likes", "-o", "m", "--device", "abacus"], "--device cpu"),
        (["train", SAMPLE, "--target", "likes", "-o", EXAMPLES], "did not write it"),
        (["train", SAMPLE, "-o", "m"], "--target"),
        (["pretrain", SAMPLE, "-o", "m", "--objectives", "posts"], "not an objective"),
        (["pretrain", SAMPLE, "-o", "m", "--steps", "-1"], "--steps must be"),
        (["inspect", EXAMPLES / "post.csv"], "Did you mean"),
        (["inspect", EXAMPLES], "Cannot read"),
        (["inspect", SAMPLE, "--text", "body"], "no text column"),
        (["inspect", SAMPLE, "--encoding", "klingon"], "no encoding"),
        (["predict", "nothing"], "no model"),
        (["tokenize", SAMPLE, "--ray", "locl"], "HOST:PORT"),
        (["tokenize", SAMPLE, "-o", "out.docx"], "Cannot tell the format"),
    ],
)
def test_a_mistake_is_a_line_or_two_and_status_2(run, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*arguments)
    assert result.status == 2 and message in result.err and len(result.err.splitlines()) <= 2
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_an_install_hint(run, monkeypatch, tmp_path):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    assert 'pip install "emojigraph[train]"' in run("pretrain", SAMPLE, "-o", tmp_path / "vectors").err


def test_on_windows_a_pattern_of_files_is_expanded_and_a_post_is_not(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("price", "9")
    for name in ("a[1].txt", "b.txt"):
        (tmp_path / name).write_text("so good\n", "utf-8")
    windows = SimpleNamespace(**vars(os) | {"name": "nt"})
    monkeypatch.setattr("typer.core.os", windows)
    monkeypatch.setattr("emojigraph.cli.commands.os", windows)
    assert len(run("tokenize", "*.txt").out.splitlines()) == 2
    assert len(run("tokenize", "a[1]*").out.splitlines()) == 1
    for post in ("*", "$price"):
        parts = json.loads(run("explain", "sentiment-fast", post).out)["contributions"]
        assert "".join(part["text"] for part in parts) == post
