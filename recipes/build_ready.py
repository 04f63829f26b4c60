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
# Common in other languages, though English posts have them too.
FOREIGN = (
    "de la el en es un una que y los las le les et je tu du der die das und ich ist el il di se te "
    "mi por con para est des da lo del al ya si e o ne pas na ma ein"
)


def rows(name, test=False):
    return pl.read_parquet(SHARED / f"data/{name}.parquet").filter((pl.col("split") == "test") == test)


@cache
def english_words():
    terms = terms_of(pl.concat([rows(name)["text"] for name in ("reactions_reddit", "humour_en")]), BASE.lexicon)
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


def told(model, posts, metric, where):
    scores = model.evaluate(posts)
    guess = f"By frequency in training alone: {scores.by_frequency[metric].value:.3f}."
    return f"{metric} {scores.metrics[metric]} on {scores.rows:,} {where}. {guess}"


def sentiment():
    polarity = {emotion: label for label, emotions in POLAR_EMOTIONS.items() for emotion in emotions.split()}
    labels = pl.col("categories").list.eval(pl.element().replace_strict(polarity, default="other")).list.unique()
    reddit = rows("reactions_reddit").with_columns(labels).filter(pl.col("categories").list.len() == 1)
    reddit = reddit.select("text", label=pl.col("categories").list.first()).filter(pl.col("label") != "other")
    tweets = rows("sentiment_en", test=True)
    weibo = pl.read_parquet(SHARED / "data/corpus_zh.parquet")
    plain = [post.render("remove") for post in eg.tokenize(weibo["text"][written.NEUTRAL_WEIBO])]
    parts = [
        truly_neutral(rows("sentiment_en").filter(~pl.col("text").is_in(tweets["text"].implode())), one_in=3),
        rows("sentiment_zh"),
        truly_neutral(reddit, one_in=10),
        pl.DataFrame({"text": plain * 3, "label": "neutral"}),
        by_their_codes(weibo.filter(platform="weibo")["text"]),
        written.sentiment_posts(),
    ]
    posts = pl.concat([part.select("text", "label") for part in parts])
    model = trained(
        "sentiment", posts, Target("label", "label", None), BLOCKS, 45_000, Choice(2.0, 1.0, 0.0), written.negation()
    )
    return model, [
        told(model, tweets.filter("has_emoji"), "weighted_f1", "test tweets of sentiment_en with an emoji"),
        told(model, tweets, "weighted_f1", "test tweets of sentiment_en"),
        told(
            model,
            rows("sentiment_zh", test=True),
            "weighted_f1",
            "test posts of sentiment_zh, where neutral is always wrong",
        ),
    ]


def truly_neutral(posts, one_in):
    """Both English sources call much mild opinion neutral. Keep a few neutral posts, with no charged word."""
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


def by_their_codes(texts, each=6000):
    """Weibo posts whose codes all lean one way, with the codes removed. They widen the Chinese vocabulary."""
    polarities, found = written.emoji_polarities(), []
    for post in eg.tokenize(texts.sample(60_000, seed=0)):
        labels = {polarities.get(emoji) for emoji in post.emojis}
        if labels in ({"positive"}, {"negative"}) and len(post.words) >= 5:
            found.append((post.render("remove"), labels.pop()))
    return (
        pl.DataFrame(found, ["text", "label"], orient="row")
        .unique("text", maintain_order=True)
        .group_by("label", maintain_order=True)
        .head(each)
    )


def everyday_posts():
    """The humour set's plain posts are long tweets, from which any short remark would look like a joke."""
    serious = ~pl.col("categories").list.eval(pl.element().is_in(["amusement", "joy", "neutral"])).list.any()
    own = written.sentiment_posts(100).filter(~pl.col("text").str.contains(r"\p{Han}"))
    parts = [rows("reactions_reddit").filter(serious).sample(2000, seed=0), own.sample(600, seed=0), written.remarks()]
    return pl.concat([part.select("text", label=pl.lit("plain")) for part in parts])


def labelled(name, source, *more):
    posts = pl.concat([rows(source).select("text", "label"), *more])
    model = trained(name, posts, Target("label", "label", None), (*BLOCKS, "style"), 16_000)
    return model, [told(model, rows(source, test=True), "macro_f1", f"test posts of {source}")]


def reactions():
    posts = written.with_emojis(rows("reactions_reddit"), written.EMOJIS["emotions"])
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
    return model, [told(model, rows("reactions_reddit", test=True), "map@6", "test comments of GoEmotions")]


def gif():
    """Each emotion of a comment stands for its GIF categories, and each cue and emoji for its own."""
    gifs = written.GIFS
    by_emotion = gifs.select("category", categories="emotions").explode("categories")
    comments = rows("reactions_reddit").explode("categories").sample(fraction=1, shuffle=True, seed=0)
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
    return model, [told(model, tests, "recall@6", where)]


def emoji():
    weibo = pl.read_parquet(SHARED / "data/corpus_zh.parquet").filter(platform="weibo")["text"]
    english = pl.read_parquet(SHARED / "data/corpus_en.parquet")["text"].sample(150_000, seed=0)
    texts = pl.concat(
        [
            english,
            rows("sentiment_en")["text"],
            weibo.sample(40_000, seed=0),
            lines_of(rows("popularity_xhs")).sample(40_000, seed=0),
        ]
    )
    return suggestions("emoji", None, texts, rows("sentiment_en", test=True), "test tweets of sentiment_en", each=60)


def emoji_weibo():
    weibo = pl.read_parquet(SHARED / "data/corpus_zh.parquet").filter(platform="weibo")["text"]
    texts = pl.concat([weibo, rows("sentiment_zh")["text"], rows("sentiment_en").filter("has_emoji")["text"]])
    return suggestions(
        "emoji-weibo", "weibo", texts, rows("sentiment_zh", test=True), "test posts of sentiment_zh", 120
    )


def emoji_xiaohongshu():
    tests = lines_of(rows("popularity_xhs", test=True))
    texts = pl.concat(
        [
            lines_of(rows("popularity_xhs")),
            rows("sentiment_zh")["text"],
            rows("sentiment_en").filter("has_emoji")["text"],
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
    SHARED = Path(sys.argv[1])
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
