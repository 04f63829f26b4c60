"""A transformer whose linear layers multiply in eight bits, on an x86 processor."""

import copy
import platform
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from emojigraph.encoders.encoder import INT8
from emojigraph.encoders.transformer.backbone import encode_rows
from emojigraph.errors import InputError

_PROBE = (8, 24)  # rows of random tokens, which show the channels that are always large


class _Linear(nn.Module):
    """Each token has a scale of its own, so a post's result does not depend on its batch.

    A few input channels dwarf the others. As in SmoothQuant, half of that imbalance is moved into the weights.
    """

    def __init__(self, linear: nn.Linear, reach: Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self._balance = (weight.abs().amax(0).clamp(min=1e-6) / reach.clamp(min=reach.mean() / 2 + 1e-6)).sqrt()
        weight = weight / self._balance
        # Without VNNI, the sum of two full-range products overflows.
        self._scales = weight.abs().amax(1).clamp(min=1e-9) / (127 if torch.cpu._is_vnni_supported() else 63)
        self._packed = torch.ops.onednn.qlinear_prepack((weight / self._scales[:, None]).round().to(torch.int8), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2) * self._balance
        steps = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-9) / 127
        bytes_ = rows.div_(steps).add_(128.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            bytes_, 1.0, 128, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, steps, out=products).unflatten(0, inputs.shape[:-1])


def quantize(model: Any) -> Any:
    """A quantized copy of a float32 model."""
    if platform.machine().lower() not in ("x86_64", "amd64") or not torch.backends.mkldnn.is_available():
        raise InputError(f"--device {INT8} needs an Intel or AMD processor. Use --device cpu.")
    model = copy.deepcopy(model)
    reach: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        reach[layer] = inputs[0].flatten(0, -2).abs().amax(0)

    hooks = [layer.register_forward_pre_hook(record) for layer in model.modules() if isinstance(layer, nn.Linear)]
    encode_rows(model, np.random.default_rng(0).integers(model.config.vocab_size // 4, size=_PROBE).tolist())
    for hook in hooks:
        hook.remove()
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if layer in reach:
                setattr(parent, name, _Linear(layer, reach[layer]))
    return model
