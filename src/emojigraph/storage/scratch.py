"""Node features, which are too many for a laptop's memory once there are millions of posts."""

from collections.abc import Iterable
from tempfile import TemporaryFile

import numpy as np

from emojigraph.numeric import Floats

_IN_MEMORY = 250_000_000  # bytes


def stored(batches: Iterable[Floats]) -> Floats:
    """The batches' rows and then a row of zeros, in half precision. Many are mapped from a file that has no name."""
    with TemporaryFile() as file:
        for batch in batches:
            file.write(batch.astype(np.float16).tobytes())
        file.write(np.zeros(batch.shape[1], np.float16).tobytes())
        size = file.tell()
        file.seek(0)
        values = (
            np.memmap(file, np.float16, "r+")
            if size > _IN_MEMORY
            else np.frombuffer(bytearray(file.read()), np.float16)
        )
    return np.asarray(values).reshape(-1, batch.shape[1])
