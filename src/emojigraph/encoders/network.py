"""The shipped transformer, on ONNX Runtime: windows of tokens in, a vector for each out."""

from array import array
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from sentencepiece import SentencePieceProcessor

from emojigraph.execution.parallel import free_cores
from emojigraph.numeric import Floats, Ints
from emojigraph.progress import Progress
from emojigraph.storage.state import Saved

TOPIC = slice(0, 384)
"""The part of a vector that says what a post is about, in the starting model's geometry. Emojis hardly move it."""
TONE = slice(384, 576)
"""The part that says how it feels, from its words and its emojis."""

_BATCH_TOKENS = 320  # a batch's states then stay in the processor's cache
_REMEMBERED = 30_000  # windows, at 3 kB each
_NIBBLES = (np.stack(np.divmod(np.arange(256), 16), 1) - 7.5).astype(np.float32)


class _Runtime:
    """A session, and the vectors that it gave last. Models with the same weights share one."""

    def __init__(self, graph: bytes) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches side by side keep the cores busier
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._recent: OrderedDict[bytes, Floats] = OrderedDict()
        self._lock = Lock()

    def recall(self, keys: list[bytes]) -> dict[bytes, Floats]:
        with self._lock:
            return {key: self._recent[key] for key in keys if key in self._recent}

    def remember(self, vectors: dict[bytes, Floats]) -> None:
        with self._lock:
            self._recent.update(vectors)
            while len(self._recent) > _REMEMBERED:
                self._recent.popitem(last=False)


_runtimes: "WeakValueDictionary[str, _Runtime]" = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Network(Saved):
    name: str
    """A digest of the weights."""
    vocabulary_model: Ints
    table: Ints
    """(pieces, width / 2): two numbers of four bits in each byte."""
    steps: Floats
    """What one step of those numbers is worth, for each piece."""
    emoji_projection: Floats
    """(graph width + 1, width): from an emoji's graph vector to its token. The last row is the bias."""
    graph: Ints
    """The layers, as an ONNX model. Each token's activations are quantized alone, so no post depends on its batch."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("vocabulary", "_runtime")}

    @cached_property
    def vocabulary(self) -> SentencePieceProcessor:
        return SentencePieceProcessor(model_proto=self.vocabulary_model.tobytes(), num_threads=1)

    @cached_property
    def _runtime(self) -> _Runtime:
        return _runtimes.get(self.name) or _runtimes.setdefault(self.name, _Runtime(self.graph.tobytes()))

    def encode(self, windows: list[list[int]], emoji_vectors: Floats) -> Floats:
        """(windows, `TOPIC` and `TONE`). A token past the table is a row of `emoji_vectors`."""
        first = len(self.table)
        emojis = np.einsum("ev,vw->ew", emoji_vectors, self.emoji_projection[:-1]) + self.emoji_projection[-1]
        codes = [hash(vector.tobytes()) for vector in emoji_vectors]
        keys = [array("q", [t if t < first else codes[t - first] for t in window]).tobytes() for window in windows]
        found = self._runtime.recall(keys)
        new = {key: window for key, window in zip(keys, windows, strict=True) if key not in found}

        def run(batch: list[bytes]) -> dict[bytes, Floats]:
            embedded = self._embedded(np.array([new[key] for key in batch]), emojis)
            return dict(zip(batch, self._runtime.session.run(None, {"embedded": embedded})[0], strict=True))

        batches, progress = _of_equal_length(list(new)), Progress("Encoding", len(found) + len(new), len(found))
        pool = ThreadPoolExecutor(free_cores())
        try:
            for vectors in (pool.map if len(batches) > 1 else map)(run, batches):
                self._runtime.remember(vectors)
                found |= vectors
                progress.at(len(found))
        finally:
            pool.shutdown(cancel_futures=True)
        return np.array([found[key] for key in keys], np.float32).reshape(len(keys), TONE.stop)

    def _embedded(self, tokens: Ints, emojis: Floats) -> Floats:
        is_emoji = tokens >= len(self.table)
        pieces = tokens * ~is_emoji
        embedded = _NIBBLES.take(self.table[pieces], 0).reshape(*tokens.shape, -1) * self.steps[pieces, None]
        embedded[is_emoji] = emojis[tokens[is_emoji] - len(self.table)]
        return embedded


def _of_equal_length(keys: list[bytes]) -> list[list[bytes]]:
    """Batches that need no padding. They come in no order, so that the time left can be told."""
    batches = []
    for length, same in groupby(sorted(keys, key=len), len):
        alike, size = list(same), max(8 * _BATCH_TOKENS // length, 1)
        batches += [alike[start : start + size] for start in range(0, len(alike), size)]
    return sorted(batches, key=lambda batch: hash(batch[0]))
