"""Saved models depend on these values."""

from emojigraph.encoders.ngram_table import bags_of
from emojigraph.features.ngrams import Characters, Pairs, Words
from emojigraph.text.grams import word_parts
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of


def test_feature_hashes_never_change():
    terms = terms_of(["Hi 蛋糕🍰"], Lexicon())
    assert Words.grams(terms).keys[terms.ids].tolist() == [3633523372, 880493538, 337732604]
    assert Pairs.grams(terms).keys.tolist() == [669771047, 2418410087, 0]
    assert Characters.grams(terms).keys[:4].tolist() == [1266197915, 2065492693, 515964906, 3354980410]
    assert bags_of(terms.without_emojis, word_parts(terms)).keys.tolist() == [
        669771047,
        3633523372,
        0,
        880493538,
        594963226,
        4136858051,
    ]
