from emojigraph.pretraining.graph import build
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of


def edges_of(texts, **changes):
    terms = terms_of(texts, Lexicon())
    settings = {"max_emojis": 10, "max_words": 100, "min_word_posts": 1, "window": 2, "keywords": 0} | changes
    graph = build(terms, **settings)
    names = [*range(len(texts)), *(terms.names[i] for i in (*graph.words, *graph.emojis))]
    return {kind: {(names[s], names[t]) for s, t, _ in zip(*e, strict=True)} for kind, e in graph.edges.items()}


def test_a_post_is_linked_to_each_of_its_emojis():
    assert edges_of(["a 😀😀 [笑哭R]", "b", "🍰"])["post-emoji"] == {(0, "😀"), (0, "[笑哭R]"), (2, "🍰")}


def test_only_the_most_frequent_emojis_are_nodes():
    assert edges_of(["😀🍰", "😀🐶", "😀🐶"], max_emojis=2)["post-emoji"] == {
        (0, "😀"),
        (1, "😀"),
        (2, "😀"),
        (1, "🐶"),
        (2, "🐶"),
    }


def test_skin_tones_and_selectors_share_one_node():
    edges = edges_of(["👍🏿", "👍", "❤", "❤️", "🫱🏻‍🫲🏿", "🤝"])["post-emoji"]
    assert {emoji for _, emoji in edges} == {"👍", "❤️", "🤝"}


def test_a_hashtags_words_link_every_post_that_uses_them():
    edges = edges_of(["so good #CoffeeTime", "need coffee now", "need tea", "好喝 #咖啡[话题]#", "咖啡"])["post-word"]
    assert edges == {(0, "coffee"), (0, "time"), (1, "coffee"), (3, "咖啡"), (4, "咖啡")}


def test_without_hashtags_a_posts_rarest_words_stand_in():
    assert edges_of(["the cat", "the dog"], keywords=1)["post-word"] == {(0, "cat"), (1, "dog")}


def test_an_emoji_is_linked_to_the_words_within_its_window_and_its_post():
    edges = edges_of(["one two three, 😀 four five six", "🍰 seven"])["word-emoji"]
    assert edges == {("two", "😀"), ("three", "😀"), ("four", "😀"), ("five", "😀"), ("seven", "🍰")}
