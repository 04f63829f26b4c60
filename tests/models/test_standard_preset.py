import json
import logging

import numpy as np
import polars as pl
import pytest
from samples import QUICK, coin, noise, topical

import emojigraph as eg
from emojigraph.encoders.standard import StandardEncoder
from emojigraph.training import standard

ABOUT = {
    "food": "soup|pasta|bread|cheese|a salad|rice|pancakes|a stew|noodles|roast chicken",
    "sport": "football|tennis|the marathon|basketball|hockey|a boxing match|cricket|swimming laps|rugby|golf",
}
POSTS = pl.DataFrame(
    [(f"today it is {thing}", topic) for topic, things in ABOUT.items() for thing in things.split("|")],
    ["text", "topic"],
    orient="row",
)
UNSEEN = ["una tortilla de patatas", "今晚的排球比赛", "Пирог с яблоками", "Das Handballspiel"]


def test_a_few_labels_carry_over_to_other_words_and_languages(tmp_path):
    model = eg.train(POSTS, "topic", output=tmp_path)
    assert [result.label for result in model.predict(UNSEEN)] == ["food", "sport"] * 2
    assert "shipped" not in json.loads((tmp_path / "manifest.json").read_bytes())["predictor"]["encoder"]
    np.testing.assert_allclose(eg.load(tmp_path).probabilities(UNSEEN), model.probabilities(UNSEEN), atol=1e-6)


def test_the_estimator_follows_the_default():
    classifier = eg.PostClassifier().fit(POSTS["text"], POSTS["topic"])
    assert list(classifier.predict(UNSEEN)) == ["food", "sport"] * 2
    assert not classifier.set_params(preset="fast").fit(POSTS["text"], POSTS["topic"]).model_.predictor.IS_HEAVY


def test_shuffled_labels_score_as_chance():
    assert not eg.train(noise(300, length=2), coin(300), recipe=QUICK).held_out.beats_chance


def test_a_trial_leaves_out_an_encoder_that_adds_nothing(monkeypatch, caplog):
    encoded = []

    def blind(self, inputs):
        encoded.append(len(inputs))
        return np.random.default_rng(0).normal(size=(len(inputs), 576)).astype(np.float32)

    monkeypatch.setattr(StandardEncoder, "encode", blind)
    monkeypatch.setattr(standard, "_TRIAL_BYTES", 1000)
    posts = topical(2000)
    posts = posts.with_columns(
        topic=pl.when(pl.int_range(2000) % 3 == 0).then(pl.col("topic").shuffle(0)).otherwise("topic")
    )
    with caplog.at_level(logging.INFO, "emojigraph"):
        model = eg.train(posts, "topic", embeddings="base")
    assert encoded == [600] and not model.predictor.IS_HEAVY
    assert "left out" in caplog.text and "left out" in model.report
    fast = eg.train(posts, "topic", embeddings="base", preset="fast")
    np.testing.assert_allclose(model.probabilities(posts.head(9)), fast.probabilities(posts.head(9)), atol=1e-5)


def test_the_fast_preset_has_no_encoder(tmp_path):
    eg.train(POSTS, "topic", preset="fast", recipe=QUICK, output=tmp_path)
    assert json.loads((tmp_path / "manifest.json").read_bytes())["predictor"]["kind"] == "linear"
    with pytest.raises(eg.InputError, match="belong to --preset accurate"):
        eg.train(POSTS, "topic", preset="standard", frozen=True)
