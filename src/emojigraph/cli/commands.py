"""The commands, and the arguments as they reach them."""

import logging
import os
import sys
from itertools import pairwise

import typer

from emojigraph.cli import exploring, learning, predicting, reading, studying, vectors
from emojigraph.progress import log

app = typer.Typer(
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    learning.train,
    predicting.predict,
    predicting.evaluate,
    predicting.review,
    exploring.explain,
    exploring.report,
    exploring.themes,
    exploring.models,
    exploring.serve,
    reading.inspect,
    reading.tokenize,
    learning.pretrain,
    vectors.embed,
    vectors.similar,
    vectors.export,
    studying.study,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _root(context: typer.Context, version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Learn what emojis mean in your posts, and predict with them."""
    if version:
        from importlib.metadata import version as version_of

        print(f"emojigraph {version_of('emojigraph')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def _as_typed(arguments: list[str]) -> list[str]:
    """Under a locale that is not UTF-8, an emoji arrives as escaped bytes. A path must stay so, to be found again."""

    def is_path(before: str, argument: str) -> bool:
        return before in ("-o", "--output", "--errors") or argument.startswith("--output=") or os.path.exists(argument)  # noqa: PTH110

    return [
        argument if is_path(before, argument) else argument.encode(errors="surrogateescape").decode(errors="replace")
        for before, argument in pairwise(["", *arguments])
    ]


def run() -> int | None:
    """Run the command that `sys.argv` names. Returns any exit status."""
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    # Given no arguments, typer would fetch them itself, and on Windows expand a post's `*`, `~` and `$name`.
    return app(
        _as_typed(sys.argv[1:]) if os.name == "posix" else sys.argv[1:], prog_name="emojigraph", standalone_mode=False
    )
