import random

import pytest
from hypothesis import given, settings, strategies as st

import emojigraph as eg
from emojigraph.tables.lexicon_file import as_lexicon
from emojigraph.text import memory
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of
from emojigraph.text.skimming import Skimmer

PARTS = [
    *"#＃@:;()[]<>&/\\_-.,'’!^*= \n\t3DPpxTC1aé好哈ノ〇ℹ©😀👍🏽🇲🇽\u200d\ufe0f\u20e3\ufeff\ue000\0\U00020000",
    *"\x1c\x85\u3000İſ",
    *[
        "[话题]",
        "[笑哭R]",
        "[doge]",
        "[666]",
        "#美食",
        "#旅行#go",
        "［笑哭］",
        "［",
        ":yt:",
        "http://",
        "www.",
        "tada",
        ":tada:",
        "<img alt=",
        "&amp;",
        "打call",
        "xd",
        "orz",
        "(≧▽≦)",
        "  ",
    ],
]
posts = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=25).map("".join)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(posts)
def test_tokens_rebuild_the_post_and_offsets_point_at_them(text):
    tokens = eg.tokenize([text])[0].tokens
    assert "".join(token.text for token in tokens) == text
    assert all(token.text and text[token.start : token.end] == token.text for token in tokens)


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_equals_its_posts_one_by_one(seed):
    chance = random.Random(seed)
    texts = ["".join(chance.choices(PARTS, k=chance.randrange(14))) for _ in range(5000)]
    batch = eg.tokenize(texts)
    assert [post.text for post in batch] == texts
    assert [post.tokens for post in batch[:600]] == [eg.tokenize([text])[0].tokens for text in texts[:600]]
    assert [eg.emojis([text])[0] for text in texts[:600]] == batch.emojis[:600]
    assert eg.emojis(texts) == batch.emojis == [post.emojis for post in batch]


def test_a_post_has_the_same_terms_alone_and_in_a_large_batch():
    def described(terms):
        return [(terms.names[i], terms.kinds[i], mark) for i, mark in zip(terms.ids, terms.marks, strict=True)]

    chance, parts = random.Random(0), [*PARTS, *"aaAA   ", "Hi", "OK", "XD", "#SoGood"]
    texts = ["".join(chance.choices(parts, k=chance.randrange(10))) for _ in range(1500)]
    together = terms_of(texts, Lexicon())
    for row, text in enumerate(texts):
        assert described(together.part(slice(row, row + 1))) == described(terms_of([text], Lexicon())), text


def test_plain_pieces_are_read_as_the_reader_of_odd_ones_reads_them(monkeypatch):
    def read(lexicon):
        posts, terms = eg.tokenize(texts, lexicon=lexicon), terms_of(texts, as_lexicon(lexicon))
        return [post.tokens for post in posts], terms.ids.tolist(), terms.marks.tolist(), terms.names

    chance = random.Random(0)
    parts = [*"aAb   @_1.\n", "Hi", "OK", "I", "XD", "sooo", "ooO", "@me", "https://t.co/x", "hi.com/a", "é", "#Hi"]
    texts = ["".join(chance.choices(parts, k=chance.randrange(12))) for _ in range(1500)]
    skimmed, start = read(["zzz1"]), Skimmer.__init__

    def with_nothing_plain(skimmer, *arguments, **keywords):
        start(skimmer, *arguments, **keywords)
        skimmer._is_listed[:] = True

    monkeypatch.setattr(Skimmer, "__init__", with_nothing_plain)
    assert read(["zzz2"]) == skimmed


def test_results_stay_the_same_when_the_memory_of_pieces_fills_up(monkeypatch):
    texts = [f"l'été {number} 好吃 #tag{number % 7}" for number in range(30)]
    together = eg.tokenize(texts).strings
    monkeypatch.setattr(memory, "_MOST_ITEMS", 10)
    assert [eg.tokenize([text]).strings[0] for text in texts] == together


def test_a_lone_surrogate_becomes_the_replacement_character():
    assert eg.tokenize("a\ud83c b\udfb8").text == "a\ufffd b\ufffd"


def test_a_large_batch_of_empty_posts_has_no_tokens():
    assert eg.tokenize([""] * 300).strings == eg.emojis([""] * 300) == [[]] * 300


@pytest.mark.parametrize(
    "unit", ["😀", "[", ":a", "#", "#话", "#话#题#好，", "(", "(:", "a_", "好", "👩‍", "<img ", "www.a"]
)
def test_a_post_at_the_limit_is_read_whole(unit):
    text = (unit * 100_000)[:100_000]
    assert eg.tokenize(text).text == text
