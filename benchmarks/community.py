"""What `pretrain` learns of a community's emojis, with no labels, as the ready `sentiment` model reads them."""

import polars as pl
from shared import parser, print_header, print_row, yardstick
from sklearn.metrics import recall_score

import emojigraph as eg

POLARITY = {"happy": "positive", "neutral": "neutral", "surprise": None}
POLARITY |= dict.fromkeys(("angry", "sad", "fear"), "negative")


def macro_recall(model, texts, labels):
    said = model.predict_frame(texts)["label"].fill_null("neutral")
    return recall_score(labels, said, labels=labels.unique(), average="macro")


def as_emotes(texts, codes):
    """Each emoji as a Discord code whose name says nothing."""

    def written(token):
        is_emoji = token.kind in ("emoji", "code", "emoticon")
        number = codes.setdefault(token.form, len(codes)) if is_emoji else None
        return f"<:q{number}:{9000 + number}>" if is_emoji else token.text

    return ["".join(map(written, post.tokens)) for post in eg.tokenize(texts)]


def main():
    shared = parser(__doc__).parse_args().shared
    (train, test), model, codes = yardstick(shared).load("sentiment_en"), eg.load("sentiment"), {}
    learned = model.with_embeddings(eg.pretrain(as_emotes(train["text"], codes)))
    emotes, plain = as_emotes(test["text"], codes), [post.render("remove") for post in eg.tokenize(test["text"])]
    runs = {
        "With their emojis": (model, test["text"]),
        "With none": (model, plain),
        "As unknown codes": (model, emotes),
        "As unknown codes, after `pretrain`": (learned, emotes),
    }
    print_header("`sentiment_en`'s test tweets", "Macro recall")
    scores = [macro_recall(*run, test["label"]) for run in runs.values()]
    for name, score in zip(runs, scores, strict=True):
        print_row(name, f"{score:.3f}")
    print(f"\nWon back: {(scores[3] - scores[1]) / (scores[0] - scores[1]):.0%}\n")

    def read(name):
        return pl.read_parquet(shared / f"data/{name}.parquet")

    multi = read("sentiment_multi")
    sets = {
        "`sentiment_zh`": read("sentiment_zh"),
        "`emotion_zh`": read("emotion_zh").with_columns(pl.col("label").replace_strict(POLARITY)),
        "`sentiment_th`": read("sentiment_th"),
        "`sentiment_multi`, not English": multi.filter(pl.col("language") != "en"),
    }
    print_header("Test posts with an emoji", "Posts", "Emojis adapted", "Macro recall", "After `pretrain`")
    for name, rows in sets.items():
        test = rows.filter(split="test").drop_nulls("label")
        test, vectors = test.filter(list(map(bool, eg.emojis(test["text"])))), eg.pretrain(rows["text"], steps=1)
        both = (macro_recall(one, test["text"], test["label"]) for one in (model, model.with_embeddings(vectors)))
        print_row(name, len(test), len(vectors.meanings), *(f"{score:.3f}" for score in both))


if __name__ == "__main__":
    main()
