import json
import random

import numpy as np
import polars as pl
import pytest
from samples import FAST, noise, topical

import emojigraph as eg


@pytest.mark.parametrize("post", ["this printer 🤬", "  快递 坏了[怒] #差评#\n", "good day 😍 " * 900])
def test_the_parts_sum_to_the_score_and_point_into_the_post(model, post):
    found = model.explain(post)
    logs = np.log(list(found.probabilities.values()))
    assert found.score == pytest.approx(logs.max() - (logs.sum() - logs.max()) / 2, abs=1e-4)
    assert found.base + sum(part["contribution"] for part in found.contributions) == pytest.approx(
        found.score, abs=1e-4
    )
    assert all(post[part["start"] : part["end"]] == part["text"] for part in found.contributions)
    assert "".join("".join(part["text"] for part in found.contributions).split()) == "".join(post.split())


def test_the_deciding_emoji_gets_the_credit_and_the_prediction_without_it_is_given(run):
    found = json.loads(run("explain", "sentiment", "the new kitchen😍").out)
    assert max(found["contributions"], key=lambda part: part["contribution"])["text"] == "😍"
    assert found["without_emojis"] == eg.load("sentiment").predict("the new kitchen")
    other = json.loads(run("explain", "sentiment", "so", "--with", "title=😍", "--label", "Negative").out)
    assert other["contributions"][0]["role"] == "title" and other["contributions"][0]["contribution"] < -1


def test_a_draft_is_told_of_an_emoji_that_goes_with_likes_but_not_of_one_authors_mark():
    chance = random.Random(0)
    rows = []
    for i, text in enumerate(noise(400)):
        emoji = "👑" if i % 20 == 0 else chance.choice("🔥🌧📎")
        rows.append(
            (f"{text} {emoji}", chance.randrange(50) + {"🔥": 100, "👑": 900}.get(emoji, 0), f"author {i % 20}")
        )
    model = eg.train(pl.DataFrame(rows, ["text", "likes", "author"], orient="row"), "likes", **FAST)
    found = model.explain(noise(1, seed=5)[0]).emojis_to_add
    assert (
        found[0]["emoji"] == "🔥" and "association" in found[0]["note"] and "👑" not in [row["emoji"] for row in found]
    )


def test_two_corpora_differ_most_on_the_emoji_that_moved_and_rare_ones_are_left_out(run, tmp_path):
    texts = topical(800)["text"].to_list()
    for name, topic in (("a", 0), ("b", 1)):
        marked = [text + " 🙂" * (i % 8 == topic) + " 🦄" * (i < 12 and i % 4 == topic) for i, text in enumerate(texts)]
        eg.pretrain(marked, recipe=eg.Recipe(start=None, text_width=32, steps=5), output=tmp_path / name)
    found = json.loads(run("similar", tmp_path / "a", "🙂", "--against", tmp_path / "b", "--top", 30).out)
    changed = [row["token"] for row in found["most_changed"]]
    assert changed[0] == "🙂" and "🦄" not in changed and len(changed) == 13
    assert found["here"][0]["token"] in "🍕🍔🍟🦄" and found["there"][0]["token"] in "🐶🐱🐭🦄"
    assert eg.load(tmp_path / "a").compare(tmp_path / "b", "🦄")["rare"]
    assert eg.load("base").compare("base", "🙂")["change"] == 0
