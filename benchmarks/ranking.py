"""Test-row scores of the default ranker, beside the yardstick's TF-IDF and ranking by frequency."""

from shared import parser, print_header, print_row, timed, yardstick

import emojigraph as eg


def main():
    stick = yardstick(parser(__doc__).parse_args().shared)
    print_header("Task", "Metric", "emojigraph (95% interval)", "Recall", "TF-IDF", "By frequency", "Seconds")
    for task in ("reactions_tweets", "reactions_reddit"):
        (train, test), metric = stick.load(task), stick.TASKS[task][1]
        model, seconds = timed(lambda: eg.train(train, "categories"))  # noqa: B023
        top = int(metric.removeprefix("map@"))
        scores, peer = model.evaluate(test, top=top), stick.score(task, stick.tfidf(train, test["text"].to_list()))
        others = (f"{value:.3f}" for value in (scores[f"recall@{top}"], peer, scores.by_frequency[metric].value))
        print_row(f"`{task}`", metric, scores.metrics[metric], *others, f"{seconds:.0f}")


if __name__ == "__main__":
    main()
