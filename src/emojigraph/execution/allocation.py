"""Making very many small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def bulk_allocation() -> Iterator[None]:
    """Pause the cycle collector while a list or a dict is made for each post. It would take most of the time."""
    if was_on := gc.isenabled():  # else another thread paused it, and could resume it just before our pause
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
