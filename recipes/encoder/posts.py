"""The posts that the encoder learns from and is chosen on, with their labels."""

import re

import numpy as np
import polars as pl
import written_posts as written
from base_vectors import RECIPE, corpora
from data_sets import apart_from
from opencc import OpenCC

from emojigraph.pretraining.run import graph_for
from emojigraph.text.normalising import terms_of

POLARITY = {
    "positive": "admiration amusement approval caring excitement gratitude joy love optimism pride relief",
    "negative": "anger annoyance disappointment disapproval disgust embarrassment fear grief nervousness remorse "
    "sadness",
    "neutral": "neutral curiosity",
}
CHINESE_POLARITY = {"happy": "positive", "neutral": "neutral", "surprise": None}
CHINESE_POLARITY |= dict.fromkeys(("angry", "sad", "fear"), "negative")
MOST_OF_A_SOURCE = 7000  # in sentiment_more
WORD_LINKS = 300_000  # posts


def part(source, rows, repeats=1, variants=0, **labels):
    """The teacher sees each row `repeats` times an epoch, and labels `variants` altered copies for the student."""
    is_dev = pl.col("split") == "dev" if "split" in rows.columns else pl.lit(False)
    return rows.select("text", source=pl.lit(source), dev=is_dev, repeats=repeats, variants=variants, **labels)


def with_dev(rows, size):
    return rows.with_columns(split=pl.when(pl.int_range(pl.len()).shuffle(0) < size).then(pl.lit("dev")))


def has(*emotions):
    return pl.col("categories").list.eval(pl.element().is_in(emotions)).list.any()


def by_polarity(comments):
    """Comments whose emotions agree. GoEmotions calls much mild opinion neutral, so few of those are kept."""
    labels = {emotion: label for label, emotions in POLARITY.items() for emotion in emotions.split()}
    found = pl.col("categories").list.eval(pl.element().replace_strict(labels, default="other")).list.unique()
    label = pl.when(found.list.len() == 1).then(found.list.first()).replace("other", None)
    return comments.with_columns(label=pl.when((label != "neutral") | (pl.int_range(pl.len()) % 4 == 0)).then(label))


def everyday(data):
    """The humour set's plain posts are long tweets, from which any short remark would look like a joke."""
    serious = data.rows("reactions_reddit").filter(~has("amusement", "joy", "neutral"))
    parts = [
        (serious, 1500),
        (serious.filter(has("sadness", "grief", "fear", "remorse")), 1000),
        (data.rows("sentiment_tweets"), 700),
        (data.rows("sentiment_en").filter(label="negative", has_emoji=False), 700),
        (data.rows("sentiment_hard"), 600),
    ]
    return pl.concat([rows.sample(size, seed=0).select("text", label=pl.lit("plain")) for rows, size in parts])


def labelled(data):
    reddit = by_polarity(data.rows("reactions_reddit"))
    reddit = pl.concat(
        [
            written.with_emojis(reddit.filter(split="train"), written.EMOJIS["emotions"]),
            reddit.filter(split="dev"),
        ],
        how="diagonal",
    )
    covid = data.rows("emotion_zh").with_columns(sentiment=pl.col("label").replace_strict(CHINESE_POLARITY))
    # sentiment_multi's English rows repeat sentiment_tweets, and its Spanish and Italian ones may not be learned from.
    multi = data.rows("sentiment_multi").filter(~pl.col("language").is_in(["en", "es", "it"]))
    more = data.rows("sentiment_more").sample(fraction=1, shuffle=True, seed=0)
    chinese = {"sentiment": "sentiment", "emotion": "label"}
    return [
        part("tweets", data.rows("sentiment_tweets"), 1, 2, sentiment="label"),
        part("emoji tweets", with_dev(data.rows("sentiment_en").filter("has_emoji"), 1500), 1, 2, sentiment="label"),
        part("hard", with_dev(data.rows("sentiment_hard"), 1000), 2, 16, sentiment="label"),
        part("reddit", reddit, 1, 2, sentiment="label", reactions="categories"),
        part("weibo", data.rows("sentiment_zh").sample(5000, seed=0), sentiment="label"),
        part("weibo usual", data.rows("emotion_zh_usual"), 1, 2, **chinese),
        part("weibo covid", covid, **chinese),
        part("emojis alone", written.emojis_alone(), 1, 2, sentiment="label"),
        *(part(f"multi {key[0]}", rows, 2, 6, sentiment="label") for key, rows in groups(multi, "language")),
        *(
            part(" ".join(key), with_repeats(rows), pl.col("repeats"), sentiment="label")
            for key, rows in groups(more, "source", "language")
        ),
        part("humour", with_dev(data.rows("humour_en"), 800), 2, 14, humour="label"),
        part("everyday", everyday(data), humour="label"),
        part("irony", data.rows("irony_zh"), 2, 4, irony="label"),
    ]


