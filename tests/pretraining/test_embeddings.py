import numpy as np
import pytest
from samples import QUICK, noise

import emojigraph as eg


def test_gensim_loads_the_export(vectors, tmp_path):
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    vectors.export(tmp_path / "vectors.txt")
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "vectors.txt")
    assert len(loaded) == len(vectors.emojis) + len(vectors.words)
    for token in ("😭", "[笑哭R]", "the"):
        assert loaded[token] == pytest.approx(vectors.vector(token), abs=0.01)


def test_saved_vectors_are_the_same_vectors(vectors, tmp_path):
    vectors.save(tmp_path / "vectors")
    loaded = eg.load(tmp_path / "vectors")
    assert loaded.similar("😭") == vectors.similar("😭")
    np.testing.assert_array_equal(loaded.embed(["so tired 😭", ""]), vectors.embed(["so tired 😭", ""]))


def test_an_unseen_emoji_falls_back_on_its_base_form_and_then_on_its_name():
    posts = [
        f"{text} {tail}" for text, tail in zip(noise(90), ["jog 🏃", "pizza slice 😋", "rain 😞"] * 30, strict=True)
    ]
    vectors = eg.pretrain(posts, recipe=QUICK)
    np.testing.assert_array_equal(vectors.vector("🏃🏽‍♀️"), vectors.vector("🏃"))
    assert vectors.similar("🍕")[0].token == "😋"


def test_a_token_that_means_nothing_gets_a_message(vectors):
    with pytest.raises(eg.InputError, match="know nothing of"):
        vectors.similar("qzxqzxv")
