"""The lines of each card's score, from test rows."""

import numpy as np
import polars as pl

from emojigraph.tables.reading import as_table

LANGUAGES = {"ar": "Arabic", "de": "German", "en": "English", "es": "Spanish", "fr": "French"}
LANGUAGES |= {"hi": "Romanised Hindi", "it": "Italian", "pt": "Portuguese"}
BASIC_EMOTIONS = {"angry": "anger", "fear": "fear", "happy": "joy", "sad": "sadness"}


def line(model, language, posts, metric, where):
    scores = model.evaluate(posts)
    guess = f"By frequency alone: {scores.by_frequency[metric].value:.3f}."
    return f"{language}: {metric} {scores.metrics[metric]} on {scores.rows:,} test {where}. {guess}"


def _usual_weibo(data):
    return data.test_rows("emotion_zh_usual").select("text", label="sentiment").drop_nulls()


def sentiment_fast(model, data):
    with_emojis = data.test_rows("sentiment_en").filter("has_emoji")
    return [
        line(model, "English", data.test_rows("sentiment_tweets"), "macro_f1", "tweets of sentiment_tweets"),
        line(model, "English", with_emojis, "macro_f1", "tweets of sentiment_en with an emoji"),
        line(model, "English", data.test_rows("sentiment_hard"), "macro_f1", "sentences of sentiment_hard"),
        line(model, "Chinese", _usual_weibo(data), "macro_f1", "posts of emotion_zh_usual"),
    ]


def sentiment(model, data):
    multi = data.test_rows("sentiment_multi")
    others = [
        line(model, language, multi.filter(language=code), "macro_f1", "tweets of sentiment_multi")
        for code, language in LANGUAGES.items()
        if code != "en"
    ]
    thai = line(model, "Thai", data.test_rows("sentiment_th"), "macro_f1", "posts of sentiment_th")
    return [*sentiment_fast(model, data), *others, thai]


def humour(model, data):
    complaints = data.test_rows("categories").filter(label="complaint")["text"]
    share = (model.predict_frame(complaints)["label"] == "humorous").mean()
    return [
        line(model, "English", data.test_rows("humour_en"), "macro_f1", "posts of humour_en"),
        f"English: {share:.1%} of {len(complaints):,} complaints to brands are called humorous.",
    ]


def irony(model, data):
    return [line(model, "Chinese", data.test_rows("irony_zh"), "macro_f1", "posts of irony_zh")]


def reactions(model, data):
    weibo = data.test_rows("emotion_zh_usual").filter(pl.col("label").is_in(list(BASIC_EMOTIONS)))
    chances = model.probabilities(weibo["text"])[:, list(map(model.classes.index, BASIC_EMOTIONS.values()))]
    right = np.mean(np.array(list(BASIC_EMOTIONS))[chances.argmax(1)] == weibo["label"].to_numpy())
    commonest = weibo["label"].value_counts()["count"].max() / len(weibo)
    return [
        line(model, "English", data.test_rows("reactions_reddit"), "map@6", "comments of GoEmotions"),
        f"Chinese: of anger, fear, joy and sadness, the right one ranks first in {right:.1%} of {len(weibo):,} test "
        f"posts of emotion_zh_usual. The commonest alone: {commonest:.1%}.",
    ]


def gif(model, data):
    return ["None. It has not been scored on the EmotionGIF challenge's data, whose labels are not public."]


def emoji(model, data):
    searched_for = data.test_rows("emoji_2020").select(text=pl.concat_str("text", pl.col("categories").list.join("")))
    lines = []
    for name, posts in (("emoji_2020", searched_for), ("sentiment_en", data.test_rows("sentiment_en"))):
        truth = model.target.truth(model.target.values_in(as_table(posts), model.embeddings.lexicon)[0])[0]
        own = np.sort((truth / truth.sum(1, keepdims=True)).mean(0))[-6:].sum()
        found = line(model, "English", posts, "recall@6", f"tweets of {name}")
        lines.append(f"{found} By those rows' own six commonest: {own:.3f}.")
    return lines


def emoji_weibo(model, data):
    return [line(model, "Chinese", data.test_rows("sentiment_zh"), "recall@6", "posts of sentiment_zh")]


def emoji_xiaohongshu(model, data):
    lines = data.test_rows("popularity_xhs")["text"].str.split("\n").explode().drop_nulls()
    return [
        line(model, "Chinese", lines.filter(lines.str.contains(r"R\]")), "recall@6", "lines of other authors' notes")
    ]
