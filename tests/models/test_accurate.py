import logging
import platform
import re
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch
import transformers
from samples import QUICK, coin, noise, topical
from tiny import FAMILIES, tiny_backbone

import emojigraph as eg
from emojigraph import encoders
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.transformer import backbone
from emojigraph.encoders.tuned import TunedEncoder
from emojigraph.pretraining import checkpoint
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of
from emojigraph.training.accurate import tuning
from emojigraph.training.pipeline import default_backbone

POSTS = topical(120)
PROBES = [*topical(8, seed=3)["text"], "", "🫩 [没见过R]", "bada " * 200]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_backbone(tmp_path_factory.mktemp("tiny"), "bert")


def accurate(posts, target, folder, **options):
    """The feature model sees only style, so what the model knows must come from the transformer."""
    return eg.train(posts, target, **{"backbone": folder, "blocks": "style", "recipe": QUICK} | options)


@pytest.mark.parametrize("frozen", [True, False], ids=["frozen", "tuned"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_learns_saves_loads_and_predicts_whatever_the_batch(family, frozen, tmp_path):
    model = accurate(POSTS, "topic", tiny_backbone(tmp_path, family), frozen=frozen, output=tmp_path / "model")
    assert model.held_out["accuracy"] > 0.85
    if not frozen:
        shutil.rmtree(tmp_path / family)
    loaded = eg.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.probabilities(PROBES), model.probabilities(PROBES))
    alone = np.vstack([loaded.probabilities([text]) for text in PROBES])
    np.testing.assert_allclose(alone, loaded.probabilities(PROBES), atol=0.02)
    assert loaded.evaluate(topical(40, seed=7))["accuracy"] > 0.85 and loaded.predict([]) == []


def test_emoji_tokens_let_the_transformer_tell_emojis_apart(bert, caplog):
    sides = coin(200)
    texts = [f"{text} {'😍' if side == 'heads' else '😡'}" for text, side in zip(noise(200), sides, strict=True)]
    losses = []
    for emoji_tokens in (True, False):
        with caplog.at_level(logging.INFO, "emojigraph"):
            accurate(pl.DataFrame({"text": texts, "side": sides}), "side", bert, emoji_tokens=emoji_tokens)
        losses.append(float(re.search(r"Dev loss: .*neural ([0-9.]+)", caplog.text)[1]))
        caplog.clear()
    assert losses[0] < 0.5 < 0.6 < losses[1]


def test_the_emoji_task_hides_emojis_from_the_transformer(bert):
    model = accurate(POSTS["text"], None, bert, task="emoji")
    assert model.predict("bada 🚗  fape") == model.predict("bada fape")


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_a_users_own_model_gets_emoji_tokens_and_saves(family, tmp_path):
    folder = tiny_backbone(tmp_path, family)
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
    )
    before, plain = model.get_input_embeddings().weight.clone(), tokenizer("bada fape")["input_ids"]
    assert "[笑哭R]" in eg.add_emoji_tokens(tokenizer, model) and eg.add_emoji_tokens(tokenizer, model) == []
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "mine")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "mine")
    table = transformers.AutoModel.from_pretrained(tmp_path / "mine").get_input_embeddings().weight
    emojis = ["😭", "😢", "🍕", "👩‍👩‍👧‍👦", "👍🏽", "❤", "❤️", "[笑哭R]", "[doge]"]
    assert tokenizer.tokenize("".join(emojis)) == emojis and tokenizer("bada fape")["input_ids"] == plain
    assert torch.equal(table[: len(before)], before)
    crying, sad, pizza = table[tokenizer.convert_tokens_to_ids(emojis[:3])]
    assert torch.dist(crying, sad) < torch.dist(crying, pizza)


def test_a_long_post_is_counted_as_truncated_and_keeps_its_emojis(bert, caplog):
    tokenizer, model = backbone.load_backbone(bert)
    first_emoji = len(tokenizer)
    eg.add_emoji_tokens(tokenizer, model)
    texts = pl.Series(["bada\n" * 300 + "😭 fape 🎉", "bada"])
    rows = TunedEncoder(tokenizer.backend_tokenizer, model, first_emoji).rows(
        Inputs(terms_of(texts, Lexicon()), texts=texts)
    )
    assert len(rows[0]) == 78 and tokenizer.convert_ids_to_tokens(rows[0][-3:]) == ["😭", "🎉", "[SEP]"]
    assert "Truncated 1 of these 2 texts" in caplog.text


