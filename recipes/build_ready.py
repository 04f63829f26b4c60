"""Rebuild the ready models that ship in the package, on the `base` vectors. Only train and dev rows are learned from.

python recipes/build_ready.py SHARED [NAME ...]
"""

import json
import sys
import tomllib
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import written_posts as written
from data_sets import DataSets
from opencc import OpenCC
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import emojigraph as eg
from emojigraph.encoders.embeddings import reference_to
from emojigraph.features.ngrams import NGrams
from emojigraph.models.model import KIND, Model
from emojigraph.models.reader import Reader
from emojigraph.models.target import Target
from emojigraph.reports.plots import emoji_map
from emojigraph.storage import folder
from emojigraph.text import catalogue
from emojigraph.text.grams import Index
from emojigraph.text.languages import Languages
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import counted_as, description, in_words
from emojigraph.text.normalising import terms_of
from emojigraph.text.tokens import Kind
from emojigraph.training.classes import with_classes, with_shares
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Choice
from emojigraph.training.learner import LinearLearner

CARDS = tomllib.loads((Path(__file__).parent / "cards.toml").read_text("utf-8"))
BASE = eg.load(folder.SHIPPED / "base")
BLOCKS = ("words", "pairs", "characters", "emoji_head", "sentiment")
POLAR_EMOTIONS = {
    "positive": "admiration amusement approval caring excitement gratitude joy love optimism pride relief",
    "negative": "anger annoyance disappointment disapproval disgust embarrassment fear grief nervousness remorse "
    "sadness",
    "neutral": "neutral curiosity",
}
CHINESE_EMOTIONS = {"happy": "positive", "neutral": "neutral", "surprise": None}
CHINESE_EMOTIONS |= dict.fromkeys(("angry", "sad", "fear"), "negative")
# Common in other languages, though English posts have them too.
FOREIGN = (
    "de la el en es un una que y los las le les et je tu du der die das und ich ist el il di se te "
    "mi por con para est des da lo del al ya si e o ne pas na ma ein"
)


@cache
def english_words():
    terms = terms_of(pl.concat([DATA.rows(name)["text"] for name in ("reactions_reddit", "humour_en")]), BASE.lexicon)
    known = set(BASE.words[:6000])
    counts = terms.post_counts() + np.array([name in known for name in terms.names])
    plain = np.array([name.isascii() and name not in FOREIGN.split() for name in terms.names])
    listed = [entry.text for entry in BASE.lexicon.entries.values() if not entry.is_emoji]
    slang = terms_of(
        [word for word in (*BASE.words[:2500], *listed) if word.isascii() and word not in FOREIGN.split()], BASE.lexicon
    )
    return Index(np.union1d(terms.hashes[(terms.kinds == Kind.WORD) & (counts > 1) & plain], slang.hashes))


def trained(name, posts, target, blocks, most_features, choice=None, negation=None):
    """`most_features` bounds each block of n-grams, since the package has 20 MB for all its weights."""
    NGrams.MOST_FEATURES = most_features
    characters = simplified() if "Chinese" in CARDS[name]["languages"] else {}
    reader = Reader(
        ("text", "title"),
        hides_emojis=target.task == "emoji",
        negation=negation,
        simplified=["".join(map(chr, characters)), "".join(characters.values())],
    )
    values = posts["categories" if target.ranked else "label"]
    target = with_shares(target, values) if target.task == "emoji" else with_classes(target, values)
    examples = Examples.of(reader.read(posts["text"], BASE).inputs, target, values)
    predictor, calibration = LinearLearner(BASE, blocks, choice=choice).fit(examples)
    reader = replace(reader, languages=Languages(tuple(CARDS[name]["languages"]), english_words()))
    # Where the settings are given, the classes' shares were set by sampling, and are no rates to calibrate to.
    return Model(target, reader, BASE, predictor, () if choice else calibration)


def scored(model, posts, metric, where):
    scores = model.evaluate(posts)
    guess = f"By frequency in training alone: {scores.by_frequency[metric].value:.3f}."
    return f"{metric} {scores.metrics[metric]} on {scores.rows:,} {where}. {guess}"


