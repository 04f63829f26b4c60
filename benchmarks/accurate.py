"""Test-row scores of the accurate preset. A task takes from ten minutes to over an hour on two cores."""

import logging

from shared import parser, print_header, print_row, timed, yardstick

import emojigraph as eg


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
    print_header("Task", "Backbone", "F1 (95% interval)", "Vote", "Minutes")
    for task in arguments.tasks:
        train, test = stick.load(task)
        output = arguments.keep and f"{arguments.keep}/{task}"
        model, seconds = timed(lambda: eg.train(train, "label", output=output, **options))  # noqa: B023
        vote = ", ".join(f"{name} {weight:.2f}" for name, weight in model.predictor.weights.items())
        score = model.evaluate(test).metrics[stick.TASKS[task][1]]
        print_row(f"`{task}`", model.settings["backbone"], score, vote, f"{seconds / 60:.0f}")


if __name__ == "__main__":
    main()
