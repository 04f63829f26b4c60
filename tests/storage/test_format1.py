"""Folders of format 1, trained on the model-written sample. Every later release must open them: never remake them."""

import json
from pathlib import Path

import numpy as np
import pytest

import emojigraph as eg

FOLDER = Path(__file__).parent / "format1"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.mark.parametrize("name", ["popularity", "ranking"])
def test_a_model_predicts_as_when_it_was_saved_and_survives_saving_again(name, tmp_path):
    eg.load(FOLDER / name).save(tmp_path / name)
    for model in (eg.load(FOLDER / name), eg.load(tmp_path / name)):
        assert (list(model.classes), str(model.held_out)) == (EXPECTED[name]["classes"], EXPECTED[name]["held_out"])
        np.testing.assert_allclose(model.probabilities(EXPECTED["posts"]), EXPECTED[name]["probabilities"], atol=1e-5)
        assert model.report == (FOLDER / name / "report.html").read_text("utf-8")


def test_vectors_are_as_when_they_were_saved():
    vectors = eg.load(FOLDER / "vectors")
    np.testing.assert_allclose(vectors.embed(EXPECTED["posts"]), EXPECTED["vectors"]["embed"], atol=1e-5)
    assert [near.token for near in vectors.similar("😍", 3)] == EXPECTED["vectors"]["similar"]
    assert vectors.lexicon.get("[mycat]")
