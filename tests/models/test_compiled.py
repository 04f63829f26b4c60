"""The inner loops give one result, whether they are compiled, fused or run as plain Python."""

import subprocess
import sys

import numpy as np
import pytest
from samples import SAMPLE

import emojigraph as eg
from emojigraph.encoders.inputs import Inputs
from emojigraph.models.predictor import linear_scores

POSTS = [
    "I don't LOVE this, sooo bad!! 😭😭 #NotAgain",
    "今天不开心[泪] @你 http://a.bc",
    "",
    "x" * 60,
    "ありがとう 😊",
]


def test_a_few_posts_need_no_compiler_and_get_the_same_bits(saved):
    script = f"""import sys, emojigraph as eg
model = eg.load({str(saved)!r}).predictor.members["features"], eg.load({str(saved)!r}).embeddings
from emojigraph.encoders.inputs import Inputs
def results():
    scores = model[0].scores(Inputs.of({POSTS!a}, model[1].lexicon), model[1]).tolist()
    return scores, eg.load("sentiment-fast").predict({POSTS!a})
first = results()
assert "numba" not in sys.modules
eg.load("sentiment-fast").predict({POSTS!a} * 1000)
assert "numba" in sys.modules and results() == first"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("name", ["trained", "sentiment-fast"])
def test_fused_scores_are_those_of_the_blocks_that_were_fitted(model, name):
    own = model if name == "trained" else eg.load(name)
    linear = own.predictor.members["features"] if name == "trained" else own.predictor
    inputs = Inputs.of([*POSTS, *eg.read(SAMPLE)["text"], " ".join(POSTS) * 30], own.embeddings.lexicon)
    features = [block.transform(inputs, own.embeddings) for block in linear.blocks.values()]
    expected = linear_scores(features, map(linear.weights.get, linear.blocks), linear.bias)
    np.testing.assert_allclose(linear.scores(inputs, own.embeddings), expected, atol=1e-4)
