"""The `emojigraph` command: parse, call, print. This file says how a run ends, and imports little until it can."""

import errno
import io
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from emojigraph.errors import InputError, out_of_memory

_MISTAKE, _INTERRUPTED = 2, 130


def main() -> None:
    signals: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> NoReturn:
        signals.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)  # so that `kill` tidies up as Ctrl-C does
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        from emojigraph.cli import commands

        status = commands.run()
        sys.stdout.flush()
    except BaseException as error:
        # A library that is interrupted while it loads may raise anything in place of KeyboardInterrupt.
        if signals or isinstance(error, KeyboardInterrupt):
            _end(_INTERRUPTED)
        if _is_closed_pipe(error):  # the reader, such as `head`, has all that it wants
            _end(0)
        if message := _message(error):
            _end(_MISTAKE, message)
        raise
    _end(status or 0)


def _is_closed_pipe(error: BaseException) -> bool:
    """typer and rich turn it into an exit, and Windows calls it an invalid argument."""
    cause = error.__context__ if isinstance(error, SystemExit) else error
    return isinstance(cause, OSError) and (
        cause.errno == errno.EPIPE or (os.name == "nt" and cause.errno == errno.EINVAL and not cause.filename)
    )


def _message(error: BaseException) -> str | None:
    """What to tell of an error that the user can mend."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    if hasattr(error, "format_message"):  # typer's usage errors, whose class it does not export
        return f"{error.format_message()}\nSee emojigraph {' '.join(sys.argv[1:2])} --help."
    return out_of_memory(error)


def _end(status: int, message: str = "") -> NoReturn:
    if message or status == _INTERRUPTED:
        with suppress(OSError):
            print(message or "Interrupted.", file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python's last flush must not fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
