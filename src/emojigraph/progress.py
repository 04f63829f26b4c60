"""Progress goes to the `emojigraph` logger, which the command shows on standard error."""

import logging
import time

log = logging.getLogger("emojigraph")


class Progress:
    """Logs how far a long loop is, and the time left, every few seconds."""

    def __init__(self, what: str, total: int | None, done: int = 0, every: float = 10.0) -> None:
        self._what, self._total, self._first, self._every = what, total, done, every
        self._started = self._logged = time.monotonic()

    def at(self, done: int) -> bool:
        """Whether a line was due."""
        now = time.monotonic()
        if now - self._logged < self._every or not self._first < done < (self._total or done + 1):
            return False
        self._logged, rate = now, (done - self._first) / (now - self._started)
        if self._total is None:
            log.info("%s: %s so far, %s a second", self._what, f"{done:,}", f"{rate:,.0f}")
            return True
        left = (self._total - done) / rate
        remaining = f"{left / 60:.0f} min" if left > 90 else f"{left:.0f} s"
        log.info("%s: %s of %s, about %s left", self._what, f"{done:,}", f"{self._total:,}", remaining)
        return True
