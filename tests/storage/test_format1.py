"""Folders of format 1, trained on model-written posts. Every later release must open them: never remake them.

`answers.npz` holds what release 0.1 answered for `posts.jsonl`, whose posts are model-written too, and whose other
columns are made up. Never remake it either: an old model's answer may change only for a post that 0.1 misread.
Between them the posts need every rule of the grammar, and the folders every block and every kind of predictor.
Only the group "html" has entities and tags.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import emojigraph as eg

FOLDER = Path(__file__).parent / "format1"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
POSTS = [json.loads(line) for line in (FOLDER / "posts.jsonl").read_bytes().splitlines()]


@dataclass(frozen=True)
class Fixture:
    fields: tuple[str, ...] = ()
    """What it was trained on beside the text. It is given nothing else."""
    own_lexicon: bool = False
    """Whether it knows the entries that the group "lexicon" uses. The others are not given those posts."""
    tolerance: float = 1e-5
    stray_posts: int = 0


FIXTURES = {
    "vectors": Fixture(),
    "popularity": Fixture(("author",)),
    # A pairwise head over the built-in encoder.
    "ranking": Fixture(("reply",)),
    # Every block of texts and of replies, and --with a number, a time and a category.
    "linear": Fixture(("title", "reply", "followers", "time", "channel"), own_lexicon=True),
    "emoji": Fixture(),
    # The ready sentiment model's languages, negation, Simplified forms and card, over small vectors and weights.
    "ready": Fixture(),
    # The feature model and the combined one, over the built-in encoder.
    "vote": Fixture(("title", "followers")),
    # The feature model and a fine-tuned BERT of one layer. It answered in float32, and some processors use bf16.
    "tuned": Fixture(("reply",), tolerance=0.02),
    # LightGBM. On another processor, a feature may fall on the other side of a tree's threshold.
    "boosted": Fixture(("reply",), stray_posts=3),
}
MODELS = [name for name in FIXTURES if name != "vectors"]


@cache
def loaded(name):
    return eg.load(FOLDER / name)


def posts_for(name):
    fixture = FIXTURES[name]
    posts = [post for post in POSTS if fixture.own_lexicon or post["group"] != "lexicon"]
    return [{field: post[field] for field in ("text", *fixture.fields)} for post in posts]


def pinned(name, what):
    """A row for each of `posts_for(name)`, or for `classes`, their names."""
    with np.load(FOLDER / "answers.npz") as answers:
        return answers[f"{name}.{what}"]


def assert_unchanged(name, same):
    changed = [post["text"] for post, is_same in zip(posts_for(name), same, strict=True) if not is_same]
    assert len(changed) <= FIXTURES[name].stray_posts, f"{name} answers differently for {changed}"


def assert_close(name, what, found):
    expected = pinned(name, what)
    assert found.shape == expected.shape
    assert_unchanged(name, np.abs(found - expected).max(1) <= FIXTURES[name].tolerance)


@pytest.mark.parametrize("name", ["popularity", "ranking"])
def test_a_model_predicts_as_when_it_was_saved_and_survives_saving_again(name, tmp_path):
    eg.load(FOLDER / name).save(tmp_path / name)
    for model in (eg.load(FOLDER / name), eg.load(tmp_path / name)):
        assert (list(model.classes), str(model.held_out)) == (EXPECTED[name]["classes"], EXPECTED[name]["held_out"])
        # 0.1 read a reply even with a model that had learned from none.
        rows = [i for i, post in enumerate(EXPECTED["posts"]) if "reply" in FIXTURES[name].fields or not post["reply"]]
        found, expected = model.probabilities(EXPECTED["posts"]), np.array(EXPECTED[name]["probabilities"])
        np.testing.assert_allclose(found[rows], expected[rows], atol=1e-5)
        assert model.report == (FOLDER / name / "report.html").read_text("utf-8")


def test_vectors_are_as_when_they_were_saved():
    vectors = eg.load(FOLDER / "vectors")
    np.testing.assert_allclose(vectors.embed(EXPECTED["posts"]), EXPECTED["vectors"]["embed"], atol=1e-5)
    assert [near.token for near in vectors.similar("😍", 3)] == EXPECTED["vectors"]["similar"]
    assert vectors.lexicon.get("[mycat]")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_varied_posts_the_released_probabilities(name):
    assert list(loaded(name).classes) == pinned(name, "classes").tolist()
    assert_close(name, "probabilities", loaded(name).probabilities(posts_for(name)))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_varied_posts_the_released_labels_unless_two_nearly_tie(name):
    labels = np.array([result.label for result in loaded(name).predict(posts_for(name))])
    second, first = np.sort(pinned(name, "probabilities"))[:, -2:].T
    assert_unchanged(name, (labels == pinned(name, "labels")) | (first - second <= 2 * FIXTURES[name].tolerance))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_that_is_saved_again_keeps_the_released_probabilities(name, tmp_path):
    loaded(name).save(tmp_path / name)
    assert_close(name, "probabilities", eg.load(tmp_path / name).probabilities(posts_for(name)))


@pytest.mark.parametrize("name", ["linear", "ready"])
def test_posts_that_come_a_few_at_a_time_get_the_released_probabilities(name):
    """A few short posts are scanned by another engine than a large batch is."""
    posts = posts_for(name)
    parts = [loaded(name).probabilities(posts[start : start + 20]) for start in range(0, len(posts), 20)]
    assert_close(name, "probabilities", np.vstack(parts))


def test_a_saved_ready_model_warns_of_the_same_posts():
    warned = np.array(["warning" in result for result in loaded("ready").predict(posts_for("ready"))])
    assert_unchanged("ready", warned == pinned("ready", "warned"))


def test_vectors_embed_varied_posts_as_released_and_survive_saving_again(tmp_path):
    loaded("vectors").save(tmp_path / "vectors")
    for vectors in (loaded("vectors"), eg.load(tmp_path / "vectors")):
        assert_close("vectors", "embed", vectors.embed(posts_for("vectors")))
