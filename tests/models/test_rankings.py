import json

import numpy as np
import polars as pl
import pytest
from samples import QUICK, noise

import emojigraph as eg
from emojigraph.models.metrics import ranking_scores

LISTS = [["joy"], ["joy", "love"], ["anger", "fear"], ["fear"], ["love", "anger"], ["anger"]] * 15
TEXTS = [f"{text} {' '.join(names)}" for text, names in zip(noise(90), LISTS, strict=True)]
FORMS = {
    "real": list,
    "commas": ", ".join,
    "pipes": lambda names: "|".join(names).upper(),
    "json": json.dumps,
    "python": repr,
}


@pytest.mark.parametrize("form", FORMS)
def test_lists_in_any_form_are_read_and_ranked(form):
    posts = pl.DataFrame({"text": TEXTS, "categories": list(map(FORMS[form], LISTS))})
    assert [[name.lower() for name in row] for row in eg.read(posts)["categories"]] == LISTS
    model = eg.train(posts.rename({"categories": "mood"}), "mood", recipe=QUICK)
    assert {name.lower() for name in model.predict("fear and anger", top=2).categories} == {"anger", "fear"}
    assert model.held_out["map@6"] > 0.95


@pytest.mark.parametrize("labels", [["Food, drink", "Travel"], ["[doge]", "[泪]"], ["1,000", "2,000"]])
def test_a_label_that_only_looks_like_a_list_stays_one(labels):
    assert eg.train(pl.DataFrame({"text": noise(40), "y": labels * 20}), "y", recipe=QUICK).classes == tuple(labels)


def test_average_precision_and_recall_at_k():
    truth, scores = np.array([[1, 0, 1, 1], [0, 0, 0, 1]], bool), np.array([[4.0, 3, 2, 1]] * 2)
    found = ranking_scores(truth, scores, 3)
    assert found["map@3"] == pytest.approx([(1 + 2 / 3) / 3, 0]) and found["recall@3"] == pytest.approx([2 / 3, 0])
