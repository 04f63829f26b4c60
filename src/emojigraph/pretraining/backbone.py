"""A Hugging Face transformer as a frozen text encoder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from emojigraph.arrays import Floats
from emojigraph.errors import InputError
from emojigraph.pretraining import devices
from emojigraph.progress import Progress

MAX_TOKENS = 256
_BATCH_TOKENS = 2048


def load_backbone(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model of a hub name or a local folder."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = str(Path(name).expanduser()) if Path(name).expanduser().is_dir() else name
    try:
        model = transformers.AutoModel.from_pretrained(source, dtype=torch.float32)
        return transformers.AutoTokenizer.from_pretrained(source), model
    except (OSError, ValueError) as error:
        raise InputError(
            f'Cannot load the backbone "{name}": the name is unknown, or huggingface.co is out of reach.\n'
            "To work offline, save a model and its tokenizer with save_pretrained, and give that folder as --backbone."
        ) from error


def length_batches(lengths: Sequence[int], tokens: int = _BATCH_TOKENS) -> Iterator[list[int]]:
    """Row numbers in batches of like length, so that little is spent on padding."""
    order = np.argsort(lengths, kind="stable")[::-1].tolist()
    start = 0
    while start < len(order):
        size = max(tokens // max(lengths[order[start]], 1), 1)
        yield order[start : start + size]
        start += size


def padded(rows: Sequence[Sequence[int]], pad: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Token ids padded on the right, and the mask of the real ones."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad)
    ids[mask] = np.concatenate(rows)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def mean_pool(model: Any, ids: Tensor, mask: Tensor) -> Tensor:
    """(batch, width): the mean of the last layer over each row's real tokens."""
    hidden = model(input_ids=ids, attention_mask=mask.long()).last_hidden_state.float()
    return (hidden * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)


class Backbone:
    def __init__(self, name: str, device: torch.device) -> None:
        self.tokenizer, model = load_backbone(name)
        self.model, self.device = model.to(device, devices.fast_dtype(device)).eval(), device

    @torch.inference_mode()
    def encode(self, texts: list[str]) -> Floats:
        limit = min(MAX_TOKENS, getattr(self.model.config, "max_position_embeddings", MAX_TOKENS) - 2)
        pad = self.tokenizer.pad_token_id or 0
        rows = [row or [pad] for row in self.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]]
        vectors: dict[int, Floats] = {}
        progress = Progress("Encoding", sum(map(len, rows)))
        done = 0
        for batch in length_batches([len(row) for row in rows]):
            pooled = mean_pool(self.model, *padded([rows[i] for i in batch], pad, self.device))
            vectors.update(zip(batch, pooled.cpu().numpy(), strict=True))
            progress.at(done := done + sum(len(rows[i]) for i in batch))
        return np.stack([vectors[i] for i in range(len(rows))])
