import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import EXAMPLES, QUICK, SAMPLE, coin, noise

import emojigraph as eg

TEXTS = pl.read_csv(SAMPLE)["text"].to_list()


def test_new_posts_get_the_right_labels(model):
    expected = ["positive", "positive", "negative", "negative", "neutral", "neutral", "positive", "negative"]
    assert [result.label for result in model.predict(EXAMPLES / "new.csv")] == expected


def test_the_label_is_the_most_probable_class(model):
    for result in model.predict(TEXTS + noise(50)):
        assert result.label == max(result.probabilities, key=result.probabilities.get)
        assert sum(result.probabilities.values()) == pytest.approx(1)


def test_a_posts_probabilities_do_not_depend_on_its_batch(model):
    odd = ["", "#XDFans", "xd", "🫩 [没见过R]", "a" * 5000]
    together = model.probabilities(odd + TEXTS * 12)
    alone = np.vstack([model.probabilities([text]) for text in odd + TEXTS[:40]])
    np.testing.assert_allclose(alone, together[: len(alone)], atol=1e-5)


def test_the_same_input_and_seed_give_the_same_model(model):
    np.testing.assert_array_equal(eg.train(SAMPLE, "sentiment").probabilities(TEXTS), model.probabilities(TEXTS))
    assert not np.array_equal(eg.train(SAMPLE, "sentiment", seed=1).probabilities(TEXTS), model.probabilities(TEXTS))


def test_lists_frames_and_paths_are_all_posts(model):
    expected = model.predict(TEXTS)
    for posts in (
        SAMPLE,
        str(SAMPLE),
        pl.read_csv(SAMPLE),
        pd.read_csv(SAMPLE),
        pd.Series(TEXTS),
        np.array(TEXTS),
        eg.read(SAMPLE),
    ):
        assert model.predict(posts) == expected
    assert model.predict(TEXTS[0]).label == expected[0].label
    assert model.predict([]) == []


def test_a_post_in_a_list_is_never_read_as_a_path(model):
    assert len(model.predict([str(SAMPLE)])) == 1


def test_skin_tones_and_selectors_do_not_change_a_prediction(model):
    assert model.predict("well 👍🏿 ❤") == model.predict("well 👍 ❤️")


def test_an_unseen_script_gets_an_unsure_answer_and_its_emojis_still_count(model):
    assert max(model.predict("ሰላም ለዓለም").probabilities.values()) < 0.9
    assert model.predict("ሰላም ለዓለም 😡").label == "negative"


def test_the_title_is_read_with_the_text():
    labels = coin(100)
    model = eg.train(pl.DataFrame({"title": labels, "text": noise(100), "side": labels}), "side", recipe=QUICK)
    assert model.held_out["accuracy"] == 1


def test_a_post_over_the_limit_is_refused(model):
    model.predict("a " * 50_000)
    with pytest.raises(eg.InputError, match="100,000"):
        model.predict(["fine", "a" * 100_001])


@pytest.mark.parametrize("name", ["trained", "sentiment"])
def test_threads_that_share_a_fresh_model_get_what_one_thread_gets(saved, name):
    model = eg.load(saved if name == "trained" else name)
    batches = [TEXTS[start : start + size] for start in range(8) for size in (1, 30, 400)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(model.predict, batches))
    assert found == list(map(model.predict, batches)) and gc.isenabled()


def test_predicting_imports_no_training_library(saved):
    script = (
        "import sys, emojigraph as eg; assert eg.load(sys.argv[1]).predict('so good 😍').label == 'positive';"
        "assert not {'torch', 'sklearn', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, saved], check=True)


def test_a_model_reads_the_text_column_that_it_was_trained_on(run, tmp_path):
    labels = coin(60)
    posts = pl.DataFrame(
        {"text": noise(60), "mine": [f"{a} {b}" for a, b in zip(noise(60), labels, strict=True)], "y": labels}
    )
    model = eg.train(posts, "y", text="mine", recipe=QUICK, output=tmp_path / "model")
    posts.write_csv(tmp_path / "posts.csv")
    assert [result.label for result in model.predict(posts)] == labels
    assert "accuracy     1.000" in run("evaluate", tmp_path / "model", tmp_path / "posts.csv").out
    assert model.predict(pl.DataFrame({"text": ["tails"]}))[0].label == "tails"
    assert run("predict", tmp_path / "model", stdin=b"heads").status == 0
