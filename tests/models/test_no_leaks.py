import random
import re

import numpy as np
import polars as pl
import pytest
from samples import FAST, SAMPLE, coin, noise, topical, word

import emojigraph as eg
from emojigraph.tables.reading import as_table
from emojigraph.training.dataset import prepare
from emojigraph.training.settings import Settings


def at_chance(model):
    return model.held_out.metrics["accuracy"].low < 0.5 and model.held_out["accuracy"] < 0.65


def test_shuffled_labels_score_at_chance():
    posts = topical(600).with_columns(pl.col("topic").shuffle(seed=0))
    assert eg.train(posts, "topic", preset="fast").held_out["accuracy"] == pytest.approx(0.25, abs=0.09)


def test_copies_of_a_text_stay_on_one_side_of_the_split():
    texts, labels = noise(300), coin(300)
    copies = (
        texts
        + [f"{text.upper()}!" for text in texts]
        + [f"RT @someone: {text} https://example.com/a" for text in texts]
    )
    assert at_chance(eg.train(pl.DataFrame({"text": copies, "label": labels * 3}), "label", **FAST))


def chinese(count):
    chance = random.Random(2)
    words = re.findall("..", "今天天气朋友电影晚饭学校工作手机周末咖啡地铁城市音乐老师比赛旅行照片医院商店")
    return ["".join(chance.choices(words, k=14)) for _ in range(count)]


@pytest.mark.parametrize(
    ("texts", "copied"),
    [
        (chinese(300), lambda text: f"转发微博//@user:{text}"),
        (chinese(300), lambda text: f"说得太对了//@user:{text}"),
        (noise(300, length=12), lambda text: f"RT @x: {text[:75]}…"),
        (noise(300), lambda text: f"RT @x: {text[:38]}…"),
        (noise(300), lambda text: f"{text} 😂"),
        (noise(300), lambda text: f"#SoTrue {text} #mood"),
        (noise(300, length=12), lambda text: text.replace(text.split()[5], "changed", 1)),
    ],
)
def test_near_copies_stay_on_one_side_of_the_split(texts, copied):
    posts = pl.DataFrame({"text": texts + list(map(copied, texts)), "label": coin(300) * 2})
    model = eg.train(posts, "label", **FAST)
    assert at_chance(model) and model.held_out.rows == pytest.approx(120, abs=6)


@pytest.mark.parametrize("mark", ["//@a:", " RT @a: "])
def test_reposts_with_long_comments_of_their_own_stay_on_one_side(mark):
    texts = [own + mark + quoted for own, quoted in zip(noise(600, 5, 10), noise(150) * 4, strict=True)]
    assert at_chance(eg.train(texts, coin(150) * 4, **FAST))
    on_one_post = [own + mark + noise(1)[0] for own in noise(100, 5, 10)]
    assert eg.train(on_one_post, coin(100), **FAST).held_out.rows == 20


def test_one_text_with_different_replies_stays_on_one_side():
    posts = pl.DataFrame({"text": noise(200) * 3, "reply": noise(600, seed=3), "label": coin(200) * 3})
    assert at_chance(eg.train(posts, "label", **FAST))


def test_posts_that_only_share_a_template_are_no_copies():
    texts = [f"just finished my run of the day around the park {text}" for text in noise(200, length=2)]
    assert eg.train(texts, coin(200), **FAST).held_out.rows == pytest.approx(40, abs=4)


def test_one_accounts_likes_are_scored_on_its_latest_posts():
    """Each month has a word of its own and a level of likes, which says nothing of the months after it."""
    chance = random.Random(0)
    months = [i % 40 for i in range(800)]
    levels = [chance.choice([10, 1000]) for _ in range(40)]
    posts = pl.DataFrame(
        {
            "text": [f"{text} {word(5000 + month)}" for text, month in zip(noise(800), months, strict=True)],
            "likes": [levels[month] + chance.randrange(5) for month in months],
            "author": "us",
            "time": [f"{2020 + month // 12}-{month % 12 + 1:02}-15" for month in months],
        }
    )
    model = eg.train(posts, "likes", **FAST)
    assert model.held_out.rows == 160 and not model.held_out.beats_chance and "the latest posts" in model.report
    assert eg.train(posts.drop("time"), "likes", **FAST).held_out.beats_chance


def test_posts_by_one_author_stay_on_one_side_of_the_split():
    authors, labels = [i % 200 for i in range(1000)], coin(200)
    texts = [f"{text} {word(5000 + author)}" for text, author in zip(noise(1000), authors, strict=True)]
    posts = pl.DataFrame({"text": texts, "author": authors, "label": [labels[author] for author in authors]})
    assert at_chance(eg.train(posts, "label", **FAST))
    assert eg.train(posts.drop("author"), "label", **FAST).held_out["accuracy"] > 0.85


@pytest.mark.parametrize("seed", range(12))
def test_no_text_and_no_author_is_on_both_sides_even_when_authors_share_stock_phrases(seed):
    chance, texts = random.Random(seed), noise(200, seed)
    texts = [chance.choice(["thanks", "good morning"]) if chance.random() < 0.2 else text for text in texts]
    posts = pl.DataFrame({"text": texts, "author": [chance.randrange(2 + 5 * seed) for _ in texts], "label": coin(200)})
    data = prepare(as_table(posts), Settings(target="label", seed=seed))
    assert len(data.held) > 15
    for column in ("text", "author"):
        assert not set(posts[column][data.train]) & set(posts[column][data.held])


def test_held_out_texts_stay_out_of_the_graph_even_when_the_corpus_has_them():
    posts = pl.DataFrame({"text": noise(100), "label": coin(100)})
    model = eg.train(posts, "label", corpus=posts["text"].to_list() + noise(50, seed=9), **FAST)
    assert model.embeddings.record["graph"]["post"] == 150 - model.held_out.rows


def test_training_rows_that_repeat_a_test_text_are_left_out():
    posts = pl.DataFrame({"text": noise(400), "label": coin(400)})
    model = eg.train(posts, "label", test=posts.head(200), **FAST)
    assert at_chance(model)
    assert "Left out 200 training row(s)" in model.report


def test_popularity_cuts_come_from_training_rows():
    posts = pl.DataFrame({"text": noise(151), "likes": [*range(101), *range(5000, 5050)]})
    assert eg.train(posts.head(101), "likes", test=posts.tail(50), **FAST).target.cuts == (50, 80)
    data = prepare(as_table(posts), Settings(target="likes"))
    assert data.scored_target.cuts == tuple(np.ceil(np.percentile(posts["likes"][data.train], [50, 80])))


def test_other_columns_are_no_features():
    labels = coin(400)
    posts = pl.DataFrame(
        {"text": noise(400), "label": labels, "giveaway": labels, "collects": [len(x) * (x < "i") for x in labels]}
    )
    assert at_chance(eg.train(posts, "label", **FAST))


def test_a_saved_model_holds_no_posts_text(saved):
    stored = b"".join(path.read_bytes() for path in saved.iterdir())
    assert not [text for text in pl.read_csv(SAMPLE)["text"] if len(text) > 8 and text.encode() in stored]
