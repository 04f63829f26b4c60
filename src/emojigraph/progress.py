"""Progress goes to the `emojigraph` logger, which the command shows on standard error."""

import logging
import time

log = logging.getLogger("emojigraph")


class Progress:
    """Logs how far a long loop is, and the time left, every few seconds."""

    def __init__(self, what: str, total: int, done: int = 0, every: float = 10.0) -> None:
        self._what, self._total, self._first, self._every = what, total, done, every
        self._started = self._logged = time.monotonic()

    def at(self, done: int) -> None:
        now = time.monotonic()
        if now - self._logged < self._every or not self._first < done < self._total:
            return
        self._logged = now
        left = (now - self._started) * (self._total - done) / (done - self._first)
        remaining = f"{left / 60:.0f} min" if left > 90 else f"{left:.0f} s"
        log.info("%s: %s of %s, about %s left", self._what, f"{done:,}", f"{self._total:,}", remaining)
