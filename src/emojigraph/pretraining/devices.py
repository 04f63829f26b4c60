"""Where torch runs, and in what precision."""

import copy
from typing import Any

import torch

from emojigraph.errors import InputError


def choose(name: str | None) -> torch.device:
    """The named device, or the best one present."""
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
    present += [f"cuda:{i}" for i in range(torch.cuda.device_count())]
    if name not in present:
        raise InputError(f'There is no device "{name}" here. Use --device {" or ".join(present)}.')
    return torch.device(name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the processor multiplies it natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


def for_inference(model: Any) -> Any:
    """A copy of a transformer in the precision that is quickest here."""
    return copy.deepcopy(model).to(fast_dtype(model.device)).eval()
