"""Chinese runs into words, with a lexicon's terms kept whole."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from emojigraph.execution.parallel import on_threads

_END = "\ue000"  # a private-use character, so no run of Chinese holds it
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
        """The words of each run. Many go to the segmenter at once, since it lets other threads run meanwhile."""
        chunks = [_END.join(runs[start : start + _CHUNK]) + _END for start in range(0, len(runs), _CHUNK)]
        for words in on_threads(self._jieba.cut, chunks) if len(chunks) > 1 else map(self._jieba.cut, chunks):
            start = 0
            while start < len(words):
                yield words[start : (end := words.index(_END, start))]
                start = end + 1
