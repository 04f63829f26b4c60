import json
import logging
import random
import re
import sys

import numpy as np
import polars as pl
import pytest
from samples import QUICK, noise, topical
from scipy import sparse
from scipy.spatial.distance import cdist
from tiny import tiny_backbone

import emojigraph as eg
from emojigraph.analysis.metrics import ranking_scores, top
from emojigraph.encoders.transformer.backbone import load_backbone, token_rows
from emojigraph.execution import boosting
from emojigraph.features.distances import distances

LISTS = [["joy"], ["joy", "love"], ["anger", "fear"], ["fear"], ["love", "anger"], ["anger"]] * 15
TEXTS = [f"{text} {' '.join(names)}" for text, names in zip(noise(90), LISTS, strict=True)]
FORMS = {
    "real": list,
    "commas": ", ".join,
    "pipes": lambda names: "|".join(names).upper(),
    "json": json.dumps,
    "python": repr,
}


@pytest.mark.parametrize("form", FORMS)
def test_lists_in_any_form_are_read_and_ranked(form):
    posts = pl.DataFrame({"text": TEXTS, "categories": list(map(FORMS[form], LISTS))})
    assert [[name.lower() for name in row] for row in eg.read(posts)["categories"]] == LISTS
    model = eg.train(posts.rename({"categories": "mood"}), "mood", recipe=QUICK)
    assert {name.lower() for name in model.predict("fear and anger", top=2).categories} == {"anger", "fear"}
    assert model.held_out["map@6"] > 0.95


@pytest.mark.parametrize("labels", [["Food, drink", "Travel"], ["[doge]", "[泪]"], ["1,000", "2,000"]])
def test_a_label_that_only_looks_like_a_list_stays_one(labels):
    assert eg.train(pl.DataFrame({"text": noise(40), "y": labels * 20}), "y", recipe=QUICK).classes == tuple(labels)


def test_average_precision_and_recall_at_k():
    truth, scores = np.array([[1, 0, 1, 1], [0, 0, 0, 1]], bool), np.array([[4.0, 3, 2, 1]] * 2)
    found = ranking_scores(truth, top(scores, 3), 3)
    assert found["map@3"] == pytest.approx([(1 + 2 / 3) / 3, 0]) and found["recall@3"] == pytest.approx([2 / 3, 0])


def threads(count, seed=0):
    """The reply holds the cue. The text holds another category's, so the words of both together tell nothing."""
    chance, cues = random.Random(seed), {"agree": "ok", "hug": "love", "shrug": "why", "yawn": "zzz"}
    pairs = [chance.sample(sorted(cues), 2) for _ in range(count)]
    return [
        {
            "idx": i,
            "text": f"{text} {cues[other]} {end}",
            "reply": f"{start} {cues[own]} {close}",
            "categories": [own],
            "mp4": "a.mp4",
        }
        for i, ((own, other), text, end, start, close) in enumerate(
            zip(pairs, *(noise(count, seed * 4 + part, 2) for part in range(4)), strict=True)
        )
    ]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_backbone(tmp_path_factory.mktemp("tiny"), "bert")


def test_a_signal_that_only_the_reply_carries_is_learned():
    model = eg.train(threads(300), "categories", recipe=QUICK)
    assert model.held_out["precision@1"] > 0.95
    assert model.predict({"text": "ok", "reply": "love"}).label == "hug"
    assert model.predict({"text": "love", "reply": "ok"}).label == "agree"
    assert len(model.predict("a post with no reply").categories) == 4


@pytest.mark.parametrize("ranker", ["pointwise", "pairwise", "lightgbm", None])
@pytest.mark.parametrize("backbone", ["tiny", "built-in"])
def test_each_ranker_learns_from_the_reply_and_loads_as_it_was(ranker, backbone, bert, tmp_path):
    options = {"backbone": bert if backbone == "tiny" else backbone, "ranker": ranker, "blocks": "style"}
    model = eg.train(threads(1000), "categories", embeddings="base", output=tmp_path / "model", **options)
    assert model.held_out["precision@1"] > 0.8
    probes = [*threads(6, seed=2), {"text": "", "reply": ""}, {"text": "🫩", "reply": "unseenword"}]
    loaded = eg.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.probabilities(probes), model.probabilities(probes))
    assert "lightgbm" not in sys.modules  # beside torch, it would crash on macOS
    assert loaded.predict([]) == [] and loaded.predict(probes[0]).label == probes[0]["categories"][0]


