"""Output files appear whole or not at all, and never replace a file that someone else wrote or edited."""

import hashlib
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

from emojigraph.errors import InputError
from emojigraph.progress import log

PathLike = str | os.PathLike[str]


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("EMOJIGRAPH_CACHE") or user_cache_path("emojigraph")) / name


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sibling(path: Path) -> Path:
    """An unused name beside the path, from which a rename is atomic."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")


def flush(path: Path) -> None:
    """Have the file on the disk before it is renamed, or a power cut could leave an empty one under the name."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def keep_access(old: Path, new: Path) -> None:
    """Give a file the mode and the group of the one that it replaces, if there is one."""
    with suppress(OSError):  # some file systems have neither
        if old.is_file():
            shutil.copymode(old, new)
            if sys.platform != "win32":
                os.chown(new, -1, old.stat().st_gid)


@contextmanager
def _part(path: Path) -> Iterator[Path]:
    """An empty file beside the path. Until it has the mode of a file that is there, only its owner may read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = sibling(path)
    try:
        part.touch(0o600 if path.is_file() else 0o666)
        yield part
    finally:
        part.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` once the block ends well."""
    with _part(path) as part:
        yield part
        flush(part)
        keep_access(path, part)
        part.replace(path)


@contextmanager
def writing(destination: PathLike) -> Iterator[None]:
    """A full or read-only disk is told under the name that the user gave, not that of a part."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(destination)) from error


def nearby(path: Path) -> Iterator[Path]:
    """Names for a result that cannot take its own: `out-2.csv`, `out-3.csv` and so on."""
    return (path.with_stem(f"{path.stem}-{number}") for number in count(2))


@dataclass(frozen=True)
class Output:
    """A file that the user named."""

    name: PathLike
    overwrite: bool = False
    receipts: Path | None = None
    """A folder for its receipt, beside the cache's, so that a copy of both is known on any machine."""

    def __post_init__(self) -> None:
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"{self.name} is not a file. Give the name of a file to write.")

    @cached_property
    def path(self) -> Path:
        return Path(self.name).expanduser().resolve()

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def refusal(self) -> str:
        return f"{self.name} exists, and is not as emojigraph wrote it. --overwrite replaces it."

    def is_free(self, result: str | None = None) -> bool:
        """Whether nothing is lost by replacing it: it is empty, as we last wrote it, or has the digest `result`."""
        if not self.path.is_file():
            return not self.path.exists()
        if self.overwrite or not (before := self.path.stat()).st_size:
            return True
        known = {result}
        for receipt in self._receipt_paths():
            with suppress(OSError):
                known.add(receipt.read_text("ascii", "replace"))
        return digest(self.path) in known and self.path.stat().st_mtime_ns == before.st_mtime_ns

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """Like `atomic`. What the name holds is judged only at the end, as it may change or prove to be the same."""
        with writing(self.name), _part(self.path) as part:
            with part.open("wb") as file:
                yield file
            flush(part)
            result = digest(part)
            keep_access(self.path, part)
            if problem := self._place(part, result):
                raise InputError(f"{problem} The result is in {self._keep_nearby(part, result)}.")
        log.info("Wrote %s", self.name)
        for receipt in self._receipt_paths():
            # With no receipt, the only cost is that another result will need --overwrite.
            with suppress(OSError), atomic(receipt) as part:
                part.write_text(result, "ascii")

    def write_text(self, text: str) -> None:
        with self.opened() as file:
            file.write(text.encode())

    def _receipt_paths(self) -> list[Path]:
        """Where the digest of what we last wrote is kept. CSV and text files have no room for a mark."""
        cached = cache_folder("written") / hashlib.sha256(os.fsencode(self.path)).hexdigest()
        return [cached, self.receipts / f"{self.path.name}.sha256"] if self.receipts else [cached]

    def _place(self, part: Path, result: str) -> str | None:
        """Give the part its name, or say why not."""
        try:
            if not self.is_free(result):
                return self.refusal
            part.replace(self.path)
        except OSError as error:  # on Windows, a file that Excel has open
            return f"{self.name}: {error.strerror}."
        return None

    def _keep_nearby(self, part: Path, result: str) -> Path:
        for path in nearby(self.path):
            if not os.path.lexists(path):
                return part.rename(path)
            with suppress(OSError):
                if path.is_file() and digest(path) == result:
                    break
        return path
