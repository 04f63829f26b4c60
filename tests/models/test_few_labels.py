"""From a few examples to a model: `other`, `review` and `--from`."""

import json
from itertools import product

import numpy as np
import polars as pl
import pytest
from samples import FAST, QUICK, SAMPLE, noise, topical

import emojigraph as eg

EXAMPLES = {
    "price": "far too expensive|the price went up again|who can afford this|it costs a fortune now|overpriced for what "
    "it is|not worth the money|they charge too much",
    "delivery": "my parcel is late|the courier never came|still waiting for my package|shipping took three weeks|the "
    "delivery got lost|tracking shows no parcel|the package arrived late",
}
LABELLED = pl.DataFrame(
    [(text, name) for name, texts in EXAMPLES.items() for text in texts.split("|")], ["text", "topic"], orient="row"
)
ELSE = "my cat|the sunset|this song|our garden|the match|my sister|that film|the mountains|his speech|the snow"
ORDINARY = [
    f"{thing} {said}" for thing, said in product(ELSE.split("|"), ["is lovely", "today", "again", "was odd", "wow"])
]
FITTING = [f"{start}{text}" for start in ("ugh, ", "hello, ", "well ", "so ") for text in LABELLED["text"]]


def test_posts_that_fit_no_category_are_other():
    model = eg.train(LABELLED, "topic", corpus=ORDINARY + FITTING[:14], recipe=QUICK)
    said = model.predict_frame(["I went for a walk by the river", "why is it so costly", "where is my shipment"])
    assert said["label"].to_list() == ["other", "price", "delivery"]
    assert model.held_out.classes["other"]["rows"] == 0 and "fit no category" in model.report
    assert len(model.labelled) == len(LABELLED) and len(model.review(ORDINARY, 50)) == 50


def test_the_examples_own_style_does_not_make_fitting_posts_other():
    polite = LABELLED.with_columns(pl.col("text") + " please")
    model = eg.train(polite, "topic", corpus=ORDINARY + FITTING, recipe=QUICK)
    fitting, ordinary = ((model.predict_frame(posts)["label"] == "other").mean() for posts in (FITTING, ORDINARY))
    assert fitting < 0.15 and ordinary > 0.85


@pytest.mark.parametrize(
    ("names", "corpus"),
    [
        (["price", "delivery"], FITTING),
        (["negative", "positive"], ORDINARY * 2),
        (["price", "not price"], ORDINARY * 2),
        (["0", "1"], ORDINARY * 2),
    ],
)
def test_classes_that_cover_every_post_get_no_other(names, corpus):
    renamed = LABELLED.with_columns(pl.col("topic").replace(list(EXAMPLES), names))
    assert set(eg.train(renamed, "topic", corpus=corpus, recipe=QUICK).classes) == set(names)


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_a_sheet_is_filled_in_and_read_back_with_the_earlier_rows(run, tmp_path, ending):
    posts, (first, pool, sheet, model) = topical(400), (tmp_path / n for n in ("a.csv", "b.csv", f"s.{ending}", "m"))
    posts.head(40).write_csv(first)
    posts.select(body="text").write_csv(pool)
    eg.train(first, "topic", output=model, **FAST)
    assert run("review", model, pool, "-o", sheet, "--count", 30).status == 0
    rows = pl.read_excel(sheet) if ending == "xlsx" else pl.read_csv(sheet)
    assert rows.columns == ["body", "topic", "model_suggests", "picked_by", "row"] and rows["topic"].count() == 0
    assert rows["body"].n_unique() == 30 and not set(rows["body"]) & set(posts["text"][:40])
    assert "is not filled in" in run("train", sheet, "--target", "topic", "-o", tmp_path / "no").err

    truth = dict(posts.iter_rows())
    rows = rows.with_columns(topic=pl.Series([*map(truth.get, rows["body"][:25]), *[None] * 5]))
    rows.write_excel(sheet) if ending == "xlsx" else rows.write_csv(sheet)
    again = eg.train([first, sheet], "topic", **FAST)
    assert len(again.labelled) == 65 and again.held_out.rows == 8
    assert eg.train(sheet, "topic", **FAST).held_out is None
    assert "no fair test" in run("evaluate", model, sheet).err


def test_review_picks_posts_that_the_model_is_unsure_of():
    posts = topical(400)
    model = eg.train(posts.filter(pl.col("topic") != "topic 3").head(60), "topic", **FAST)
    picked = posts.join(model.review(posts["text"].to_list(), 10), "text")
    assert (picked["topic"] == "topic 3").sum() >= 8


