import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import FAST, SAMPLE, coin, noise
from sklearn.metrics import f1_score

import emojigraph as eg


def trained(values, name="y", **options):
    return eg.train(pl.DataFrame({"text": noise(len(values)), name: values}, strict=False), name, **FAST, **options)


@pytest.mark.parametrize(
    ("name", "values", "classes"),
    [
        ("y", ["b", "a"] * 20, ("a", "b")),
        ("y", [1, 2, 10] * 20, ("1", "2", "10")),
        ("y", [0.0, 1.0] * 20, ("0", "1")),
        ("y", [True, False] * 20, ("false", "true")),
        ("y", ["none", "joy"] * 20, ("joy", "none")),
        ("y", ["Good", "good ", "good", " BAD", "bad", "bad"] * 8, ("bad", "good")),
        ("y", ["0", "1", "2", "NA", "-", "?", "None"] * 9, ("0", "1", "2")),
        ("y", ["good", "bad", "NA"] * 20, ("bad", "good")),
        ("y", ["EU", "NA", "APAC"] * 20, ("APAC", "EU", "NA")),
        ("y", ["+", "-"] * 20, ("+", "-")),
        ("y", ["0", "1", "0", "1", "False", "True", "TRUE"] * 9, ("0", "1")),
        ("y", ["0", "1", "<NA>", "None", "\\N"] * 9, ("0", "1")),
        ("y", ["Y", "N", "yes", "no", "yes", "no"] * 9, ("no", "yes")),
        ("y", ["P", "N", "0"] * 9, ("0", "N", "P")),
        ("y", ["joy, love", "NA", "anger", "joy", "love", "anger, joy"] * 9, ("anger", "joy", "love")),
        ("liked", [-1, 0, 1] * 20, ("-1", "0", "1")),
        ("label", list(range(27)) * 4, tuple(map(str, range(27)))),
        ("labels", ["2", "27,4", "17"] * 20, ("2", "4", "17", "27")),
        ("y", ["2", "27,4,2", "17"] * 20, ("2", "4", "17", "27")),
        ("y", ["2", "17"] * 20 + ["4;2"], ("2", "4", "17")),
        ("y", [f"{i},{i % 9 + 1}" for i in range(60)], ("low", "medium", "high")),
        ("views", list(range(27)) * 4, ("low", "medium", "high")),
        ("y", list(range(60)), ("low", "medium", "high")),
        ("y", [i / 7 for i in range(60)], ("low", "medium", "high")),
        ("y", [f"{i / 7:.1f}%" for i in range(60)], ("low", "medium", "high")),
        ("点赞数", [0, 1, 2, 3, 4] * 10, ("low", "medium", "high")),
    ],
)
def test_the_task_follows_from_the_target(name, values, classes):
    assert trained(values, name).classes == classes


def test_a_target_may_be_named_by_its_role_or_its_column():
    posts = pl.DataFrame({"正文": noise(40), "点赞数": [f"{i}万" for i in range(40)]})
    cuts = {
        eg.train(source, name, **FAST).target.cuts for name in ("likes", "点赞数") for source in (posts, eg.read(posts))
    }
    assert [tuple(map(round, pair)) for pair in cuts] == [(195_000, 312_000)]


@pytest.mark.parametrize(
    ("counts", "cuts"),
    [([0] * 90 + [1] * 6 + [9] * 4, (1, 9)), ([0] * 90 + [5] * 10, (5,)), ([0] * 10 + [3] * 90, (3,))],
)
def test_counts_with_many_ties_leave_no_band_empty(counts, cuts):
    assert trained(counts, "likes").target.cuts == cuts


def test_a_class_with_one_row_is_kept_and_named():
    model = trained([*coin(60), "edge"])
    assert model.classes == ("edge", "heads", "tails")
    assert "edge (1)" in model.report
    assert [result.label for result in model.predict(noise(100, seed=5))].count("edge") < 5


def test_rows_with_no_target_are_counted_and_named():
    assert "Left out 3 rows (41, 42, 43)" in trained([*coin(40), None, " ", "#N/A"]).report


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["a"] * 30, "two labels or more"),
        (coin(5), "at least 10"),
        ([f"id-{i}" for i in range(40)], "too many to be labels"),
        ([None] * 30, "has no"),
        (["2", "27,4", "17"] * 20, "--task ranking"),
        (list(range(27)) * 4, "--task label"),
        ([1, 2, 3, 4, 5] * 10 + [4.5], "4.5. Add --task label"),
    ],
)
def test_a_target_that_cannot_be_learned_gets_a_message(values, message):
    with pytest.raises(eg.InputError, match=message):
        trained(values)


def test_a_named_task_settles_an_unclear_target():
    assert trained(["2", "27,4", "17"] * 20, task="ranking").classes == ("2", "4", "17", "27")
    assert trained([1, 2, 3] * 10 + [2.5], task="label").classes == ("1", "2", "2.5", "3")
    assert trained([-1, 0, 1, 2] * 10, "liked", task="label").classes == ("-1", "0", "1", "2")


def test_equal_counts_get_a_message():
    with pytest.raises(eg.InputError, match="nothing to learn"):
        trained([7] * 30, "likes")


def test_scores_agree_with_scikit_learn_and_count_unknown_labels_as_mistakes(model):
    posts = pl.read_csv(SAMPLE).with_columns(
        sentiment=pl.when(pl.int_range(480) % 4 == 0).then(pl.lit("mixed")).otherwise("sentiment")
    )
    scores, predicted = model.evaluate(posts), [result.label for result in model.predict(posts)]
    for average in ("weighted", "macro"):
        score = scores.metrics[f"{average}_f1"]
        assert score.value == pytest.approx(f1_score(posts["sentiment"], predicted, average=average), abs=1e-4)
        assert score.low < score.value < score.high
    assert "mixed" in scores.notes[0]
    mistakes = model.mistakes(posts)
    assert len(mistakes) == 480 - np.trace(scores.confusion)
    assert mistakes["probability"].is_sorted(descending=True)


@pytest.mark.parametrize("kind", [list, np.array, pl.Series, pd.Series])
def test_the_target_may_be_the_values_themselves(kind):
    assert eg.train(noise(40), kind(coin(40)), **FAST).classes == ("heads", "tails")
    with pytest.raises(eg.InputError, match="one for each post"):
        eg.train(noise(40), kind(coin(39)))
