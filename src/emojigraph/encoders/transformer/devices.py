"""Where torch runs, and in what precision."""

import copy
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch

from emojigraph.errors import InputError
from emojigraph.execution.spinning import TOO_LATE_FOR_TORCH


def choose(name: str | None) -> torch.device:
    """The named device, or the best one present."""
    if TOO_LATE_FOR_TORCH:
        _stop_spinning()
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
    present += [f"cuda:{i}" for i in range(torch.cuda.device_count())]
    if name not in present:
        raise InputError(f'There is no device "{name}" here. Use --device {" or ".join(present)}.')
    return torch.device(name)


@cache
def _stop_spinning() -> None:
    """GNU OpenMP hardly spins once it has more threads than there are cores, so give it some that sleep for ever."""

    def hold_a_team() -> None:
        torch.ones(1 << 20)  # large enough to be filled in parallel
        threading.Event().wait()

    if sys.platform == "linux" and (team := torch.get_num_threads() - 1):
        for _ in range(len(os.sched_getaffinity(0)) // team):
            threading.Thread(target=hold_a_team, daemon=True).start()


def fast_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the processor multiplies it natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """On a GPU, several of torch's usual kernels add in no fixed order. Ask for those that keep to one."""
    asks = device.type == "cuda" and not torch.are_deterministic_algorithms_enabled()
    if asks:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        if asks:
            torch.use_deterministic_algorithms(False)


def for_inference(model: Any) -> Any:
    """A copy of a transformer in the precision that is quickest here."""
    return copy.deepcopy(model).to(fast_dtype(model.device)).eval()
