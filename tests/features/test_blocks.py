import numpy as np
import polars as pl
import pytest
from samples import QUICK, coin, noise

import emojigraph as eg
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.correlation import Correlation
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of

# For each block: how each class is written in training, and then in posts that share only what the block sees.
SIGNALS = {
    "words": ["apple", "pear", "apple", "pear"],
    "pairs": ["dog bites", "bites dog", "dog bites", "bites dog"],
    "triples": ["a b a b", "a b b a a", "a b a", "b b a"],
    "characters": ["walking", "walked", "jumping", "jumped"],
    "emoji_head": ["😍", "😡", "🥰", "🤬"],
    "sentiment": ["wonderful", "horrible", "not bad", "not good"],
    "style": ["WOW WOW!!", "wow wow", "HEY HEY!!", "hey hey"],
    "lexicons": ["😭", "🌹", "[泪]", "[玫瑰R]"],
    "correlation": ["apple", "pear", "apple", "pear"],
    "parts_of_speech": ["quickly 美丽", "under 跑", "slowly 漂亮", "between 吃"],
}


@pytest.mark.parametrize("block", SIGNALS)
def test_each_block_learns_what_it_is_for_and_is_saved(block, tmp_path):
    first, second, *probes = SIGNALS[block]
    texts = [f"{text} {signal}" for text, signal in zip(noise(120, length=1), [first, second] * 60, strict=True)]
    posts = pl.DataFrame({"text": texts, "side": ["first", "second"] * 60})
    model = eg.train(posts, "side", blocks=block, preset="fast", embeddings="base", output=tmp_path / "model")
    assert [result.label for result in model.predict(probes)] == ["first", "second"]
    assert eg.load(tmp_path / "model").predict([*probes, ""]) == model.predict([*probes, ""])


def test_correlation_degrees_of_training_rows_are_out_of_fold():
    targets = np.eye(2, dtype=np.float32)[[side == "heads" for side in coin(400)] * np.ones(400, int)]
    inputs = Inputs(terms_of(noise(400), Lexicon()))
    block, [training] = Correlation.fit(inputs, targets, None)
    [in_sample] = block.transform(inputs, None)
    assert (
        abs(np.corrcoef(training[:, 0], targets[:, 0])[0, 1])
        < 0.15
        < 0.4
        < np.corrcoef(in_sample[:, 0], targets[:, 0])[0, 1]
    )


def test_the_head_is_the_text_vector_the_emoji_sum_and_the_attention_over_all_emojis():
    vectors, texts = (
        eg.pretrain([f"{text} {'😀🍕🐶'[i % 3]}" for i, text in enumerate(noise(60))], recipe=QUICK),
        noise(5),
    )
    inputs = Inputs(terms_of([f"{text} 😀" + "🍕" * i for i, text in enumerate(texts)], Lexicon()))
    _, (left, right) = EmojiHead.fit(inputs, None, vectors)
    text, summed, attention = np.split(left @ right, 3, axis=1)
    sums = np.array([vectors.vector("😀") + i * vectors.vector("🍕") for i in range(5)])
    sums /= np.linalg.norm(sums, axis=1, keepdims=True)
    assert np.corrcoef(summed.ravel(), (sums - sums.mean(0)).ravel())[0, 1] > 0.999
    emojis = vectors.emoji_table.floats
    assert np.corrcoef(attention.ravel(), (text @ emojis.T @ emojis).ravel())[0, 1] == pytest.approx(1)
