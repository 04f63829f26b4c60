"""Folders of format 2, trained on model-written posts. Every later release must open them: never remake them.

`answers.npz` holds what release 0.2 answered for the posts of `format1/posts.jsonl`.

| corrected | The standard preset on a tiny random encoder, with a community's meanings, a scope and remembered posts |
| fast | Popularity, with a time in a named zone |
| vectors | With meanings |
| boosted, tuned | Those of format 1, saved again. They keep their answers |
"""

import json
from pathlib import Path

import numpy as np
import pytest

import emojigraph as eg

FOLDER, EARLIER = Path(__file__).parent / "format2", Path(__file__).parent / "format1"
POSTS = [json.loads(line) for line in (EARLIER / "posts.jsonl").read_bytes().splitlines()]


def posts_with(*fields):
    return [{field: post[field] for field in ("text", *fields)} for post in POSTS]


@pytest.fixture(scope="module")
def answers():
    with np.load(FOLDER / "answers.npz") as file:
        return dict(file)


def as_saved_and_saved_again(name, folder):
    eg.load(FOLDER / name).save(folder / name)
    return eg.load(FOLDER / name), eg.load(folder / name)


@pytest.mark.parametrize(("name", "fields"), [("corrected", ()), ("fast", ("time",))])
def test_a_model_gives_the_released_probabilities_labels_and_warnings(name, fields, answers, tmp_path):
    for model in as_saved_and_saved_again(name, tmp_path):
        results = model.predict(posts := posts_with(*fields))
        np.testing.assert_allclose(model.probabilities(posts), answers[f"{name}.probabilities"], atol=1e-4)
        assert [result.label or "" for result in results] == answers[f"{name}.labels"].tolist()
        assert ["warning" in result for result in results] == answers[f"{name}.warned"].tolist()


def test_vectors_keep_their_numbers_and_their_meanings(answers, tmp_path):
    for vectors in as_saved_and_saved_again("vectors", tmp_path):
        np.testing.assert_allclose(vectors.embed(posts_with()), answers["vectors.embed"], atol=1e-5)
        assert vectors.meanings[":party-parrot:"] == {"😍": 0.6, "😂": 0.4}


@pytest.mark.parametrize("name", ["boosted", "tuned"])
def test_an_accurate_model_answers_as_in_the_earlier_format(name):
    posts = posts_with("reply")[::10]
    np.testing.assert_array_equal(*(eg.load(folder / name).probabilities(posts) for folder in (FOLDER, EARLIER)))
