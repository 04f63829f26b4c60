"""A continuous time axis, whose step suits the span in which most posts lie."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.numeric import Floats, Ints

_MOST_PERIODS, _BULK = 62, 0.9
_DAY = 86_400_000  # milliseconds


class Step(NamedTuple):
    name: str
    every: str
    form: str
    days: float


_STEPS = (
    Step("minute", "1m", "%Y-%m-%d %H:%M", 1 / 1440),
    Step("ten minutes", "10m", "%Y-%m-%d %H:%M", 1 / 144),
    Step("hour", "1h", "%Y-%m-%d %H:%M", 1 / 24),
    Step("six hours", "6h", "%Y-%m-%d %H:%M", 1 / 4),
    Step("day", "1d", "%Y-%m-%d", 1),
    Step("week", "1w", "%Y-%m-%d", 7),
    Step("month", "1mo", "%Y-%m", 30.4),
    Step("quarter", "1q", "%Y Q%q", 91.3),
    Step("year", "1y", "%Y", 365.2),
    Step("ten years", "10y", "%Y", 3652),
)


@dataclass(frozen=True)
class Periods:
    step: str
    names: list[str]
    """Each one's start, whether or not it has posts."""
    of_posts: Ints
    """-1 for a post with no time, or with one far from the others'."""
    strays: pl.Series
    """Those far times."""

    @classmethod
    def of(cls, times: pl.Series) -> "Periods":
        days = times.dt.epoch("ms").cast(pl.Float64).to_numpy() / _DAY
        first, last = _bulk(np.sort(days[~np.isnan(days)]))
        reach = max(last - first, 1)
        is_near = (days >= first - reach) & (days <= last + reach)
        span, shortest = np.ptp(days[is_near]), 0 if (days[is_near] % 1).any() else 1  # bare dates have no hours
        step = next((one for one in _STEPS if one.days >= max(span / _MOST_PERIODS, shortest)), _STEPS[-1])
        starts = times.dt.truncate(step.every)
        near = starts.filter(is_near).sort()
        axis = pl.datetime_range(near[0], near[-1], step.every, eager=True).cast(starts.dtype)
        places = axis.dt.epoch("ms").to_numpy().searchsorted(starts.dt.epoch("ms").fill_null(0).to_numpy())
        names = axis.dt.to_string(step.form).to_list()
        return cls(step.name, names, np.where(is_near, places, -1), times.filter(~is_near).drop_nulls().sort())


def _bulk(ordered: Floats) -> tuple[float, float]:
    """The ends of the shortest span that holds most of the values."""
    inside = int(np.ceil(_BULK * len(ordered)))
    first = (ordered[inside - 1 :] - ordered[: len(ordered) - inside + 1]).argmin()
    return ordered[first], ordered[first + inside - 1]
