"""The ready sentiment models on the yardstick's tasks, and beside VADER and SnowNLP."""

import numpy as np
import polars as pl
from shared import parser, print_header, print_row, yardstick
from snownlp import SnowNLP
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import emojigraph as eg

POSITIVE = ["joy", "love", "optimism", "happy"]
NEGATIVE = ["anger", "disgust", "fear", "pessimism", "sadness", "angry", "sad"]


def polar(shared, name):
    """The test rows whose emotions lean one way only."""
    rows = pl.read_parquet(shared / f"data/{name}.parquet").filter(split="test")
    emotions = pl.col("categories") if "categories" in rows.columns else pl.concat_list("label")
    glad, sad = (emotions.list.set_intersection(side).list.len() > 0 for side in (POSITIVE, NEGATIVE))
    rows = rows.filter(glad != sad)
    return rows["text"].to_list(), np.where(rows.select(glad).to_series(), "positive", "negative")


def macro_recall(truth, said):
    return np.mean([np.mean(np.array(said)[truth == label] == label) for label in ("negative", "positive")])


def signs(values, margin=0.0):
    values = np.array(values)
    return np.where(values >= margin, "positive", np.where(values <= -margin, "negative", "neutral"))


def main():
    shared, model = parser(__doc__).parse_args().shared, eg.load("sentiment")
    stick = yardstick(shared)
    print_header("Task", "Metric", "`sentiment`", "`sentiment-fast`")
    for task, (_, metric, _) in stick.READY.items():
        said = (one.predict_frame(stick.load(task)[1]["text"])["label"] for one in (model, eg.load("sentiment-fast")))
        print_row(f"`{task}`", metric, *(f"{stick.score(task, s.fill_null('neutral').to_list()):.3f}" for s in said))

    vader = SentimentIntensityAnalyzer()
    print_header("Posts", "Answers", "emojigraph", "Peer", "Peer's", "Gain")
    for name, peer, lean in (
        ("reactions_tweets", "VADER", lambda text: vader.polarity_scores(text)["compound"]),
        ("emotion_zh", "SnowNLP", lambda text: SnowNLP(text or " ").sentiments - 0.5),
    ):
        texts, truth = polar(shared, name)
        ours, theirs = model.predict_frame(texts), list(map(lean, texts))
        for answers, *said in (
            ("neutral counts as wrong", ours["label"], signs(theirs, 0.05 * (peer == "VADER"))),
            ("positive or negative", signs(ours["probability_positive"] - ours["probability_negative"]), signs(theirs)),
        ):
            own, other = (macro_recall(truth, labels) for labels in said)
            print_row(f"`{name}`, {len(texts):,}", answers, f"{own:.3f}", peer, f"{other:.3f}", f"{own - other:+.3f}")


if __name__ == "__main__":
    main()
