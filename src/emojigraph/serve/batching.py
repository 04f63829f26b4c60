"""Answer the small requests that wait together with one call, which costs little more than one of them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import Any

from emojigraph.models.model import Model

_SMALL_POSTS, _SMALL_CHARACTERS = 50, 10_000


class Batcher:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._thread = ThreadPoolExecutor(1)  # its own, since large requests can fill the usual pool
        self._waiting: list[tuple[list[str], asyncio.Future[Any]]] = []
        self._worker: asyncio.Task[None] | None = None

    @staticmethod
    def takes(texts: list[str]) -> bool:
        """A large request goes alone, so that it holds up no one else."""
        return len(texts) <= _SMALL_POSTS and sum(map(len, texts)) <= _SMALL_CHARACTERS

    async def predict(self, texts: list[str]) -> list[Any]:
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, answer))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await answer

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            posts = [text for texts, _ in batch for text in texts]
            call = asyncio.get_running_loop().run_in_executor(self._thread, self._model.predict, posts)
            await asyncio.wait([call])
            spans = pairwise(accumulate((len(texts) for texts, _ in batch), initial=0))
            for (_, answer), (start, end) in zip(batch, spans, strict=True):
                if answer.cancelled():
                    continue
                if error := call.exception():
                    answer.set_exception(error)
                else:
                    answer.set_result(call.result()[start:end])
