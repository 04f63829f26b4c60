import json
from itertools import product

import numpy as np
import polars as pl
import pytest
from samples import QUICK

import emojigraph as eg

GLAD, SAD = "<:zq1:11>", "<:zq2:22>"
OPENINGS = ["", "honestly", "wow", "ok so"]
SAID = {
    GLAD: "i love this so much|best day ever|thank you all, you are wonderful|so proud of you|this made me so happy",
    SAD: "i feel awful|everything hurts today|i failed again|i miss her so much it hurts|what a miserable week",
}
POSTS = [f"{a} {b} {emoji}" for emoji, said in SAID.items() for a, b in product(OPENINGS, said.split("|"))]
PLAIN = [f"the stream starts at nine {emoji}" for emoji in (GLAD, SAD)]


def leanings(model):
    chances = model.probabilities(PLAIN)
    return chances[:, 2] - chances[:, 0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    eg.pretrain(POSTS, recipe=QUICK, output=(folder := tmp_path_factory.mktemp("community")))
    return folder


@pytest.mark.parametrize("name", ["sentiment", "sentiment-fast"])
def test_a_ready_model_reads_emotes_that_pretrain_learned(folder, name):
    before, after = leanings(eg.load(name)), leanings(eg.load(name).with_embeddings(folder))
    assert after[0] - after[1] > abs(before[0] - before[1]) + 0.15


def test_a_corrected_model_learns_them_from_its_corpus():
    glad, sad = leanings(eg.train(["it is tuesday"], ["neutral"], start="sentiment", corpus=POSTS))
    assert glad - sad > 0.3


def test_an_emote_is_known_by_its_name_too(folder):
    results = eg.load("sentiment").with_embeddings(folder).predict([GLAD, ":zq1:", "<a:zq1:987>"])
    assert results[0].label == "positive" and results[0] == results[1] == results[2]


def test_the_command_gives_the_same(run, folder):
    found = run("predict", "sentiment", "--embeddings", folder, stdin="\n".join(PLAIN).encode()).out.splitlines()
    expected = eg.load("sentiment").with_embeddings(folder).probabilities(PLAIN)
    np.testing.assert_allclose([[*json.loads(line)["probabilities"].values()] for line in found], expected, atol=1e-5)


def test_shuffled_emotes_learn_no_difference():
    texts, emojis = zip(*(post.rsplit(" ", 1) for post in POSTS), strict=True)
    even = [f"{text} {emojis[-(i % 2)]}" for i, text in enumerate(texts)]
    glad, sad = leanings(eg.load("sentiment").with_embeddings(eg.pretrain(even, recipe=QUICK)))
    assert abs(glad - sad) < 0.25


def test_a_known_emoji_shifts_only_where_it_is_used_unlike_elsewhere():
    model, post = eg.load("sentiment"), ["the stream starts at nine 😭"]
    shifted, usual = (eg.pretrain([p.replace(emoji, "😭") for p in POSTS], recipe=QUICK) for emoji in (GLAD, SAD))
    assert "😭" in shifted.meanings and "😭" not in usual.meanings
    assert model.with_embeddings(shifted).probabilities(post)[0, 2] > model.probabilities(post)[0, 2]


def test_the_reports_say_what_each_came_to_mean():
    labelled = pl.DataFrame({"text": POSTS, "mood": ["up"] * 20 + ["down"] * 20})
    for page in (eg.report(POSTS), eg.train(labelled, "mood", recipe=QUICK).report):
        part = page.partition("mean here</h2>")[2].partition("<h2>")[0]
        assert ">:zq1:<" in part and ":11" not in part and "heart" in part and part.count(">new<") == 2


def test_vectors_with_no_meanings_say_so(caplog):
    assert eg.load("sentiment").with_embeddings("base").predict("nice") == eg.load("sentiment").predict("nice")
    assert "as without them" in caplog.text
