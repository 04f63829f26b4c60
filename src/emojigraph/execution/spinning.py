"""Idle OpenMP and OpenBLAS threads spin, which on busy cores holds up the very thread that they wait for."""

import os
import sys

_OPENMP = {"GOMP_SPINCOUNT": "3000", "KMP_BLOCKTIME": "0"}  # GNU's, in torch and LightGBM; LLVM's and Intel's
_OPENBLAS_CYCLES = "16"  # as a power of two

_is_users_choice = any(name in os.environ for name in ("OMP_WAIT_POLICY", *_OPENMP))
TOO_LATE_FOR_TORCH = "torch" in sys.modules and not _is_users_choice


def shorten() -> None:
    """Each library reads its setting once, when it loads."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", _OPENBLAS_CYCLES)
    if not _is_users_choice:
        os.environ.update(_OPENMP)
