import json
import logging
import pickle
import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from samples import SAMPLE

import emojigraph as eg
from emojigraph import progress
from emojigraph.encoders import network
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.pieces import WINDOW, pieces_of, windows_of
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.models import pacing
from emojigraph.text.lexicon import Lexicon

TEXTS = eg.read(SAMPLE)["text"].to_list()[:60]
FILLER = "The bus leaves the depot at six and stops at the library. "


def encode(texts):
    return shipped_encoder().encode(Inputs.of(texts, Lexicon()))


@pytest.fixture
def windows_run(monkeypatch):
    """Starts from an empty memory, and lists how many windows each batch had."""
    runtime, counts = shipped_encoder().network._runtime, []
    monkeypatch.setattr(runtime, "_recent", type(runtime._recent)())
    embedded = network.Network._embedded
    monkeypatch.setattr(network.Network, "_embedded", lambda s, t, e: counts.append(len(t)) or embedded(s, t, e))
    return counts


def test_a_post_does_not_depend_on_its_batch(monkeypatch, windows_run):
    monkeypatch.setattr(network, "_REMEMBERED", 0)
    texts = [*TEXTS, "<:catjam:12> on repeat", "", FILLER * 20]
    np.testing.assert_allclose(encode(texts), np.vstack([encode([text]) for text in texts]), atol=1e-4)
    assert max(windows_run) > 1


@pytest.mark.parametrize("emoji", ["👨‍👩‍👧‍👦", "👍🏽", "[笑哭R]", "<:catjam:12>", ":-)", "🇧🇷"])
def test_each_emoji_or_code_is_one_token(emoji):
    vocabulary = shipped_encoder().network.vocabulary
    (plain, marked), emojis = pieces_of(Inputs.of(["see you", f"see you {emoji}"], Lexicon()), vocabulary)
    assert marked == [*plain, len(vocabulary)] and len(emojis) == 1


@pytest.mark.parametrize("seed", range(20))
def test_windows_fit_and_lose_no_emoji(seed):
    chance = random.Random(seed)
    tokens = [chance.randrange(3, 1030) for _ in range(chance.choice([0, 5, 126, 127, 700, 5000]))]
    windows = windows_of(tokens, 1000)
    kept = [token for window in windows for token in window[1:-1]]
    assert max(map(len, windows)) <= WINDOW and {t for t in tokens if t >= 1000} <= set(kept)
    assert kept == tokens or (len(tokens) > 1000 and kept[:500] == tokens[:500] and kept[-200:] == tokens[-200:])


@pytest.mark.parametrize("sentences", [15, 300])
def test_a_long_post_is_read_beyond_its_first_window_and_keeps_its_emojis(sentences):
    text = FILLER * sentences
    posts = [f"{text}I loved it.", f"{text}I hated it.", f"{text}😍 {text}", f"{text}🤬 {text}"]
    positive = eg.load("sentiment").predict_frame(posts)["probability_positive"]
    assert positive[0] > positive[1] and positive[2] > positive[3]


def test_translations_lie_nearer_than_other_topics():
    posts = ["The train is late again", "El tren llega tarde otra vez", "火车又晚点了", "Поезд снова опаздывает"]
    topics = encode([*posts, "I baked a chocolate cake"])[:, network.TOPIC]
    cosines = topics[1:] @ topics[0]
    assert cosines[:3].min() > cosines[3] + 0.3


def test_an_emoji_is_read_by_its_graph_vector():
    model, encoder = eg.load("sentiment"), shipped_encoder()
    taught = replace(model, predictor=replace(model.predictor, encoder=encoder.reading({"<:a1:1>": {"🤬": 1.0}})))
    np.testing.assert_allclose(taught.probabilities(["monday <:a1:1>"]), model.probabilities(["monday 🤬"]), atol=0.02)


def test_an_unknown_code_is_read_by_its_name():
    glad, sad = eg.load("sentiment").predict(["<:frog_happy:1>", "<:frog_crying:2>"])
    assert glad.probabilities["positive"] > sad.probabilities["positive"] + 0.2
    opaque = eg.load("sentiment").predict([f"the patch is out {code}" for code in (":acme:", "<:server1:12>")])
    assert {result.label for result in opaque} == {"neutral"}


def test_several_models_over_one_file_encode_it_once(run, tmp_path, windows_run):
    pl.DataFrame({"text": TEXTS}).write_csv(tmp_path / "posts.csv")
    lines = list(map(json.loads, run("predict", "sentiment,reactions", tmp_path / "posts.csv").out.splitlines()))
    assert 0 < sum(windows_run) <= len(TEXTS)
    assert [line["reactions"]["label"] for line in lines] == [one.label for one in eg.load("reactions").predict(TEXTS)]
    assert run("predict", "sentiment,humour", tmp_path / "posts.csv", "-o", tmp_path / "out.csv").status == 0
    assert pl.read_csv(tmp_path / "out.csv")["sentiment_label"].to_list() == [n["sentiment"]["label"] for n in lines]
    assert sum(windows_run) <= len(TEXTS)


@pytest.mark.parametrize(("name", "hints"), [("sentiment", 1), ("humour", 0)])
def test_a_long_run_shows_progress_and_names_the_fast_model(monkeypatch, caplog, name, hints):
    monkeypatch.setattr(pacing, "_BYTES", 2000)
    monkeypatch.setattr(pacing, "Progress", lambda *given: progress.Progress(*given, every=0))
    with caplog.at_level(logging.INFO, "emojigraph"):
        assert len(eg.load(name).predict(TEXTS * 4)) == 240
    assert " of 240, about " in caplog.text and caplog.text.count("sentiment-fast") == hints


def test_a_model_that_has_predicted_can_be_sent_to_a_worker():
    model = eg.load("sentiment")
    assert model.predict("nice 😍") == pickle.loads(pickle.dumps(model)).predict("nice 😍")
