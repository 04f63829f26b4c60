"""Chinese runs into words, with a lexicon's terms kept whole."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

END = "\ue000"
"""Parts one run from the next. It is a private-use character, so no run of Chinese holds it."""

_CHUNK = 5000  # runs


class Segmenter:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = sorted(terms, key=len)

    @cached_property
    def _jieba(self) -> Any:
        """Loaded at the first Chinese text, since the dictionary takes a tenth of a second."""
        import rjieba

        jieba = rjieba.Jieba()
        for term in self._terms:
            # Often enough to beat its own parts, but not so often that a short term breaks up the words around it.
            jieba.add_word(term, max(jieba.suggest_freq(term), 10 ** min(len(term), 4)), "n")
        return jieba

    def cut(self, run: str) -> list[str]:
        return self._jieba.cut(run) if len(run) > 1 else [run]

    def cut_many(self, runs: list[str]) -> Iterator[list[str]]:
        """The words of many runs, a stretch at a time, with `END` after each run's."""
        chunks = [END.join(runs[start : start + _CHUNK]) + END for start in range(0, len(runs), _CHUNK)]
        if len(chunks) < 2:
            yield from map(self.cut, chunks)
        else:
            with ThreadPoolExecutor(2) as pool:
                yield from pool.map(self._jieba.cut, chunks)
