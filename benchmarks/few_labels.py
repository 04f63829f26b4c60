"""From few labels to a model: ten a class, the class `other`, `review`, and correcting a ready model."""

import numpy as np
import polars as pl
from shared import parser, print_header, print_row, yardstick
from sklearn.metrics import f1_score

import emojigraph as eg

ROUNDS = (50, 100, 150, 220)
RANDOM_LABELS = 300


def macro_f1(model, rows):
    return f1_score(rows["label"], model.predict_frame(rows["text"])["label"].fill_null(""), average="macro")


def task_rows(shared, task):
    rows = pl.read_parquet(shared / "data/categories.parquet").filter(task=task)
    return (rows.filter(split=split).select("text", "label") for split in ("train", "test"))


def ten_a_class(shared, seeds):
    stick, means = yardstick(shared), []
    print_header("Ten labels a class", "`standard`", "`fast`")
    for task in stick.FEW:
        draws = [stick.load(task, seed) for seed in range(5)]
        scores = [[macro_f1(eg.train(a, "label", preset=p), b) for a, b in draws] for p in ("standard", "fast")]
        means.append(np.mean(scores, 1))
        print_row(f"`{task}`", *(f"{mean:.3f}" for mean in means[-1]))
    print_row("Mean", *(f"{mean:.3f}" for mean in np.mean(means, 0)))


def other(shared, seeds):
    """Five examples each of three classes. The posts of the remaining classes fit none."""
    print_header("Examples of", "Draws with `other`", "Unfitting posts given a category", "Macro F1", "With no corpus")
    for task, named in (
        ("topics", ["sports", "gaming", "film tv & video"]),
        ("crisis", ["donations and volunteering", "sympathy and support", "caution and advice"]),
    ):
        (train, test), found = task_rows(shared, task), []
        test = test.with_columns(pl.col("label").replace_strict(named, named, default="other"))
        for seed in range(seeds):
            few = train.filter(pl.col("label").is_in(named), pl.int_range(pl.len()).shuffle(seed).over("label") < 5)
            model, alone = eg.train(few, "label", corpus=train["text"]), eg.train(few, "label")
            given = (model.predict_frame(test.filter(label="other")["text"])["label"] != "other").mean()
            found.append(("other" in model.classes, given, macro_f1(model, test), macro_f1(alone, test)))
        has, given, *scores = np.mean(found, 0)
        print_row(f"Three of `{task}`", f"{has * seeds:.0f} of {seeds}", f"{given:.0%}", *(f"{s:.3f}" for s in scores))


def review(shared, seeds):
    """Both start from the same random 30, and all models keep the `base` vectors."""
    print_header("Macro F1", f"{RANDOM_LABELS} random labels", *(f"{count}, by `review`" for count in ROUNDS))
    means = []
    for task in ("topics", "complaints", "crisis", "scam"):
        (train, test), runs = task_rows(shared, task), []
        for seed in range(seeds):
            pool = train.unique("text", maintain_order=True).sample(fraction=1, shuffle=True, seed=seed)
            known, scores = (
                pool.head(30),
                [macro_f1(eg.train(pool.head(RANDOM_LABELS), "label", embeddings="base"), test)],
            )
            model = eg.train(known, "label", embeddings="base")
            for count in ROUNDS:
                sheet = model.review(pool.select("text"), count - len(known)).select("text", "picked_by")
                known = pl.concat([known, sheet.join(pool, "text")], how="diagonal")
                scores.append(macro_f1(model := eg.train(known, "label", embeddings="base"), test))
            runs.append(scores)
        means.append(np.mean(runs, 0))
        print_row(f"`{task}`", *(f"{mean:.3f}" for mean in means[-1]))
    print_row("Mean", *(f"{mean:.3f}" for mean in np.mean(means, 0)))


def correcting(shared, seeds):
    """The corrections are from rows that `sentiment` never learned from."""
    stick, start = yardstick(shared), eg.load("sentiment")
    multi = pl.read_parquet(shared / "data/sentiment_multi.parquet")
    thai = pl.read_parquet(shared / "data/sentiment_th.parquet")
    sources = {"Spanish": multi.filter(language="es"), "Thai": thai}
    elsewhere = stick.load("sentiment_en")[1]
    print_header("Corrections", "Their own source's test rows", "`sentiment_en`'s")
    for name, rows in sources.items():
        own, test = rows.filter(pl.col("split") != "test").select("text", "label"), rows.filter(split="test")
        wrong = own.filter(start.predict_frame(own["text"])["label"] != own["label"])
        print_row(f"None, {name}", *(f"{macro_f1(start, part):.3f}" for part in (test, elsewhere)))
        for kind, given, count in (("mistakes", wrong, 100), ("random rows", own, 1000)):
            models = [eg.train(given.sample(count, seed=seed), "label", start=start) for seed in range(seeds)]
            means = (np.mean([macro_f1(model, part) for model in models]) for part in (test, elsewhere))
            print_row(f"{count:,} {kind}, {name}", *(f"{mean:.3f}" for mean in means))


def main():
    parts = {part.__name__: part for part in (ten_a_class, other, review, correcting)}
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", help=f"default: {' '.join(parts)}")
    arguments.add_argument("--seeds", type=int, default=3)
    arguments = arguments.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.shared, arguments.seeds)


if __name__ == "__main__":
    main()