def groups(rows, *columns):
    return sorted(rows.partition_by(*columns, as_dict=True).items())


def with_repeats(rows):
    return rows.with_columns(repeats=(pl.int_range(pl.len()) < MOST_OF_A_SOURCE).cast(pl.Int32))


def left_out(data):
    """Sources that nothing learns from. Their train and dev rows tell how the encoder does on what it never saw."""
    joyful, upset = has("joy", "love"), has("anger", "disgust", "fear", "sadness")
    polar = data.rows("reactions_tweets").filter(joyful != upset)
    polar = polar.with_columns(label=pl.when(joyful).then(pl.lit("positive")).otherwise(pl.lit("negative")))
    multi, categories = data.rows("sentiment_multi"), data.rows("categories")
    parts = [
        part("thai", data.rows("sentiment_th"), sentiment="label"),
        part("spanish", multi.filter(language="es"), sentiment="label"),
        part("italian", multi.filter(language="it"), sentiment="label"),
        part("polar tweets", polar.head(2500), sentiment="label"),
        part("complaints", categories.filter(label="complaint"), humour=pl.lit("plain")),
        part("topics", categories.filter(task="topics")),
    ]
    return [rows.with_columns(dev=True) for rows in parts]


def unlabelled(data):
    notes = data.rows("popularity_xhs").select(pl.col("text").str.split("\n").explode()).drop_nulls()
    more = {
        "notes": notes.filter(pl.col("text").str.len_chars() > 3),
        "plain tweets": data.rows("sentiment_en").filter(~pl.col("has_emoji")),
        "weibo posts": data.rows("sentiment_zh"),
    }
    sources = corpora(data) | more
    return [part(name, with_dev(rows.unique("text", maintain_order=True), 1000), 0) for name, rows in sources.items()]


def with_word_links(posts, base):
    """Some unlabelled posts lose one of the words that the graph links them to, which the student must then name."""
    rows = ((posts["repeats"] == 0) & ~posts["dev"]).arg_true().sample(WORD_LINKS, seed=0)
    texts = posts["text"].gather(rows)
    terms = terms_of(texts, base.lexicon)
    graph = graph_for(terms, RECIPE)
    edges = graph.edges["post-word"]
    words = pl.Series(terms.names).gather(graph.words[edges.targets - len(terms)])
    places = words.replace_strict(base.words, range(len(base.words)), default=None)
    links = pl.DataFrame({"post": edges.sources, "word": words, "place": places}).drop_nulls()
    links = links.sample(fraction=1, shuffle=True, seed=0).unique("post", keep="first", maintain_order=True)
    cut = [_without(word, text) for word, text in zip(links["word"], texts.gather(links["post"]), strict=True)]
    linked = posts[rows.gather(links["post"])].with_columns(whole="text", text=pl.Series(cut), word=links["place"])
    linked = linked.filter(pl.col("text") != pl.col("whole"))
    rest = posts.filter(~pl.col("text").is_in(linked["whole"].implode()) | (pl.col("repeats") > 0) | pl.col("dev"))
    return pl.concat([rest, linked.drop("whole")], how="diagonal")


def _without(word, text):
    """Not where the word is also in a code, such as 笑 in [笑哭]."""
    edge = r"\b" if word.isascii() else ""
    return re.sub(rf"#?{edge}{re.escape(word)}{edge}(?![^\[]*\])", " ", text, flags=re.IGNORECASE)


def as_typed(posts):
    """The sets are nearly all in Simplified Chinese and ordinary case, and people's posts are not."""
    chance = np.random.default_rng(0).random(len(posts)) + posts["dev"].to_numpy()
    texts = posts["text"].clone()
    traditional = (texts.str.contains(r"\p{Han}") & pl.Series(chance < 0.15)).arg_true()
    texts.scatter(traditional, list(map(OpenCC("s2tw").convert, texts.gather(traditional))))
    case = pl.when(chance < 0.025).then(texts.str.to_uppercase()).when(chance < 0.06).then(texts.str.to_lowercase())
    return posts.with_columns(text=pl.when(texts.str.contains(r"[\[:]")).then(texts).otherwise(case.otherwise(texts)))


def gather(data, base):
    posts = pl.concat([*labelled(data), *left_out(data), *unlabelled(data)], how="diagonal_relaxed")
    posts = posts.with_columns(pl.col("dev").fill_null(False)).drop_nulls("text")
    dev = posts.filter("dev")
    return as_typed(with_word_links(pl.concat([dev, apart_from(posts.filter(~pl.col("dev")), dev)]), base))
