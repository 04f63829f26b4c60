"""`mapped` on Ray Data. The posts are read here and sent out, so the cluster needs no shared disk."""

import logging
import os
import pickle
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from emojigraph.errors import InputError, require

_SWITCH = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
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
    from emojigraph.execution.parallel import using

    with _connected(address), using(_in_rounds):
        yield


@contextmanager
def _connected(address: str) -> Iterator[None]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    with ExitStack() as stack:
        if not ray.is_initialized():
            options = stack.enter_context(_on_loopback()) if address == "local" else {}
            _check_reachable(address)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
            except (ConnectionError, RuntimeError, ValueError) as error:
                reason = str(error).strip().splitlines()[0]
                raise InputError(f'Cannot use the Ray cluster "{address}": {reason}') from error
            stack.callback(ray.shutdown)
        yield


@contextmanager
def _on_loopback() -> Iterator[dict[str, Any]]:
    """Ray listens on every interface unless its switch is off, both here and in the processes that it starts."""
    from ray._private import ray_constants

    was_on, ray_constants.ENABLE_RAY_CLUSTER, os.environ[_SWITCH] = ray_constants.ENABLE_RAY_CLUSTER, False, "0"
    try:
        yield {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    finally:
        ray_constants.ENABLE_RAY_CLUSTER, os.environ[_SWITCH] = was_on, str(int(was_on))


def _check_reachable(address: str) -> None:
    """Ray would keep trying for minutes."""
    if address in ("auto", "local"):
        return
    host, _, port = address.rpartition(":")
    if not host or not port.isdigit() or int(port) > 65535 or "/" in host:
        raise InputError(f'--ray takes HOST:PORT, auto or local, not "{address}".')
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError:
        raise InputError(f"No Ray cluster answers at {address}. Start it with: ray start --head") from None


def _in_rounds(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """A few batches for each core at a time. Ray runs a batch again if its worker dies."""
    import ray

    work, items = partial(_work, [ray.put(ray.cloudpickle.dumps(function))]), map(pickle.dumps, items)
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
    from emojigraph.execution.parallel import using

    try:
        with using(map):
            result = _function(references[0])(pickle.loads(row["item"]))
    except InputError as error:
        result = error
    return {"result": pickle.dumps(result)}
