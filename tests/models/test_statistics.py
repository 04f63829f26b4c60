import random
import re

import numpy as np
import polars as pl
import pytest
from samples import FAST, QUICK, SAMPLE, coin, noise, topical, word

import emojigraph as eg


def associations(report):
    """Each row of the report's tables, by class and emoji: the difference, its interval, and whether it is clear."""
    part = report.partition("Emojis associated with each class")[2].partition("<h2>")[0]
    cells = r"<tr><td[^>]*>(.*?)</td>.*?<td>([-+][\d.]+)</td><td[^>]*>(\S+) to (\S+)</td>\s*<td[^>]*>(.*?)</td>"
    return {
        (name, emoji): (*map(float, numbers), mark == "clear")
        for name, table in re.findall(r"<h3>(.*?)</h3>(.*?)(?=<h3>|$)", part, re.S)
        for emoji, *numbers, mark in re.findall(cells, table, re.S)
    }


def emotions(seed):
    chance = random.Random(seed)
    emojis = [chance.choice(["😂", "😭", "🔥", "🙏", ""]) for _ in range(600)]
    lists = [chance.sample(["anger", "fear", "love", "hope"], chance.randint(1, 3)) for _ in emojis]
    return [f"{text} {emoji}" for text, emoji in zip(noise(600, seed), emojis, strict=True)], lists


def test_a_rankings_associations_are_differences_between_shares_of_posts():
    texts, lists = emotions(0)
    lists = [
        [*names, "joy"] if "😂" in text or i % 9 == 0 else names
        for i, (text, names) in enumerate(zip(texts, lists, strict=True))
    ]
    found = associations(eg.train(texts, lists, **FAST).report)
    assert [key for key, row in found.items() if row[3]] == [("joy", "😂")] and len(found) > 4
    for (name, emoji), row in found.items():
        has, is_in = np.array([emoji in text for text in texts]), np.array([name in names for names in lists])
        assert row[0] == pytest.approx(100 * (is_in[has].mean() - is_in[~has].mean()), abs=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_rankings_mark_nothing_clear_and_do_not_beat_chance(seed):
    model = eg.train(*emotions(seed), **FAST)
    assert associations(model.report) and not any(row[3] for row in associations(model.report).values())
    assert model.held_out.beats_chance is False


@pytest.mark.parametrize("authors", [None, 7])
def test_seven_posts_that_agree_leave_a_wide_interval(authors):
    texts = [text + " 🎉" * (i < 7) for i, text in enumerate(noise(399))]
    posts = pl.DataFrame({"text": texts, "y": ["yay" if i < 7 or i % 4 == 0 else "meh" for i in range(399)]})
    posts = posts.with_columns(author=pl.int_range(399) % authors) if authors else posts
    difference, low, high, _ = associations(eg.train(posts, "y", **FAST).report)["yay", "🎉"]
    # Newcombe's interval for 7 of 7 against 98 of 392: Wilson's are 0.646 to 1, and 0.210 to 0.295.
    assert (difference, low, high) == pytest.approx((75, 39.3, 79), abs=0.4)


def test_authors_with_one_label_each_are_given_as_the_reason_for_no_associations():
    texts = [text + " 🎉" * (i % 3 == 0) for i, text in enumerate(noise(200))]
    posts = pl.DataFrame({"text": texts, "author": [i % 20 for i in range(200)], "y": coin(20) * 10})
    assert "Each author’s posts all have the same label" in eg.train(posts, "y", **FAST).report


def test_a_perfect_score_has_wilsons_interval():
    model = eg.train(topical(200), "topic", **FAST)
    accuracy = model.held_out.metrics["accuracy"]
    assert (accuracy.value, accuracy.low) == (1, pytest.approx(40 / (40 + 1.96**2), abs=0.003))
    assert "1.000 to 1.000" not in model.report and "+0.000 to +0.000" not in model.report
    assert model.held_out.beats_chance and "better than guessing" in model.report


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_do_not_beat_chance(seed):
    model = eg.train(topical(1000).with_columns(pl.col("topic").shuffle(seed=seed)), "topic", **FAST)
    assert model.held_out.to_dict()["beats_chance"] is False
    assert "no measurable difference from guessing" in model.report and "better than" not in model.report


def test_chance_is_what_the_same_predictions_score_when_shuffled(model):
    posts = eg.read(SAMPLE).with_columns(pl.col("sentiment").shuffle(seed=0))
    said, true = model.predict_frame(posts)["label"], posts["sentiment"]
    agreement = sum((said == name).mean() * (true == name).mean() for name in model.classes)
    assert model.evaluate(posts).chance["accuracy"].value == pytest.approx(agreement, abs=1e-4)


def rare(count, seed):
    """One post in twenty is rare. Most of those have the cue, and so do some of the others."""
    chance = random.Random(seed)
    labels = ["rare" if i % 20 == 0 else "usual" for i in range(count)]
    cues = [chance.random() < (0.7 if label == "rare" else 0.06) for label in labels]
    return [text + f" {word(7000)}" * cue for text, cue in zip(noise(count, seed), cues, strict=True)], labels


@pytest.mark.parametrize("options", [{"preset": "fast"}, {"backbone": "built-in"}])
def test_a_rare_class_has_its_own_rate_as_its_mean_probability_and_is_still_found(options, tmp_path):
    eg.train(*rare(2000, 0), recipe=QUICK, output=tmp_path, **options)
    texts, labels = rare(2000, 1)
    results = eg.load(tmp_path).predict(texts)
    assert np.mean([result.probabilities["rare"] for result in results]) == pytest.approx(0.05, abs=0.015)
    assert np.mean([r.label == "rare" for r, label in zip(results, labels, strict=True) if label == "rare"]) > 0.4


def test_the_classifiers_probabilities_are_calibrated_too():
    classifier = eg.PostClassifier(**FAST).fit(*rare(2000, 0))
    assert classifier.predict_proba(rare(2000, 1)[0])[:, 0].mean() == pytest.approx(0.05, abs=0.015)
