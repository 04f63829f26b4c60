"""A run's state on disk, so that an interrupted run goes on where it stopped."""

import json
import math
import time
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor
from torch.optim import Optimizer

from emojigraph.progress import log
from emojigraph.storage.files import atomic

_EVERY = 5.0  # seconds
_TIME_SHARE = 0.03


def moments_of(optimizer: Optimizer) -> dict[str, Tensor]:
    moments = optimizer.state_dict()["state"]
    return {f"adam.{i}.{name}": value for i, state in moments.items() for name, value in state.items()}


def restore_moments(optimizer: Optimizer, tensors: dict[str, Tensor]) -> None:
    moments: dict[int, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        if key.startswith("adam."):
            _, number, name = key.split(".")
            moments.setdefault(int(number), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})


class Checkpoint:
    """`fingerprint` names the input and the settings, so that no run resumes from another's state."""

    def __init__(self, destination: Path | None, fingerprint: str) -> None:
        self._path = destination and destination.with_name(f"{destination.name}.{fingerprint[:12]}.checkpoint")
        self._due = time.monotonic() + _EVERY

    def load(self) -> tuple[dict[str, Tensor], Any] | None:
        if not (self._path and self._path.exists()):
            return None
        try:
            with safetensors.safe_open(self._path, "pt") as file:
                return {name: file.get_tensor(name) for name in file.keys()}, json.loads(file.metadata()["log"])  # noqa: SIM118
        except safetensors.SafetensorError:
            return None

    @property
    def is_due(self) -> bool:
        return bool(self._path) and time.monotonic() > self._due

    def save(self, tensors: dict[str, Tensor], history: Any) -> None:
        if self._path:
            started = time.monotonic()
            try:
                with atomic(self._path) as part:
                    safetensors.torch.save_file(tensors, part, {"log": json.dumps(history)})
            except (OSError, safetensors.SafetensorError) as error:
                log.warning("Could not write a checkpoint, so an interrupt would lose this run: %s", error)
                self._due = math.inf
                return
            self._due = time.monotonic() + max(_EVERY, (time.monotonic() - started) / _TIME_SHARE)

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
