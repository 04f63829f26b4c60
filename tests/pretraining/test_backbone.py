import pytest
from samples import topical
from tiny import tiny_backbone

import emojigraph as eg


def test_the_paper_recipe_starts_from_a_transformer_and_its_vectors_serve_a_fast_model(tmp_path):
    posts = topical(80)
    vectors = eg.pretrain(posts, recipe="paper", backbone=tiny_backbone(tmp_path, "bert"), steps=3)
    assert vectors.width == 768
    assert eg.train(posts, "topic", embeddings=vectors, preset="fast").held_out["accuracy"] > 0.9


def test_a_folder_that_holds_no_model_gets_a_message(tmp_path):
    with pytest.raises(eg.InputError, match="save_pretrained"):
        eg.pretrain(topical(20), recipe="paper", backbone=str(tmp_path), steps=1)
