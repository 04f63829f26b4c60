"""Inner loops, which numba compiles once a process has enough work for them.

Loading numba takes half a second, which a command on a few posts should not wait for. Until then the same functions run
as plain Python. To give the same bits either way, a loop names its floats' types, and takes its functions from `math`.
"""

import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_PATIENCE = 300_000  # microseconds of plain Python

_callable: list[tuple[Callable[..., Any], Callable[..., Any]]] = []
"""What compiled code may call, and its source, until numba has been told of it."""
_native: dict[Callable[..., Any], Callable[..., Any]] = {}
_lock = Lock()
_spent = 0.0


def inlined(function: Function) -> Function:
    """For a function that compiled ones call. Python calls it as it is."""
    _callable.append((function, function))
    return function


def compiled(cost: float) -> Callable[[Function], Function]:
    """`cost` is about how many microseconds plain Python takes for each item of the first argument."""

    def decorated(function: Function) -> Function:
        @wraps(function)
        def called(*arguments: Any) -> Any:
            global _spent
            if _spent <= _PATIENCE:
                _spent += cost * (len(arguments[0]) + 10)
            if _spent > _PATIENCE:
                if function not in _native:
                    with _lock:
                        _native[function] = _native.get(function) or _compile(function)
                return _native[function](*arguments)
            with np.errstate(over="ignore"):  # hashes wrap round
                return function(*arguments)

        _callable.append((called, function))
        return cast(Function, called)

    return decorated


def _giving(source: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *types: source


@cache
def _version() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return f"_{zlib.crc32(b''.join(source for source in sources if __name__.encode() in source)):x}"


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    from numba import njit
    from numba.extending import overload

    while _callable:
        name, source = _callable.pop()
        overload(name, strict=False)(_giving(source))
    function.__qualname__ += _version()  # numba itself would not notice a change to a callee in another file
    try:
        return njit(function, nogil=True, cache=True)
    except RuntimeError:  # there is no folder in which to keep the machine code
        return njit(function, nogil=True)
