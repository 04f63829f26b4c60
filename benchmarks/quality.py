"""Test-row scores of `train` with no flags, beside the yardstick's TF-IDF and fastText peers."""

from functools import partial

import numpy as np
from shared import parser, print_header, print_row, timed, yardstick

import emojigraph as eg

LEARNED_FROM = ("sentiment", "emotion", "irony", "humour", "xhs")
"""The tasks whose training rows the encoder saw: with their labels, but for the notes."""


def main():
    arguments = parser(__doc__)
    arguments.add_argument("tasks", nargs="*", help="default: every classification task")
    arguments = arguments.parse_args()
    stick = yardstick(arguments.shared)
    tasks = arguments.tasks or [task for task, (_, metric, _) in stick.TASKS.items() if metric.endswith("f1")]
    print_header("Task", "`standard` (95% interval)", "`fast`", "TF-IDF", "fastText", "Gain", "Encoder", "Seconds")
    gains = {}
    for task in tasks:
        (train, test), (_, metric, count) = stick.load(task), stick.TASKS[task]
        # Popularity is learned from the raw counts, not from the yardstick's bands.
        learn = partial(eg.train, train.drop("label") if count else train, count or "label")
        (model, seconds), (fast, fast_seconds) = timed(learn), timed(partial(learn, preset="fast"))
        # A post with no text gets no label, and the yardstick wants one.
        said = (one.predict_frame(test)["label"].fill_null(train["label"].mode()[0]) for one in (model, fast))
        ours, *others = (stick.score(task, labels.to_list()) for labels in said)
        others += [stick.score(task, peer(train, test["text"].to_list())) for peer in (stick.tfidf, stick.fast_text)]
        gains[task], interval = ours - max(others[1:]), model.evaluate(test).metrics[metric]
        print_row(
            f"`{task}`",
            f"{ours:.3f} ({interval.low:.3f} to {interval.high:.3f})",
            *(f"{score:.3f}" for score in others),
            f"{gains[task]:+.3f}",
            "kept" if model.predictor.IS_HEAVY else "left out",
            f"{seconds:.0f}; {fast_seconds:.0f}",
        )
    apart = [gain for task, gain in gains.items() if not task.startswith(LEARNED_FROM)]
    means = (np.mean(values or np.nan) for values in (list(gains.values()), apart))
    print("\nMean gain over the better peer: {:+.3f}; on unseen sets {:+.3f}".format(*means))


if __name__ == "__main__":
    main()
