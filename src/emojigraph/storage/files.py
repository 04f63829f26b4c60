"""Output files appear whole or not at all, and never replace a file that someone else wrote or edited."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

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


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` once the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = sibling(path)
    try:
        yield part
        flush(part)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


@contextmanager
def writing(destination: PathLike) -> Iterator[None]:
    """A full or read-only disk is told under the name that the user gave, not that of a part."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(destination)) from error


def _receipt(path: Path) -> Path:
    """Where the digest of what we last wrote to a path is kept. CSV and text files have no room for a mark."""
    return cache_folder("written") / hashlib.sha256(os.fsencode(path)).hexdigest()


def check_output(destination: PathLike) -> Path:
    """The resolved path, if it is free or holds an unedited result of ours."""
    path = Path(destination).expanduser().resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{destination} is not a file. Give the name of a file to write.")
    if path.exists() and path.stat().st_size:
        receipt = _receipt(path)
        if not (receipt.exists() and receipt.read_text("ascii") == digest(path)):
            raise InputError(
                f"{destination} exists, and is not as emojigraph wrote it. Choose another name, or delete it first."
            )
    return path


@contextmanager
def output(destination: PathLike) -> Iterator[Path]:
    """Like `atomic`, for a file that the user named."""
    path = check_output(destination)
    with writing(destination), atomic(path) as part:
        yield part
    log.info("Wrote %s", destination)
    # With no receipt, the only cost is that the next run asks for another name.
    with suppress(OSError), atomic(_receipt(path)) as part:
        part.write_text(digest(path), "ascii")


def write_text(destination: PathLike, text: str) -> None:
    with output(destination) as path:
        path.write_text(text, "utf-8")
