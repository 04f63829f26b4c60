"""Which posts get a verdict, and which parts of them a model reads."""

import json
import random

import polars as pl
import pytest
from samples import FAST, SAMPLE, coin, noise

import emojigraph as eg

BLANKS = ["", None, " \n", "\u200b", "<br>", "\u2800\u2800", "\u3164" * 3, float("nan")]


@pytest.mark.parametrize("name", ["sentiment", "reactions", "emoji", "own"])
def test_a_post_with_no_text_gets_no_verdict_in_any_form(name, saved, run):
    name = saved if name == "own" else name
    model, posts = eg.load(name), [*BLANKS, "😍"] * 20
    results, frame = model.predict(posts), model.predict_frame(posts)
    assert [result.label is None for result in results] == [post != "😍" for post in posts]
    assert results[0].probabilities == {} and not results[0].get("categories")
    assert frame["label"].to_list() == [result.label for result in results] and set(frame.row(0)) == {None}
    lines = run("predict", name, stdin="\n😍\nআজ খুব গরম লাগছে আমার এখানে\n".encode() * 40).out.splitlines()
    assert (
        json.loads(lines[0]) == {"row": 1} | results[0] and json.loads(lines[1])["label"] == results[len(BLANKS)].label
    )
    assert "warning" in json.loads(lines[2]) and model.explain("").label is None


def test_rows_with_no_text_are_neither_learned_from_nor_scored(model):
    posts = pl.read_csv(SAMPLE).with_columns(text=pl.when(pl.int_range(480) < 100).then(pl.lit("")).otherwise("text"))
    scores = model.evaluate(posts)
    assert scores.rows == 380 and "with no text" in scores.notes[0]
    assert eg.train(posts, "sentiment", **FAST).held_out.rows < 100


def test_a_reports_shares_leave_out_what_cannot_be_judged():
    page = eg.report(["I love this so much"] * 10 + [""] * 30 + ["আজ খুব গরম লাগছে 😡"] * 20)
    assert "the 10 posts judged are 0% negative, 0% neutral and 100% positive" in page
    assert "30 posts with no text; 20 posts in a language that the model does not know" in page


def test_a_model_reads_only_the_parts_that_it_was_trained_on(model):
    text, kind = "I hate this it is broken", "thank you so much, we love you, have a wonderful day 😍"
    assert model.predict({"text": text, "reply": kind, "title": kind}) == model.predict(text)
    ready = eg.load("sentiment")
    assert ready.predict({"text": text, "reply": kind}) == ready.predict(text)
    assert {part["role"] for part in ready.explain({"text": text, "reply": kind}).contributions} == {"text"}
    assert "judged is 100% negative" in eg.report([{"text": text, "reply": kind}])


def test_a_post_unlike_the_training_posts_gets_a_warning(saved):
    model = eg.load(saved)
    for post in ("asdf qwer", "Сегодня отличный день", "der zug hat heute wieder verspätung"):
        assert "warning" in model.predict(post) and "warning" in model.explain(post)
    usual = ["this printer 🤬", "😍", "lovely weather", "the train was late again this morning", "蛋糕很好吃"]
    assert "warning" not in model.predict_frame(usual + pl.read_csv(SAMPLE)["text"].to_list()).columns


@pytest.fixture(scope="module")
def with_columns():
    columns = {"followers": range(60), "time": [f"2024-03-{i % 28 + 1:02}" for i in range(60)]}
    return eg.train(pl.DataFrame({"text": noise(60), "y": coin(60)} | columns), "y", with_columns=[*columns], **FAST)


@pytest.mark.parametrize(("name", "value"), [("time", "昨天 20:00"), ("time", "01/02/2024"), ("followers", "abc")])
def test_an_unreadable_column_value_is_refused_and_in_a_file_costs_only_its_row(name, value, with_columns, tmp_path):
    sound = {"text": noise(1)[0], "followers": "1.2万", "time": "2024-03-14 20:00"}
    with pytest.raises(eg.InputError, match=f'"{name}" is "{value}"'):
        with_columns.predict(sound | {name: value})
    pl.DataFrame([sound | {name: value}, sound | {name: ""}]).write_csv(tmp_path / "posts.csv")
    unread, blank = with_columns.predict(tmp_path / "posts.csv")
    assert unread.label is None and value in unread.warning and blank.label


def test_a_sentence_that_ends_like_a_file_is_a_post_but_a_mistyped_name_is_not(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "小红书笔记.csv").write_text("text\nhello there\n", "utf-8")
    assert model.predict("终于导出了report.xlsx") == model.predict(["终于导出了report.xlsx"])[0]
    assert len(model.predict("小红书笔记.csv")) == 1
    for name in ("notes.csv", "小红书笔迹.csv", str(tmp_path / "微博.csv")):
        with pytest.raises(eg.InputError, match="no file"):
            model.predict(name)


def test_the_digits_of_a_word_or_a_tag_are_no_elongation(tmp_path):
    texts = [f"{text} {cue}" for text, cue in zip(noise(200), ["1000k", "100k", "#2000s", "#200s"] * 50, strict=True)]
    assert eg.train(texts, list("abcd") * 50, **FAST).held_out["accuracy"] > 0.95


def test_a_draft_is_told_only_of_clear_emojis_that_suit_it():
    chance, posts = random.Random(0), pl.read_csv(SAMPLE)
    texts = [post.render("remove") for post in eg.tokenize(posts["text"])]
    emojis = [chance.choice("🎉😅📎🌧") for _ in texts]
    likes = [chance.randrange(50) + 100 * (emoji in "🎉😅") for emoji in emojis]
    model = eg.train(list(map(" ".join, zip(texts, emojis, strict=True))), likes, preset="fast")
    assert {row["emoji"] for row in model.explain("We won the match, what a great day").emojis_to_add} & set(
        "🎉📎🌧"
    ) == {"🎉"}
    assert model.explain("My uncle died last night and I am so sad").emojis_to_add == []
    assert model.explain("asdf qwer").emojis_to_add == []
    chance.shuffle(likes)
    shuffled = eg.train(list(map(" ".join, zip(texts, emojis, strict=True))), likes, preset="fast")
    assert shuffled.explain("We won the match, what a great day").emojis_to_add == []