def test_lightgbm_learns_what_the_first_stage_cannot_see_and_can_be_tuned(bert, caplog):
    """A frozen backbone with random weights is a poor first stage, so the gain is the second's."""
    posts = topical(500).select("text", topics=pl.concat_list("topic"))
    with caplog.at_level(logging.INFO, "emojigraph"):
        eg.train(
            posts.with_columns(pl.col("text").str.replace_all(r"[^a-z ]", "").str.replace_all("[aeiou]", "ы")),
            "topics",
            backbone=bert,
            frozen=True,
            ranker="lightgbm",
            tune=3,
            recipe=QUICK,
        )
    before, after = map(float, re.search(r"first stage ([0-9.]+), with LightGBM ([0-9.]+)", caplog.text).groups())
    assert before < 0.7 < 0.9 < after and "Tried 3 settings" in caplog.text


def test_lightgbm_without_openmp_says_what_to_install(monkeypatch, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: @rpath/libomp.dylib')", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(boosting, "_apart", lambda function: function())
    with pytest.raises(eg.InputError, match="brew install libomp"):
        eg.train(threads(60), "categories", backbone="built-in", recipe=QUICK)


def test_a_long_post_leaves_room_for_its_reply(bert):
    tokenizer, model = load_backbone(bert)
    pairs = ["bada " * 200, "bada", "bada " * 200], ["fi", "fi " * 200, "fi " * 200]
    rows = token_rows(tokenizer.backend_tokenizer, model.config, pairs[0], replies=pairs[1])
    assert [row.count(tokenizer.convert_tokens_to_ids("fi")) for row in rows] == [1, 73, 37]
    assert all(len(row) <= 78 and row.count(tokenizer.sep_token_id) == 2 for row in rows)


def test_sparse_and_dense_distances_agree_with_scipy():
    random = np.random.default_rng(0)
    vectors, means = random.normal(size=(9, 20)) * (random.random((9, 20)) < 0.4), random.normal(size=(3, 20))
    expected = np.stack([cdist(vectors, means, name) for name in ("euclidean", "cityblock", "cosine")], 2)
    for form in (vectors, sparse.csr_array(vectors)):
        np.testing.assert_allclose(distances(form, means), expected, atol=1e-5)


def test_the_challenges_files_go_in_and_its_submission_form_comes_out(run, tmp_path):
    names = [f"category {i}" for i in range(8)]
    gold = [record | {"categories": [*record["categories"], names[i % 8]]} for i, record in enumerate(threads(120))]
    new = [{name: record[name] for name in ("idx", "text", "reply")} for record in threads(5, seed=3)]
    folder, files = (
        tmp_path / "model",
        [write_lines(tmp_path / f"{i}.json", part) for i, part in enumerate([gold, new])],
    )
    assert "Ranking by frequency" in run("train", files[0], "--target", "categories", "-o", folder).err
    for file, records in zip(files, [gold, new], strict=True):
        assert run("predict", folder, file, "--top", 6, "-o", tmp_path / "out.jsonl").status == 0
        written = list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
        assert all(len(set(record.pop("categories"))) == 6 for record in written)
        assert written == [{k.replace("categories", "categories_original"): v for k, v in r.items()} for r in records]
    scores = json.loads(run("evaluate", folder, files[0], "--top", 3, "--json").out)
    assert scores["metrics"]["map@3"]["value"] > scores["by_frequency"]["map@3"]["value"] > 0.1
    assert scores["classes"]["hug"]["average_precision"] > 0.9 and "recall@3" in scores["metrics"]
    assert "Ranking by frequency" in (folder / "report.html").read_text("utf-8")


def test_a_ranker_needs_lists():
    with pytest.raises(eg.InputError, match="--task ranking"):
        eg.train(topical(40), "topic", ranker="pairwise")


def test_the_papers_preprocessing(run):
    post = "@Ann  WON 2 prizes 🎉 :D https://t.co/Ab"
    assert eg.tokenize(post).render(lower=True) == "@ann  won 2 prizes 🎉 :D https://t.co/Ab"
    shown = run(
        "tokenize", "--lower", "--placeholders", "--emojis", "translate", stdin=post.replace(" :D", "").encode()
    )
    assert json.loads(shown.out)["text"] == "<user> won <number> prizes party popper <url>"
