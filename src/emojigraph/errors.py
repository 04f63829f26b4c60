"""Mistakes that the user can mend, told in a line or two."""

import sys
from importlib.util import find_spec

_EXTRAS = {
    "train": ("torch", "sklearn", "vaderSentiment"),
    "serve": ("fastapi", "uvicorn"),
    "ray": ("ray", "pyarrow", "pandas"),
    "tagger": ("textblob",),
    "boosting": ("lightgbm", "optuna"),
    "studies": ("torch", "sklearn", "vaderSentiment", "textblob", "lightgbm"),
    "transformers": ("torch", "sklearn", "vaderSentiment", "transformers", "textblob"),
}


class InputError(ValueError):
    """A file, option or value is wrong. The message names it, and the fix."""


class TooLarge(InputError):
    """The input is over a limit on size."""


def out_of_memory(error: BaseException) -> str | None:
    """What to tell the user, if that is the cause. torch has several errors for it."""
    is_torchs = isinstance(error, getattr(sys.modules.get("torch"), "OutOfMemoryError", ()))
    told = str(error) if isinstance(error, RuntimeError) else ""
    if is_torchs or "CUDA error: out of memory" in told or "CUBLAS_STATUS_ALLOC_FAILED" in told:
        return "The GPU is out of memory. Close other programs on it, choose a smaller --backbone, or use --device cpu."
    if isinstance(error, MemoryError) or "DefaultCPUAllocator" in told:
        return "Out of memory. Close other programs, or use part of the file."
    return None


def require(extra: str) -> None:
    """Stop with an install hint unless the packages of an extra are present."""
    if not all(find_spec(module) for module in _EXTRAS[extra]):
        # Naming this Python makes pip add to the emojigraph that it already has, wherever that came from.
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise InputError(f'This needs the {extra} extra. Run: {python} -m pip install "emojigraph[{extra}]"')
