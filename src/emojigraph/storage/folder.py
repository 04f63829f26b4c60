"""The saved format: a folder with a JSON manifest, and one safetensors file that the manifest names."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from emojigraph.errors import InputError
from emojigraph.progress import log
from emojigraph.storage import format1
from emojigraph.storage.files import PathLike, digest, flush, keep_access, nearby, sibling, writing
from emojigraph.storage.state import State

FORMAT = 2
_UPGRADES = {1: format1.upgrade}
"""Each takes a state of that format to the next."""
MANIFEST = "manifest.json"
_LOCK = ".emojigraph.lock"
_WEIGHTS = re.compile(r"weights-[0-9a-f]{16}\.safetensors")
_PASSING = re.compile(rf"{re.escape(_LOCK)}|\.saving\.\w+\.part|{_WEIGHTS.pattern}")  # what a killed save may leave
_KIND = re.compile(rb'"kind": *"(model|vectors)"')
SHIPPED = Path(__file__).parent.parent / "shipped"


def _manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's manifest, if it has one of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and "emojigraph_format" in manifest else None


def _seal(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def check_destination(destination: PathLike, kind: str, overwrite: bool = False) -> Path:
    """The resolved path, if it is free, an empty folder, or a folder in which we saved the same kind of thing."""
    folder = Path(destination).expanduser().resolve()
    if not folder.exists():
        return folder
    if not folder.is_dir():
        raise InputError(f"{destination} is a file. Choose a new or empty folder.")
    names = [file.name for file in folder.iterdir()]
    if overwrite or all(map(_PASSING.fullmatch, names)):
        return folder
    # A damaged or lost manifest must not stop the training that mends it, so the weights also show that it is ours.
    manifest = (folder / MANIFEST).read_bytes() if MANIFEST in names else b""
    if b'"emojigraph_format"' not in manifest and not any(map(_WEIGHTS.fullmatch, names)):
        raise InputError(
            f"{destination} exists, and emojigraph did not write it. Choose a new or empty folder, or add --overwrite."
        )
    if (found := _KIND.search(manifest)) and (held := found[1].decode()) != kind:
        raise InputError(f"{destination} holds emojigraph {held} files. Choose another folder, or add --overwrite.")
    return folder


def save(destination: PathLike, kind: str, state: State, pages: Mapping[str, str], overwrite: bool = False) -> None:
    """Write a folder. A kill at any moment leaves the old contents or the new, and the user's own files stay."""
    folder = check_destination(destination, kind, overwrite)
    weights = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in state.arrays.items()})
    weights_name = f"weights-{hashlib.sha256(weights).hexdigest()[:16]}.safetensors"
    manifest = {"emojigraph_format": FORMAT, "kind": kind, "weights": weights_name, "files": [weights_name, *pages]}
    manifest["pages"] = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in pages.items()}
    manifest |= json.loads(json.dumps(state.settings))
    sealed = json.dumps(manifest | {"checksum": _seal(manifest)}, ensure_ascii=False, indent=1)
    files = {weights_name: weights} | {name: text.encode() for name, text in {**pages, MANIFEST: sealed}.items()}

    with writing(destination):
        if not folder.exists():
            with _staged(files, sibling(folder)) as staged, suppress(OSError):  # another run may have just made it
                staged.rename(folder)
                return
        _replace(files, folder, kind, overwrite)


@contextmanager
def _staged(files: Mapping[str, bytes], staged: Path, mode: int = 0o777) -> Iterator[Path]:
    staged.mkdir(mode, parents=True)
    try:
        for name, content in files.items():
            (staged / name).write_bytes(content)
            flush(staged / name)
        yield staged
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _replace(files: Mapping[str, bytes], folder: Path, kind: str, overwrite: bool) -> None:
    """A folder cannot be swapped in one step. The weights have a new name, so the manifest decides the model."""
    from filelock import FileLock

    with FileLock(folder / _LOCK), _staged(files, sibling(folder / "saving"), 0o700) as staged:
        old = _manifest(check_destination(folder, kind, overwrite)) or {}
        ours = old["files"] if old.get("checksum") == _seal(old) else []
        weights = next(iter(files))
        was_killed = len(list(folder.glob(".saving.*.part"))) > 1  # perhaps between the manifest and its pages
        for name, written in old.get("pages", {}).items() if ours and not (overwrite or was_killed) else ():
            if (page := folder / name).is_file() and digest(page) != written:
                kept = page.rename(next(path for path in nearby(page) if not path.exists()))
                log.warning("%s was edited, and is kept as %s.", page, kept.name)
        for name in files:
            before = [folder / name, *(folder.glob("weights-*.safetensors") if name == weights else [])]
            keep_access(next(filter(Path.is_file, before), folder / MANIFEST), staged / name)
        (staged / weights).replace(folder / weights)
        (staged / MANIFEST).replace(folder / MANIFEST)
        for page in list(staged.iterdir()):
            page.replace(folder / page.name)
        for file in list(folder.iterdir()):
            if file.name not in (*files, _LOCK) and (file.name in ours or _PASSING.fullmatch(file.name)):
                shutil.rmtree(file) if file.is_dir() else file.unlink()
        with suppress(OSError):  # while it is held, which a waiting run notices; Windows removes it on release
            (folder / _LOCK).unlink()


def shipped() -> dict[str, dict[str, Any]]:
    """The manifest of each thing that ships, by its name."""
    return {folder.name: manifest for folder in sorted(SHIPPED.glob("*")) if (manifest := _manifest(folder))}


def locate(name: PathLike) -> Path:
    """The folder that a path, or the name of something that ships, stands for."""
    path = Path(name).expanduser()
    names = sorted(folder.name for folder in SHIPPED.glob("*") if folder.is_dir())
    if str(name) in names and not (path / MANIFEST).exists():
        return SHIPPED / path
    if not path.is_dir():
        nearby = [str(manifest.parent) for manifest in path.parent.glob(f"*/{MANIFEST}")]
        close = get_close_matches(str(name), names + nearby, n=1)
        hint = (
            f"Did you mean {close[0]}?" if close else "Give a folder from train or pretrain, or see: emojigraph models"
        )
        raise InputError(f'There is no model or vectors folder "{name}". {hint}')
    return path


def load(name: PathLike) -> State:
    """Read a folder, whole and as it was written, in the terms of the latest format."""
    folder = locate(name)
    manifest = _manifest(folder)
    if manifest is None:
        raise InputError(f"{name} has no readable {MANIFEST} of emojigraph. Give a folder from train or pretrain.")
    if isinstance(found := manifest["emojigraph_format"], int) and found > FORMAT:
        raise InputError(f"{name} has format {found}, and this release reads up to {FORMAT}. Upgrade emojigraph.")
    if manifest.get("checksum") != _seal(manifest):
        raise InputError(f"{folder / MANIFEST} was edited or damaged. Restore it from a copy, or train again.")
    path, written = folder / manifest["weights"], (folder / MANIFEST).stat().st_mtime_ns
    with suppress(FileNotFoundError):
        if digest(path)[:16] in path.name:
            state = State(manifest, safetensors.numpy.load_file(path))
            return reduce(lambda older, version: _UPGRADES[version](older), range(found, FORMAT), state)
    # It may have been saved over while we read, even twice and back to the same model.
    if _manifest(folder) != manifest or (folder / MANIFEST).stat().st_mtime_ns != written:
        return load(name)
    raise InputError(f"{path} is missing, cut short or changed. Restore it from a copy, or train again.")