def sentiment():
    polarity = {emotion: label for label, emotions in POLAR_EMOTIONS.items() for emotion in emotions.split()}
    labels = pl.col("categories").list.eval(pl.element().replace_strict(polarity, default="other")).list.unique()
    reddit = DATA.rows("reactions_reddit").with_columns(labels).filter(pl.col("categories").list.len() == 1)
    reddit = reddit.select("text", label=pl.col("categories").list.first()).filter(pl.col("label") != "other")
    parts = [
        *map(DATA.rows, ("sentiment_tweets", "sentiment_hard", "sentiment_zh")),
        by_sentiment(DATA.rows("emotion_zh_usual")),
        DATA.rows("emotion_zh").with_columns(pl.col("label").replace_strict(CHINESE_EMOTIONS)).drop_nulls("label"),
        truly_neutral(DATA.rows("sentiment_en").filter("has_emoji"), one_in=3),
        truly_neutral(reddit, one_in=10),
        # The English rows repeat sentiment_tweets, and the Spanish and Italian ones are not for commercial use.
        DATA.rows("sentiment_multi").filter(~pl.col("language").is_in(["en", "es", "it"])),
        written.emojis_alone(),
    ]
    posts = pl.concat([part.select("text", "label") for part in parts])
    model = trained(
        "sentiment", posts, Target("label", "label", None), BLOCKS, 45_000, Choice(2.0, 1.0, 0.0), written.negation()
    )
    with_emojis = DATA.test_rows("sentiment_en").filter("has_emoji")
    return model, [
        scored(model, DATA.test_rows("sentiment_tweets"), "macro_f1", "test tweets of sentiment_tweets"),
        scored(model, with_emojis, "weighted_f1", "test tweets of sentiment_en with an emoji"),
        scored(model, DATA.test_rows("sentiment_hard"), "macro_f1", "test sentences of sentiment_hard"),
        scored(model, by_sentiment(DATA.test_rows("emotion_zh_usual")), "macro_f1", "test posts of emotion_zh_usual"),
    ]


def by_sentiment(posts):
    return posts.select("text", label="sentiment").drop_nulls()


def truly_neutral(posts, one_in):
    """These two sources call much mild opinion neutral. Keep a few neutral posts, with no charged word."""
    vader = SentimentIntensityAnalyzer()
    kept = [
        label != "neutral" or (row % one_in == 0 and abs(vader.polarity_scores(text)["compound"]) < 0.2)
        for row, (text, label) in enumerate(posts.select("text", "label").iter_rows())
    ]
    return posts.filter(kept)


@cache
def simplified():
    convert = OpenCC("t2s").convert
    return {
        point: new for point in range(0x4E00, 0xA000) if (new := convert(chr(point))) != chr(point) and len(new) == 1
    }


def everyday_posts():
    """The humour set's plain posts are long tweets, from which any short remark would look like a joke."""

    def has(*emotions):
        return pl.col("categories").list.eval(pl.element().is_in(emotions)).list.any()

    serious = DATA.rows("reactions_reddit").filter(~has("amusement", "joy", "neutral"))
    parts = [
        (serious, 1500),
        (serious.filter(has("sadness", "grief", "fear", "remorse")), 1000),
        (DATA.rows("sentiment_tweets"), 700),
        (DATA.rows("sentiment_en").filter(label="negative", has_emoji=False), 700),
        (DATA.rows("sentiment_hard"), 600),
    ]
    return pl.concat([part.sample(size, seed=0).select("text", label=pl.lit("plain")) for part, size in parts])


def labelled(name, source, *more):
    posts = pl.concat([DATA.rows(source).select("text", "label"), *more])
    model = trained(name, posts, Target("label", "label", None), (*BLOCKS, "style"), 16_000)
    return model, [scored(model, DATA.test_rows(source), "macro_f1", f"test posts of {source}")]


def reactions():
    posts = written.with_emojis(DATA.rows("reactions_reddit"), written.EMOJIS["emotions"])
    blocks = ("keywords", "pairs", "characters", "emoji_head", "sentiment")
    model = trained(
        "reactions",
        posts,
        Target("ranking", "categories", None),
        blocks,
        7000,
        Choice(1.3, 1.0, 0.0),
        written.negation(),
    )
    return model, [scored(model, DATA.test_rows("reactions_reddit"), "map@6", "test comments of GoEmotions")]


def gif():
    """Each emotion of a comment stands for its GIF categories, and each cue and emoji for its own."""
    gifs = written.GIFS
    by_emotion = gifs.select("category", categories="emotions").explode("categories")
    comments = DATA.rows("reactions_reddit").explode("categories").sample(fraction=1, shuffle=True, seed=0)
    comments = (
        comments.group_by("categories", maintain_order=True)
        .head(700)
        .join(by_emotion, "categories", maintain_order="left")
    )
    cues = gifs.select(text="cues", categories=pl.concat_list("category")).explode("text")
    posts = pl.concat(
        [
            comments.group_by("text", maintain_order=True).agg(
                categories=pl.col("category").unique(maintain_order=True)
            ),
            *[cues] * 12,
        ]
    )
    posts = written.with_emojis(posts, dict(gifs.select("category", "emojis").iter_rows()))
    blocks = ("keywords", "pairs", "emoji_head", "sentiment")
    return trained(
        "gif", posts, Target("ranking", "categories", None), blocks, 3500, Choice(1.0, 1.2, 0.0), written.negation()
    ), []


def lines_of(notes):
    return notes["text"].str.split("\n").explode().drop_nulls()


