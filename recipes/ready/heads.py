"""The ready models that are heads on the encoder."""

from collections import Counter
from itertools import product

import numpy as np
import polars as pl
import written_posts as written
from encoder.export import Student
from safetensors.numpy import load_file
from sklearn.metrics import f1_score

import emojigraph as eg
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.network import TOPIC
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.features.backbone_head import Encoded
from emojigraph.features.ngrams import NGrams
from emojigraph.models.predictor import Linear
from emojigraph.models.target import Target
from emojigraph.models.vote import Vote
from emojigraph.numeric.dense import as_saved
from emojigraph.text import catalogue
from emojigraph.text.meanings import stand_ins
from emojigraph.training.classes import with_classes, with_shares
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Choice, calibrated
from emojigraph.training.learner import LinearLearner

SHIFTS = np.arange(-1.5, 1.51, 0.1)
PLATFORMS = {
    None: {"emoji tweets": 3, "tweets 2020": 2, "corpus youtube": 1, "corpus mixed": 1, "corpus chinese_emoji": 1},
    "weibo": {"weibo posts": 2, "corpus weibo": 1, "corpus chinese_emoji": 1},
    "xiaohongshu": {"notes": 2, "corpus xiaohongshu": 1},
}
"""How much each source says about how common an emoji is there."""
FREQUENCY = 0.7
"""At 1, emojis rank by plain probability. Under it, a fitting one beats a frequent one."""


def on_encoder(linear):
    return Vote(shipped_encoder(), {"neural": linear}, {"neural": 1.0}, np.zeros_like(linear.bias))


def head(matrix):
    return on_encoder(Linear({"encoded": Encoded()}, {"encoded": as_saved(matrix[:-1])}, matrix[-1].astype(np.float32)))


class Heads:
    """Each method gives a target, a predictor and a calibration."""

    def __init__(self, data, work):
        self.data, self.student, self.base = data, Student(work), eg.load("base")
        self.posts, self.arrays = pl.read_parquet(work / "posts.parquet"), load_file(work / "posts.safetensors")

    def encoded(self, texts):
        inputs = Inputs.of(texts, self.base.lexicon)
        return Inputs(inputs.terms, texts, encoded=shipped_encoder().encode(inputs))

    def _learned(self, task, kind="label", column="label"):
        """The student's head, at the temperature that fits the dev rows; and its scores on those."""
        labelled = self.posts.drop_nulls(task)
        target = with_shares(Target(kind, column, None, tuple(self.student.names[task])), labelled[task])
        dev = labelled.filter("dev", pl.int_range(pl.len()).shuffle(0).over("source", "dev") < 1000)
        matrix = np.pad(self.student.linear(f"heads.{task}"), ((TOPIC.stop, 0), (0, 0)))
        scores, truth = self.encoded(dev["text"]).encoded @ matrix[:-1] + matrix[-1], target.truth(dev[task])[0]
        inverse_temperature = calibrated(scores, truth / truth.sum(1, keepdims=True))[1]
        return target, inverse_temperature * matrix, inverse_temperature * scores, truth.argmax(1), dev["source"]

    def sentiment(self):
        """Sources disagree on what is neutral. The biases suit the mean of those with all three labels."""
        target, matrix, scores, truth, sources = self._learned("sentiment")
        groups = [own for name in sources.unique() if len(set(truth[own := (sources == name).to_numpy()])) == 3]

        def mean_f1(shift):
            return sum(
                own.sum() * f1_score(truth[own], (scores[own] + shift).argmax(1), average="macro") for own in groups
            )

        matrix[-1] += max(((0, *pair) for pair in product(SHIFTS[5:-5:2], repeat=2)), key=mean_f1)
        return target, head(matrix), ()

    def humour(self):
        target, matrix, *_ = self._learned("humour")
        return target, head(matrix), ()

    def irony(self):
        """The label favours the rare class, and the probabilities do not."""
        target, matrix, scores, truth, _ = self._learned("irony")
        shift = max(SHIFTS, key=lambda s: f1_score(truth, (scores + np.array([s, 0])).argmax(1), average="macro"))
        matrix[-1, 0] += shift
        return target, head(matrix), (-round(float(shift), 3), 0.0)

    def reactions(self):
        target, matrix, *_ = self._learned("reactions", "ranking", "categories")
        return target, head(matrix), ()

    def gif(self):
        """Each emotion of a comment stands for its GIF categories, and each cue and emoji for its own."""
        gifs = written.GIFS
        by_emotion = gifs.select("category", categories="emotions").explode("categories")
        comments = self.data.rows("reactions_reddit").explode("categories").sample(fraction=1, shuffle=True, seed=0)
        comments = comments.group_by("categories", maintain_order=True).head(500)
        comments = comments.join(by_emotion, "categories", maintain_order="left")
        comments = comments.group_by("text", maintain_order=True).agg(categories=pl.col("category").unique().sort())
        cues = gifs.select(text="cues", categories=pl.concat_list("category")).explode("text")
        posts = written.with_emojis(pl.concat([comments, *[cues] * 12]), dict(gifs["category", "emojis"].iter_rows()))
        target = with_classes(Target("ranking", "categories", None), posts["categories"])
        NGrams.MOST_FEATURES = 2000
        learner = LinearLearner(self.base, ("topic", "tone", "keywords"), choice=Choice(2.0, 1.0, 0.0))
        return (
            target,
            on_encoder(learner.fit(Examples.of(self.encoded(posts["text"]), target, posts["categories"]))[0]),
            (),
        )

    def emojis(self, platform=None, most=320):
        """Unicode's, or a platform's codes. In the counts, any other emoji stands for its nearest among those."""
        lexicon, used = self.base.lexicon, self._emoji_shares(PLATFORMS[platform])
        nearest = Counter()
        for emoji, share in used.items():
            nearest[stand_ins(emoji, lexicon)[-1 if lexicon.get(emoji) else 0]] += share
        if platform:
            codes = [entry.text for entry in lexicon.entries.values() if entry.group == platform and entry.emoji]
            found = Counter({code: used[code] + 0.05 * nearest[stand_ins(code, lexicon)[-1]] for code in codes})
        else:
            found = Counter({emoji: share for emoji, share in nearest.items() if catalogue.is_known(emoji)})
        classes, shares = zip(*found.most_common(most), strict=True)
        shares = np.array(shares) / sum(shares) + 1e-4
        matrix = self.student.links_to(list(classes), self.base)
        matrix[-1] += FREQUENCY * np.log(shares)
        return Target("emoji", "emoji", None, classes, shares=tuple(shares.round(6).tolist())), head(matrix), ()

    def _emoji_shares(self, weights):
        tokens, first = self.arrays["tokens"], len(self.arrays["scripts"])
        rows = np.arange(len(self.posts)).repeat(self.arrays["lengths"])[tokens >= first]
        emojis = pl.Series(self.student.names["emojis"]).gather(tokens[tokens >= first] - first)
        uses = self.posts["source", "dev"][rows].with_columns(row=rows, emoji=emojis).filter(~pl.col("dev")).unique()
        weight = pl.col("source").replace_strict(weights, default=0) / pl.len().over("source")
        return Counter(
            dict(uses.with_columns(weight=weight).group_by("emoji").agg(pl.sum("weight")).sort("emoji").rows())
        )
