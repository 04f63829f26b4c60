"""Making very many small objects."""

import gc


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
