"""`mapped` on Ray Data. The posts are read here and sent out, so the cluster needs no shared disk."""

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from emojigraph.errors import InputError, require

_BATCHES_PER_CORE = 4
_MOST_BATCHES = 256  # in a round; they and their results are in memory at once


@contextmanager
def on_ray(address: str | None) -> Iterator[None]:
    """Within this block, tokenizing, counting edges, embedding and predicting run on a Ray cluster.

    `address` is the cluster's, or "local" for one on this machine that lasts as long as the block. With None, the
    block runs as usual.
    """
    if address is None:
        yield
        return
    require("ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    from emojigraph.parallel import using

    is_ours = not ray.is_initialized()
    if is_ours:
        _connect(address)
    try:
        with using(_in_rounds):
            yield
    finally:
        if is_ours:
            ray.shutdown()


def _connect(address: str) -> None:
    import ray

    local: dict[str, Any] = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except (ConnectionError, ValueError) as error:
        raise InputError(f'Cannot join a Ray cluster at "{address}". Give HOST:PORT, or local.') from error


def _in_rounds(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """A few batches for each core at a time. Ray runs a batch again if its worker dies."""
    import ray

    work, items = partial(_work, [ray.put(pickle.dumps(function))]), map(pickle.dumps, items)
    size = min(_BATCHES_PER_CORE * max(int(ray.cluster_resources().get("CPU", 0)), 1), _MOST_BATCHES)
    while rows := [{"item": item} for item in islice(items, size)]:
        posts = ray.data.from_items(rows, override_num_blocks=len(rows))
        posts.context.execution_options.preserve_order = True
        posts.context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        for row in posts.map(work).iter_rows():
            if isinstance(result := pickle.loads(row["result"]), InputError):
                raise result
            yield result


@lru_cache(1)
def _function(reference: Any) -> Callable[[Any], Any]:
    import ray

    return pickle.loads(ray.get(reference))


def _work(references: list[Any], row: dict[str, bytes]) -> dict[str, bytes]:
    from emojigraph.parallel import using

    try:
        with using(map):
            result = _function(references[0])(pickle.loads(row["item"]))
    except InputError as error:
        result = error
    return {"result": pickle.dumps(result)}
