"""Test-row scores of the accurate preset. A task takes from ten minutes to over an hour on two cores."""

import logging

from shared import parser, print_header, print_row, timed, yardstick

import emojigraph as eg


def stages(predictor):
    if hasattr(predictor, "trees"):
        return f"{stages(predictor.evidence.first)}, then LightGBM"
    return ", ".join(
        f"{name} {weight / sum(predictor.weights.values()):.0%}" for name, weight in predictor.weights.items()
    )


def main():
    arguments = parser(__doc__)
    arguments.add_argument("tasks", nargs="+")
    arguments.add_argument("--backbone", help="default: by the posts' language")
    arguments.add_argument("--no-emoji-tokens", action="store_true")
    arguments.add_argument("--keep", metavar="DIR", help="save each model in DIR/TASK")
    arguments = arguments.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("emojigraph").setLevel(logging.INFO)
    stick = yardstick(arguments.shared)
    options = {"preset": "accurate", "backbone": arguments.backbone, "emoji_tokens": not arguments.no_emoji_tokens}
    print_header("Task", "Backbone", "Score (95% interval)", "Vote", "Minutes")
    for task in arguments.tasks:
        train, test = stick.load(task)
        output = arguments.keep and f"{arguments.keep}/{task}"
        target, metric = "categories" if "categories" in train.columns else "label", stick.TASKS[task][1]
        model, seconds = timed(lambda: eg.train(train, target, output=output, **options))  # noqa: B023
        score = model.evaluate(test, top=int(metric.partition("@")[2] or 1)).metrics[metric]
        print_row(f"`{task}`", model.settings["backbone"], score, stages(model.predictor), f"{seconds / 60:.0f}")


if __name__ == "__main__":
    main()
