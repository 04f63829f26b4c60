"""The `emojigraph` command: parse, call, print."""

import errno
import io
import logging
import os
import signal
import sys
from itertools import pairwise
from typing import NoReturn

import typer

from emojigraph.cli import exploring, learning, predicting, reading, studying, vectors
from emojigraph.errors import InputError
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


def _as_typed(arguments: list[str]) -> list[str]:
    """Under a locale that is not UTF-8, an emoji arrives as escaped bytes. A path must stay so, to be found again."""

    def is_path(before: str, argument: str) -> bool:
        return before in ("-o", "--output", "--errors") or argument.startswith("--output=") or os.path.exists(argument)  # noqa: PTH110

    return [
        argument if is_path(before, argument) else argument.encode(errors="surrogateescape").decode(errors="replace")
        for before, argument in pairwise(["", *arguments])
    ]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` tidies up as Ctrl-C does
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    try:
        status = app(
            _as_typed(sys.argv[1:]) if os.name == "posix" else None, prog_name="emojigraph", standalone_mode=False
        )
        sys.stdout.flush()
    except InputError as error:
        _stop(str(error))
    except OSError as error:
        # Windows calls a closed pipe an invalid argument.
        closed = error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL and not error.filename)
        if not error.filename:  # Python's last flush must not fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not closed:
            _stop(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        status = 0  # the reader, such as `head`, has all that it wants
    except MemoryError:
        _stop("Out of memory. Close other programs, or use part of the file.")
    except (KeyboardInterrupt, typer.Abort):
        _stop("Interrupted.", 130)
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer's usage errors, whose class it does not export
            raise
        _stop(f"{error.format_message()}\nSee emojigraph {' '.join(sys.argv[1:2])} --help.")
    sys.exit(status)
