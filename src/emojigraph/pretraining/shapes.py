"""The three operations of a training step whose results have a size that depends on the data.

The processor gives them their true size. A GPU would have to stop and tell the host that size, so there they are
padded to one that is known beforehand.
"""

import torch
from torch import Tensor


def pads(device: torch.device) -> bool:
    return device.type != "cpu"


def chosen(mask: Tensor) -> Tensor:
    """The places of a flat mask's true values, and perhaps of others."""
    return torch.arange(len(mask), device=mask.device) if pads(mask.device) else mask.nonzero()[:, 0]


def spans(offsets: Tensor, rows: Tensor, longest: int) -> tuple[Tensor, Tensor, Tensor]:
    """For the values of some ragged rows: the flat position, the index in `rows`, and whether it is no padding.

    Where rows are padded, they are also cut at `longest`.
    """
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    if pads(rows.device):
        slots = torch.arange(longest, device=rows.device)
        real = slots < lengths.unsqueeze(1)
        owner = torch.arange(len(rows), device=rows.device).unsqueeze(1).expand_as(real)
        return ((starts.unsqueeze(1) + slots) * real).flatten(), owner.flatten(), real.flatten()
    owner = torch.repeat_interleave(lengths)
    positions = (starts - lengths.cumsum(0) + lengths).index_select(0, owner) + torch.arange(len(owner))
    return positions, owner, torch.ones(len(owner), dtype=torch.bool)


def distinct(ordered: Tensor, filler: int) -> tuple[Tensor, Tensor]:
    """The distinct values of a sorted tensor, and where each first stands. No value is greater than `filler`."""
    if pads(ordered.device):
        places = (ordered.diff(prepend=ordered[:1]) != 0).cumsum(0)
        values = ordered.new_full((min(len(ordered), filler + 1),), filler).scatter_(0, places, ordered)
        return values, torch.searchsorted(ordered, values)
    values, counts = ordered.unique_consecutive(return_counts=True)
    return values, counts.cumsum(0) - counts
