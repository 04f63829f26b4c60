"""Work that grows with the posts goes through `mapped`, a batch at a time: on two threads, or on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice, pairwise
from typing import Any, TypeVar

import numpy as np

from emojigraph.numeric import Ints

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

BATCH_BYTES = 8_000_000
_ROW_BYTES = 50  # a post takes as much memory as this much text, however short it is
_THREADS = 2  # about half of the work holds Python's lock, so a third would only add memory


def on_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, reading only a few items ahead."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    items = chain(iter(first), items)
    del first
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(_THREADS, initializer=_mapper.set, initargs=(map,))
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


_mapper: ContextVar[Mapper] = ContextVar("mapper", default=on_threads)


@contextmanager
def using(mapper: Mapper) -> Iterator[None]:
    token = _mapper.set(mapper)
    try:
        yield
    finally:
        _mapper.reset(token)


def mapped(function: Callable[[Item], Result], items: Iterable[Item], threads: bool = True) -> Iterator[Result]:
    """The function's result for each item, in order. `threads` is off for work that fills every core by itself."""
    mapper, threads = _mapper.get(), threads and not (isinstance(items, list) and len(items) < 2)
    return map(function, items) if mapper is on_threads and not threads else mapper(function, items)


def free_cores() -> int:
    """Those that one batch may fill: one, where other batches run beside it, as on a cluster."""
    if _mapper.get() is map:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batches(sizes: Ints, most_bytes: int | None = None) -> list[slice]:
    """Stretches of rows of about equal size, given each row's bytes. There is always one at least."""
    ends = (sizes + _ROW_BYTES).cumsum(dtype=np.int64)
    total = int(ends[-1]) if len(ends) else 0
    count = total // (most_bytes or BATCH_BYTES) + 1
    count += -count % _THREADS if count > 1 else 0
    cuts = np.unique(ends.searchsorted(np.arange(1, count) * total // count) + 1).tolist() if count > 1 else []
    return [slice(start, end) for start, end in pairwise([0, *(cut for cut in cuts if cut < len(ends)), len(ends)])]
