import numpy as np
import pytest
from samples import topical, word

from emojigraph.encoders.word_vectors import WordVectors
from emojigraph.studies.baselines import read_vectors
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of


@pytest.mark.parametrize("subwords", [False, True])
def test_words_that_share_posts_get_near_vectors_and_the_seed_fixes_them(subwords):
    terms, probes = terms_of(topical(400)["text"], Lexicon()), terms_of([f"🍕 🍔 🐶 {word(3)}s"], Lexicon())
    pizza, burger, dog, unseen = vectors = WordVectors.train(terms, 0, subwords).of(probes)
    assert pizza @ burger > pizza @ dog + 0.2
    assert (unseen @ pizza > unseen @ dog) if subwords else not unseen.any()
    np.testing.assert_array_equal(vectors, WordVectors.train(terms, 0, subwords).of(probes))


def test_posts_with_no_repeated_word_give_vectors_of_zeros():
    terms = terms_of(["one", "two"], Lexicon())
    assert not WordVectors.train(terms, 0).of(terms).any()


def test_a_binary_file_of_vectors_may_hold_the_bytes_of_spaces_and_line_breaks(tmp_path):
    (tmp_path / "vectors.bin").write_bytes("2 1\n😀 \n \n \n🍕  \n \n".encode())
    found = read_vectors(str(tmp_path / "vectors.bin"))
    assert {name: vector.tobytes() for name, vector in found.items()} == {"😀": b"\n \n ", "🍕": b" \n \n"}
