"""What an object saves: settings that JSON can hold, and arrays."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Self, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from emojigraph.numeric import Floats


@dataclass(frozen=True)
class State:
    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def with_part(self, name: str, part: "State") -> "State":
        arrays = {f"{name}.{key}": array for key, array in part.arrays.items()}
        return State(self.settings | {name: part.settings}, self.arrays | arrays)

    def with_parts(self, **parts: Any) -> "State":
        """With the state of each object that is not None."""
        state = State(self.settings | dict.fromkeys(parts), self.arrays)
        for name, part in parts.items():
            state = state if part is None else state.with_part(name, part.state())
        return state

    def part(self, name: str) -> "State":
        prefix = f"{name}."
        arrays = {key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)}
        return State(self.settings.get(name, {}), arrays)


class Saved:
    """A dataclass whose state is its fields, by name: arrays, lists of strings, other such objects, or JSON."""

    def state(self) -> State:
        state = State({})
        for each in fields(self):  # type: ignore[arg-type]
            value = getattr(self, each.name)
            if hasattr(value, "state"):
                state = state.with_parts(**{each.name: value})
            elif each.type == dict[str, Floats]:
                state = state.with_part(each.name, State({}, {name: _smallest(array) for name, array in value.items()}))
            elif each.type == list[str] or isinstance(value, np.ndarray):
                state.arrays[each.name] = pack_strings(value) if isinstance(value, list) else _smallest(value)
            else:
                state.settings[each.name] = value
        return state

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(**{each.name: restored(state, each.name, each.type) for each in fields(cls)})  # type: ignore[arg-type]


def restored(state: State, name: str, kind: Any) -> Any:
    """One field of a `Saved`, given its type."""
    if (array := state.arrays.get(name)) is not None:
        return unpack_strings(array) if kind == list[str] else _widened(array)
    if kind == dict[str, Floats]:
        return {key: _widened(array) for key, array in state.part(name).arrays.items()}
    if (value := state.settings.get(name, {})) is None:
        return None
    if saved := next((option for option in (kind, *get_args(kind)) if hasattr(option, "restore")), None):
        return saved.restore(state.part(name))
    return tuple(value) if get_origin(kind) is tuple else value


def _smallest(array: NDArray[Any]) -> NDArray[Any]:
    """In half precision, if that loses nothing."""
    if array.dtype != np.float32:
        return array
    halved = array.clip(-6e4, 6e4).astype(np.float16)
    return halved if np.array_equal(halved, array) else array


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(np.float32) if array.dtype == np.float16 else array


def pack_strings(strings: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(strings, ensure_ascii=False, separators=(",", ":")).encode(), np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    return json.loads(packed.tobytes())
