import random

import polars as pl
import pytest
from samples import QUICK, TOPIC_EMOJIS, noise, topical

import emojigraph as eg

POSTS = topical(400)["text"]


@pytest.fixture(scope="module")
def suggester():
    return eg.train(POSTS, task="emoji", recipe=QUICK)


def test_it_suggests_the_emojis_that_go_with_the_words(suggester):
    draft = eg.tokenize(POSTS[0]).render("remove")
    result = suggester.predict(draft, top=3)
    assert set(result.categories) == set(TOPIC_EMOJIS[0])
    assert result.label == result.categories[0] and result.scores == sorted(result.scores, reverse=True)
    assert suggester.evaluate(topical(100, seed=5))["recall@6"] > 0.95


def test_a_posts_own_emojis_change_nothing(suggester):
    assert suggester.predict("bada 🚗 :) [doge] #名🐶[话题]#") == suggester.predict("bada #名[话题]#")


def test_emojis_assigned_at_random_score_at_chance():
    chance = random.Random(0)
    emojis = [chance.choice(["😀", "❤️", "👍🏽", "[笑哭R]", ":)"]) for _ in range(1000)]
    posts = [f"{text}{emoji} {emoji}" for text, emoji in zip(noise(1000), emojis, strict=True)]
    model = eg.train(posts, task="emoji", corpus=posts)
    assert model.held_out["precision@1"] == pytest.approx(0.2, abs=0.08)


def test_with_few_posts_the_pre_trained_vectors_still_know_what_fits():
    posts = [f"{text} {'🍕🐶😭🎂'[i % 4]}" for i, text in enumerate(noise(60))]
    drafts = ["pasta and cheese for dinner", "walking my puppy", "i miss him so much", "happy birthday"]
    assert [result.label for result in eg.train(posts, task="emoji").predict(drafts)] == list("🍕🐶😭🎂")


def test_vectors_that_saw_the_answers_are_refused():
    with pytest.raises(eg.InputError, match="have seen the emojis"):
        eg.train(POSTS, task="emoji", embeddings=eg.pretrain(POSTS, recipe=QUICK))


def test_a_file_with_no_emojis_gets_a_message():
    with pytest.raises(eg.InputError, match="needs two emojis"):
        eg.train(noise(50), task="emoji")


def test_the_command_trains_evaluates_and_writes_suggestions(run, tmp_path):
    posts, model = tmp_path / "posts.csv", tmp_path / "model"
    POSTS.to_frame().write_csv(posts)
    assert run("train", posts, "--task", "emoji", "-o", model).status == 0
    assert "map@6" in run("evaluate", model, posts, "--errors", tmp_path / "errors.csv").out
    run("predict", model, posts, "--top", 2, "-o", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["categories"].list.len().to_list() == [2] * 400
