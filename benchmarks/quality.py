"""Test-row scores of `train` with no flags, beside the yardstick's TF-IDF and fastText peers."""

import numpy as np
from shared import parser, print_header, print_row, timed, yardstick

import emojigraph as eg


def main():
    arguments = parser(__doc__)
    arguments.add_argument("tasks", nargs="*", help="default: every classification task")
    arguments = arguments.parse_args()
    stick = yardstick(arguments.shared)
    tasks = arguments.tasks or [task for task, (_, metric, _) in stick.TASKS.items() if metric.endswith("f1")]
    print_header(
        "Task", "Metric", "emojigraph (95% interval)", "TF-IDF", "fastText", "Gain", "Seconds", "TF-IDF's seconds"
    )
    gains = []
    for task in tasks:
        (train, test), (_, metric, count) = stick.load(task), stick.TASKS[task]
        # Popularity is learned from the raw counts, not from the yardstick's bands.
        model, seconds = timed(lambda: eg.train(train.drop("label") if count else train, count or "label"))  # noqa: B023
        # A post with no text gets no label, and the yardstick wants one.
        ours = stick.score(task, model.predict_frame(test)["label"].fill_null(train["label"].mode()[0]).to_list())
        interval = model.evaluate(test).metrics[metric]
        runs = [timed(lambda p=peer: p(train, test["text"].to_list())) for peer in (stick.tfidf, stick.fast_text)]  # noqa: B023
        peers = [stick.score(task, predicted) for predicted, _ in runs]
        gains.append(ours - max(peers))
        shown = f"{ours:.3f} ({interval.low:.3f} to {interval.high:.3f})"
        print_row(
            f"`{task}`",
            metric,
            shown,
            *(f"{p:.3f}" for p in peers),
            f"{gains[-1]:+.3f}",
            f"{seconds:.0f}",
            f"{runs[0][1]:.0f}",
        )
    print(f"\nGain over the better peer: mean {np.mean(gains):+.3f}, least {min(gains):+.3f}")


if __name__ == "__main__":
    main()
