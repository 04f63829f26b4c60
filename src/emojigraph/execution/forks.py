"""polars' threads do not survive a fork, and a child that waited for them would wait for ever."""

import os
import sys

from emojigraph.errors import InputError

_THREAD_NAMES = ("polars-0", "async-executor", "tokio-")  # polars starts them for its first large job
_THREADS = "/proc/self/task"

_called = _awake_at_fork = _stranded = False


def check_not_forked() -> None:
    """Call this where posts first reach polars."""
    global _called
    _called = True
    if _stranded:
        raise InputError(
            "This process was forked after polars had been used, and would hang. "
            'Start workers with spawn instead: multiprocessing.get_context("spawn").'
        )


def watch() -> None:
    if sys.platform != "win32":
        os.register_at_fork(before=_before, after_in_child=_in_child)


def _before() -> None:
    """Linux names the threads. Elsewhere, any call of ours is taken to have started them."""
    global _awake_at_fork
    try:
        _awake_at_fork = "polars" in sys.modules and any(map(_is_of_polars, os.listdir(_THREADS)))  # noqa: PTH208
    except OSError:
        _awake_at_fork = _called


def _is_of_polars(thread: str) -> bool:
    try:
        with open(f"{_THREADS}/{thread}/comm", encoding="latin-1") as name:  # noqa: PTH123
            return name.read().startswith(_THREAD_NAMES)
    except OSError:  # it has just ended
        return False


def _in_child() -> None:
    global _stranded
    _stranded = _stranded or _awake_at_fork
