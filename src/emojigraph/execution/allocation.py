"""Making very many small objects, and giving memory back."""

import ctypes
import gc
import sys


class bulk_allocation:
    """Pause the cycle collector while a list or a dict is made for each post. It would take most of the time."""

    __slots__ = ("_was_on",)

    def __enter__(self) -> None:
        self._was_on = gc.isenabled()
        if self._was_on:  # else another thread paused it, and could resume it just before our pause
            gc.disable()

    def __exit__(self, *error: object) -> None:
        if self._was_on:
            gc.enable()


def release_freed() -> None:
    """glibc keeps what threads have freed, which after a large corpus is gigabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
