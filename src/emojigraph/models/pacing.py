"""A slow model goes through its posts a few seconds' work at a time, and says how far it is."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from emojigraph.progress import Progress, log
from emojigraph.tables.table import Table
from emojigraph.text.batches import Texts, batches_of

Posts = TypeVar("Posts", bound=Table | Texts)

_BYTES = 200_000


def paced(batches: Iterable[Posts], total: int | None, quicker: str | None) -> Iterator[Posts]:
    """`quicker` names a ready model that would do the same job sooner."""
    progress, done = Progress("Predicting", total), 0
    for batch in batches:
        for part in _parts(batch):
            yield part
            done += len(part)
            if progress.at(done) and quicker:
                log.warning("For so many posts, the model %s is far quicker, and somewhat less accurate.", quicker)
                quicker = None


def _parts(batch: Posts) -> Iterable[Posts]:
    if isinstance(batch, Table):
        return batch.batches(_BYTES)  # type: ignore[return-value]
    return (batch[rows] for rows in batches_of(batch, _BYTES))  # type: ignore[misc]
