import random

from samples import word

import emojigraph as eg


def lexicon_of(phrases, folder):
    (folder / "lexicon.txt").write_text("\n".join(phrases), "utf-8")
    return folder / "lexicon.txt"


def test_a_phrase_is_one_word_in_any_case_but_not_across_posts_or_within_words(tmp_path):
    lexicon = lexicon_of(["no cap", "no cap fr", "rock-n-roll", "cap day"], tmp_path)
    posts = eg.tokenize(["No Cap fr, no cap day", "rock-n-roll no", "cap no caps no  cap"], lexicon=lexicon)
    assert [post.words for post in posts] == [
        ["No Cap fr", "no cap", "day"],
        ["rock-n-roll", "no"],
        ["cap", "no", "caps", "no", "cap"],
    ]


def test_thousands_of_phrases_are_found_in_small_batches_and_in_large_ones(tmp_path):
    chance = random.Random(0)
    phrases = [f"{word(i)} {word(3000 + i % 7)}" for i in range(3000)]
    posts = [[chance.choice([chance.choice(phrases), word(5000 + i)]) for _ in range(5)] for i in range(300)]
    lexicon, texts = lexicon_of(phrases, tmp_path), list(map(" ".join, posts))
    for count in (3, 300):
        found = eg.tokenize(texts[:count], lexicon=lexicon)
        assert found.strings == posts[:count] and [post.text for post in found] == texts[:count]


def test_a_phrase_is_found_with_either_apostrophe():
    assert eg.tokenize("c’est la vie, c'est la vie", lexicon=["c'est la vie"]).words == ["c’est la vie", "c'est la vie"]