def suggestions(name, group, texts, tests, where, most=160, each=120):
    """Emojis of a platform, or Unicode's. In the training posts, any other emoji stands for its nearest among those."""
    lexicon = Lexicon()

    def nearest(emoji):
        entry = lexicon.get(emoji)
        return catalogue.untoned(entry.emoji) if entry else emoji

    def used(texts):
        found = pl.DataFrame({"text": texts, "categories": eg.emojis(texts)}).explode("categories").drop_nulls()
        return found.with_columns(
            pl.col("categories").replace({e: counted_as(e, lexicon) for e in found["categories"].unique()})
        )

    found = used(texts)
    counts = Counter(found["categories"].to_list())
    if group:
        codes = sorted(
            (e.text for e in lexicon.entries.values() if e.group == group and e.emoji), key=lambda code: -counts[code]
        )[:most]
        stand_in = {nearest(code): code for code in reversed(codes)}
        spelling = {e: e if e in codes else stand_in.get(nearest(e)) for e in counts}
    else:
        spelling = {e: nearest(e) if catalogue.is_known(nearest(e)) else None for e in counts}
    found = (
        found.with_columns(pl.col("categories").replace_strict(spelling, return_dtype=pl.String))
        .drop_nulls()
        .unique(maintain_order=True)
    )
    uses = Counter(found["categories"].to_list())
    classes = tuple(codes if group else (emoji for emoji, _ in uses.most_common(2 * most)))
    # The commonest emojis get more posts, but far from all theirs, or every draft would be told 😂.
    quota = pl.col("categories").replace_strict(
        {e: int(min(uses[e], each * (uses[e] / each) ** 0.6)) for e in classes}, default=0
    )
    found = found.sample(fraction=1, shuffle=True, seed=0).filter(pl.int_range(pl.len()).over("categories") < quota)
    names = [
        (text, emoji)
        for emoji in classes
        for text in [in_words(emoji, lexicon), in_words(emoji, lexicon, "zh"), description(emoji, lexicon)] * 3
    ]
    posts = pl.concat([found, pl.DataFrame(names, found.schema, orient="row")]).with_columns(
        pl.concat_list("categories")
    )
    model = trained(name, posts, Target("emoji", "emoji", None, classes), ("emoji_head",), 0, Choice(1.0, 1.0, 0.0))
    return model, [scored(model, tests, "recall@6", where)]


def emoji():
    weibo = DATA.rows("corpus_zh").filter(platform="weibo")["text"]
    english = DATA.rows("corpus_en")["text"].sample(150_000, seed=0)
    texts = pl.concat(
        [
            english,
            DATA.rows("sentiment_en")["text"],
            weibo.sample(40_000, seed=0),
            lines_of(DATA.rows("popularity_xhs")).sample(40_000, seed=0),
        ]
    )
    return suggestions("emoji", None, texts, DATA.test_rows("sentiment_en"), "test tweets of sentiment_en", each=60)


def emoji_weibo():
    weibo = DATA.rows("corpus_zh").filter(platform="weibo")["text"]
    texts = pl.concat([weibo, DATA.rows("sentiment_zh")["text"], DATA.rows("sentiment_en").filter("has_emoji")["text"]])
    return suggestions("emoji-weibo", "weibo", texts, DATA.test_rows("sentiment_zh"), "test posts of sentiment_zh", 120)


def emoji_xiaohongshu():
    tests = lines_of(DATA.test_rows("popularity_xhs"))
    texts = pl.concat(
        [
            lines_of(DATA.rows("popularity_xhs")),
            DATA.rows("sentiment_zh")["text"],
            DATA.rows("sentiment_en").filter("has_emoji")["text"],
        ]
    )
    where = "lines of test notes by other authors"
    return suggestions("emoji-xiaohongshu", "xiaohongshu", texts, tests.filter(tests.str.contains(r"R\]")), where, 120)


def ship(name, model):
    state = replace(model, embeddings=None).state().with_part("embeddings", reference_to("base"))
    folder.save(folder.SHIPPED / name, KIND, state, {})


def write_map():
    """The explorer's map, which the service could not draw without scikit-learn."""
    emojis = [emoji for emoji in BASE.emojis[: BASE.emojis_seen] if catalogue.is_known(emoji)][:700]
    points = emoji_map(emojis, BASE.emoji_vectors(emojis), (1700, 760))
    (folder.SHIPPED / "map.json").write_text(json.dumps(points, ensure_ascii=False, separators=(",", ":")), "utf-8")


BUILDERS = {
    "sentiment": sentiment,
    "humour": lambda: labelled("humour", "humour_en", everyday_posts()),
    "irony": lambda: labelled("irony", "irony_zh"),
    "reactions": reactions,
    "gif": gif,
    "emoji": emoji,
    "emoji-weibo": emoji_weibo,
    "emoji-xiaohongshu": emoji_xiaohongshu,
}

if __name__ == "__main__":
    DATA = DataSets(sys.argv[1])
    for name in sys.argv[2:] or [*BUILDERS, "map"]:
        if name == "map":
            write_map()
            continue
        model, scores = BUILDERS[name]()
        card = {key: CARDS[name][key] for key in ("predicts", "languages")}
        card |= {"data": [CARDS["data"][source] for source in [*CARDS[name]["data"], "base"]]}
        card |= {"score": scores or CARDS[name]["score"], "limits": CARDS[name]["limits"]}
        ship(name, replace(model, card=card))
        print(name, *card["score"], sep="\n  ", flush=True)
