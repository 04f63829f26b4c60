"""Texts' vectors on disk, so that a slow encoder sees each text once."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing

import numpy as np

from emojigraph.numeric import Floats
from emojigraph.storage.files import cache_folder

_CHUNK = 4000  # texts; an interrupt loses no more


def cached(encoder: str, texts: list[str], encode: Callable[[list[str]], Floats]) -> Floats:
    """Each text's vector. `encoder` names the model and its settings. Texts are stored only as hashes."""
    if not texts:
        return encode(texts)
    path = cache_folder("encoded") / f"{hashlib.sha256(encoder.encode()).hexdigest()[:32]}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
    with closing(sqlite3.connect(path, timeout=60)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        rows = {
            text: database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()
            for text, key in keys.items()
        }
        found = {text: row[0] for text, row in rows.items() if row}
        new = [text for text in keys if text not in found]
        for start in range(0, len(new), _CHUNK):
            chunk = new[start : start + _CHUNK]
            found.update(zip(chunk, (vector.tobytes() for vector in encode(chunk)), strict=True))
            with database:
                database.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)", ((keys[t], found[t]) for t in chunk)
                )
    return np.stack([np.frombuffer(found[text], np.float32) for text in texts])