def test_review_refuses_what_no_one_labels():
    with pytest.raises(eg.InputError, match="labels that people give"):
        eg.load("emoji").review(["hello"])


@pytest.fixture(scope="module", params=["sentiment", "sentiment-fast"])
def corrected(request):
    """Some of the model's answers are called mistakes, and nothing else is labelled."""
    start, texts = eg.load(request.param), eg.read(SAMPLE)["text"].unique(maintain_order=True)
    said = start.predict_frame(texts)["label"]
    others = said[:25].replace(["negative", "neutral", "positive"], ["neutral", "positive", "neutral"])
    mistakes = pl.DataFrame({"text": texts[:25], "label": others})
    return eg.train(mistakes, "label", start=request.param), mistakes, texts[25:], said[25:]


def test_correcting_mends_the_mistakes_and_keeps_the_rest(corrected):
    model, mistakes, texts, before = corrected
    assert (model.predict_frame(mistakes)["label"] == mistakes["label"]).mean() >= 0.9
    assert (model.predict_frame(texts)["label"] == before).mean() > 0.85


def test_corrections_get_no_score_and_the_model_opens_again(corrected, tmp_path):
    model, mistakes, *_ = corrected
    assert model.held_out is None and "There is no score" in model.report and model.card is None
    model.save(tmp_path)
    np.testing.assert_allclose(eg.load(tmp_path).probabilities(mistakes), model.probabilities(mistakes), atol=1e-5)


def test_a_start_learns_a_new_class_and_is_compared_on_the_test_file(run, tmp_path):
    posts = topical(600)
    eg.train(posts.head(200).filter(pl.col("topic") != "topic 3"), "topic", output=tmp_path / "old", **FAST)
    posts[200:400].write_csv(tmp_path / "more.csv")
    posts[400:].write_csv(tmp_path / "test.csv")
    options = ["--from", tmp_path / "old", "--test", tmp_path / "test.csv", "-o", tmp_path / "new"]
    assert "a measurable change (+" in run("train", tmp_path / "more.csv", "--target", "topic", *options).err
    assert eg.load(tmp_path / "new").held_out["accuracy"] > 0.9


def test_another_idea_of_the_classes_stays_with_the_language_that_taught_it(tmp_path):
    start, english = eg.load("sentiment-fast"), eg.read(SAMPLE)["text"].unique(maintain_order=True)
    english = english.filter(english.str.contains(r"^[ -~]{30}"))
    greek = [text.translate(str.maketrans("abdefgiklmnopru", "αβδεφγικλμνοπρυ")) + " 😍" for text in noise(130)]
    assert set(start.predict_frame(greek)["label"]) == {"positive"}
    eg.train(greek[:100], ["neutral", "neutral", "neutral", "positive"] * 25, start=start, output=tmp_path)
    corrected = eg.load(tmp_path)
    assert (corrected.predict_frame(greek[100:])["label"] == "neutral").mean() > 0.6
    np.testing.assert_allclose(corrected.probabilities(english), start.probabilities(english), atol=1e-4)


def test_labels_that_are_not_the_models_are_refused():
    with pytest.raises(eg.InputError, match="are not the model's"):
        eg.train(LABELLED, "topic", start="sentiment-fast")
    with pytest.raises(eg.InputError, match='Did you mean "neutral"'):
        eg.train(["fine", "so so"], ["positive", "nuetral"], start="sentiment-fast")


def test_rows_that_a_model_labelled_or_got_wrong_are_never_scored(run, tmp_path):
    eg.read(SAMPLE).select("text").write_csv(tmp_path / "posts.csv")
    run("predict", "sentiment-fast", tmp_path / "posts.csv", "-o", tmp_path / "said.csv")
    run("evaluate", "sentiment-fast", SAMPLE, "--target", "sentiment", "--errors", tmp_path / "wrong.csv")
    for file, target in (("said.csv", "label"), ("wrong.csv", "true")):
        eg.train(tmp_path / file, target, output=tmp_path / target, **FAST)
        assert json.loads((tmp_path / target / "manifest.json").read_bytes())["held_out"] is None
    eg.read(SAMPLE).select("text", label="sentiment").write_csv(tmp_path / "own.csv")
    run("predict", "sentiment-fast", tmp_path / "own.csv", "-o", tmp_path / "both.csv")
    assert eg.train(tmp_path / "both.csv", "label", **FAST).held_out.rows > 50
