"""What was made of each piece of text, kept from call to call, since most pieces come again."""

from collections.abc import Callable
from itertools import chain
from typing import Any, Generic, TypeVar

from emojigraph.execution.allocation import bulk_allocation

Item = TypeVar("Item")

_MOST, _LONGEST = 300_000, 24  # pieces and tokens, at 300 bytes each; characters


class _ByToken(dict[str, tuple[Item, ...]]):
    def __init__(self, read: Callable[[str], tuple[Item, ...]]) -> None:
        self._read = read

    def __missing__(self, token: str) -> tuple[Item, ...]:
        return self.setdefault(token, self._read(token)) if len(token) <= _LONGEST else self._read(token)


class Memory(Generic[Item]):
    """`cut` gives the tokens of each of some pieces, and `read` gives a token's items."""

    def __init__(self, cut: Callable[[list[str]], list[list[str]]], read: Callable[[str], tuple[Item, ...]]) -> None:
        self._cut, self._read = cut, read
        self._pieces: dict[str, tuple[Item, ...]] = {}
        self._tokens = _ByToken(read)

    def __call__(self, pieces: list[str]) -> list[tuple[Item, ...]]:
        """The items of each piece."""
        found: list[Any] = list(map(self._pieces.get, pieces))
        if None not in found:
            return found
        if len(self._pieces) + len(self._tokens) > _MOST:
            self._pieces, self._tokens = {}, _ByToken(self._read)
        new, known, by_token = (
            [i for i, items in enumerate(found) if items is None],
            self._pieces,
            self._tokens.__getitem__,
        )
        with bulk_allocation():
            for i, tokens in zip(new, self._cut([pieces[i] for i in new]), strict=True):
                found[i] = (
                    self._read(tokens[0]) if len(tokens) == 1 else tuple(chain.from_iterable(map(by_token, tokens)))
                )
                if len(pieces[i]) <= _LONGEST:
                    known[pieces[i]] = found[i]
        return found