def test_a_frozen_backbone_encodes_each_text_once(tmp_path, monkeypatch):
    encode, encoded = backbone.encode_rows, []
    monkeypatch.setattr(backbone, "encode_rows", lambda model, rows: encoded.append(len(rows)) or encode(model, rows))
    folders = [tiny_backbone(tmp_path, family) for family in ("bert", "gpt2")]
    first = backbone.Backbone(folders[0], torch.device("cpu")).encode(["bada", "fape", "bada"])
    again = backbone.Backbone(folders[0], torch.device("cpu")).encode(["fape", "gali"])
    backbone.Backbone(folders[1], torch.device("cpu")).encode(["fape"])
    assert encoded == [2, 1, 1] and np.array_equal(first[1], again[0])


def test_interrupted_fine_tuning_resumes_and_ends_as_an_unbroken_run(bert, tmp_path, monkeypatch):
    whole = accurate(POSTS, "topic", bert)
    monkeypatch.setattr(checkpoint.Checkpoint, "is_due", True)
    step, taken = tuning.Tuner._step, []

    def counted(tuner, rows, targets, number, pace):
        taken.append(number)
        if len(taken) == 13:
            raise KeyboardInterrupt
        step(tuner, rows, targets, number, pace)

    monkeypatch.setattr(tuning.Tuner, "_step", counted)
    with pytest.raises(KeyboardInterrupt):
        accurate(POSTS, "topic", bert, output=tmp_path / "model")
    resumed = accurate(POSTS, "topic", bert, output=tmp_path / "model")
    assert taken[11:15] == [11, 12, 12, 13]
    np.testing.assert_array_equal(resumed.probabilities(PROBES), whole.probabilities(PROBES))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["this is the best day of my life 😍"], "FacebookAI/roberta-base"),
        (["今天的蛋糕真的很好吃 yyds[赞R]"], "google-bert/bert-base-chinese"),
        (["hoy es el mejor día de mi vida"], "FacebookAI/xlm-roberta-base"),
        (["this is the best day", "今天的蛋糕真的很好吃"], "FacebookAI/xlm-roberta-base"),
    ],
)
def test_the_default_backbone_follows_the_language(texts, name):
    assert default_backbone(terms_of(texts, Lexicon()))[0] == name


def test_the_command_trains_with_every_block_and_predicts(run, bert, tmp_path):
    POSTS.write_csv(tmp_path / "posts.csv")
    options = ["--target", "topic", "-o", tmp_path / "model", "--backbone", bert]
    assert "--preset accurate" in run("train", tmp_path / "posts.csv", *options, "--preset", "fast").err
    assert "Vote: " in run("train", tmp_path / "posts.csv", *options, "--preset", "accurate").err
    assert '"label":"topic 0"' in run("predict", tmp_path / "model", stdin=POSTS["text"][0].encode()).out
    assert "with no backbone" in (tmp_path / "model/report.html").read_text("utf-8")


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="int8 needs an x86 processor")
def test_int8_predicts_nearly_the_same_whatever_the_batch(bert, tmp_path):
    exact = accurate(POSTS, "topic", bert, output=tmp_path / "model").probabilities(PROBES)
    quick = eg.load(tmp_path / "model", device="cpu-int8")
    together, alone = quick.probabilities(PROBES), np.vstack([quick.probabilities([text]) for text in PROBES])
    assert 0 < np.abs(together - exact).max() < 0.05 and np.abs(together - alone).max() < 0.02


@pytest.mark.parametrize(
    ("removed", "told"), [("tokenizer*", "no tokenizer"), ("*.safetensors", "lacks a model's files")]
)
def test_a_backbone_folder_with_files_missing_is_refused(removed, told, tmp_path):
    folder = tiny_backbone(tmp_path, "bert")
    for file in (tmp_path / "bert").glob(removed):
        file.unlink()
    with pytest.raises(eg.InputError, match=told):
        accurate(POSTS, "topic", folder)
    with pytest.raises(eg.InputError, match="no backbone folder"):
        accurate(POSTS, "topic", f"{folder}2")


def test_a_new_encoder_is_one_file(tmp_path, monkeypatch):
    source = Path(encoders.__file__).with_name("built_in.py").read_text("utf-8")
    (tmp_path / "another.py").write_text(source.replace('"built_in"', '"another"'), "utf-8")
    monkeypatch.setattr(encoders, "__path__", [*encoders.__path__, str(tmp_path)])
    model = eg.train(POSTS, "topic", backbone="another", recipe=QUICK, output=tmp_path / "model")
    assert eg.load(tmp_path / "model").predict(POSTS["text"][0]) == model.predict(POSTS["text"][0])
