"""The `emojigraph` command: parse, call, print."""

import io
import logging
import os
import sys
from typing import NoReturn

import typer

from emojigraph.cli import exploring, learning, predicting, reading, studying, vectors
from emojigraph.errors import InputError
from emojigraph.progress import log

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    learning.train,
    predicting.predict,
    predicting.evaluate,
    exploring.explain,
    exploring.report,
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


def _stop(message: str, status: int = 2) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    try:
        status = app(prog_name="emojigraph", standalone_mode=False)
        sys.stdout.flush()
    except InputError as error:
        _stop(str(error))
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Python's last flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    except (KeyboardInterrupt, typer.Abort):
        _stop("Interrupted.", 130)
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer's usage errors, whose class it does not export
            raise
        _stop(f"{error.format_message()}\nSee emojigraph {' '.join(sys.argv[1:2])} --help.")
    sys.exit(status)
