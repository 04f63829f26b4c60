"""A Hugging Face transformer as a text encoder."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from emojigraph.arrays import Floats
from emojigraph.errors import InputError
from emojigraph.pretraining import devices
from emojigraph.progress import Progress, log
from emojigraph.storage.vector_cache import cached

MAX_TOKENS = 256
_BATCH_TOKENS = 1024

Row = list[int]


def load_backbone(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model of a hub name or a local folder."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        with torch.random.fork_rng([]):
            torch.manual_seed(0)  # for any weights that the checkpoint lacks
            model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f'Cannot load the backbone "{name}": the name is unknown, or huggingface.co is out of reach.\n'
            "To work offline, save a model and its tokenizer with save_pretrained, and give that folder as --backbone."
        ) from error
    if model.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f'"{name}" is no plain text encoder or decoder with a fast tokenizer. Try a BERT or a GPT-2.')
    return tokenizer, model


def located(name: str) -> str:
    """A local folder as an absolute path, which a saved model can find from anywhere; a hub name as it is."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.is_dir() else name


def identity(name: str, model: Any) -> str:
    """Changes when the backbone's weights do."""
    digest = hashlib.sha256(name.encode())
    for weights in model.parameters():
        flat = weights.detach().flatten()
        digest.update(flat[:: len(flat) // 256 + 1].float().cpu().numpy().tobytes())
    return digest.hexdigest()


def token_rows(tokenizer: Any, config: Any, texts: list[str], first_emoji: int | None = None) -> list[Row]:
    """Each text's token ids. A text that is too long keeps its start, and its emoji tokens: ids from `first_emoji` on.

    `tokenizer` is one of the `tokenizers` library.
    """
    limit = min(MAX_TOKENS, getattr(config, "max_position_embeddings", MAX_TOKENS + 2) - 2)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    rows, cut = [], 0
    for encoding in tokenizer.encode_batch(texts):
        row = encoding.ids or [0]
        if len(row) > limit:
            closing = row[-1:] * encoding.special_tokens_mask[-1]
            late = row[limit * 3 // 4 :]
            emojis = list(dict.fromkeys(i for i in late if first_emoji is not None and i >= first_emoji))[
                : limit // 4 - 1
            ]
            row, cut = row[: limit - len(emojis) - len(closing)] + emojis + closing, cut + 1
        rows.append(row)
    if cut:
        log.warning(
            "Truncated %s of %s posts to %d tokens. Their emojis still count.", f"{cut:,}", f"{len(rows):,}", limit
        )
    return rows


def length_batches(rows: Sequence[Row]) -> Iterator[list[int]]:
    """Row numbers in batches of like length, so that little is spent on padding."""
    order = np.argsort([-len(row) for row in rows], kind="stable").tolist()
    start = 0
    while start < len(order):
        size = max(_BATCH_TOKENS // len(rows[order[start]]), 1)
        yield order[start : start + size]
        start += size


def padded(rows: Sequence[Row], device: torch.device) -> tuple[Tensor, Tensor]:
    """Token ids padded on the right, where no real token looks, and the mask of the real ones."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(rows)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def mean_pool(model: Any, embedded: Tensor, mask: Tensor) -> Tensor:
    """(batch, width): the mean of the last layer over each row's real tokens."""
    hidden = model(inputs_embeds=embedded, attention_mask=mask.long()).last_hidden_state.float()
    return (hidden * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)


@torch.no_grad()
def encode_rows(model: Any, rows: Sequence[Row]) -> Floats:
    embeddings = model.get_input_embeddings()
    vectors = np.zeros((len(rows), embeddings.embedding_dim), np.float32)
    progress, done = Progress("Encoding tokens", sum(map(len, rows))), 0
    for batch in length_batches(rows):
        ids, mask = padded([rows[i] for i in batch], model.device)
        pooled = mean_pool(model, embeddings(ids), mask).cpu().numpy()
        vectors = vectors if done else np.zeros((len(rows), pooled.shape[1]), np.float32)
        vectors[batch] = pooled
        progress.at(done := done + int(mask.sum()))
    return vectors


class Backbone:
    """A frozen transformer. What it encodes is cached on disk."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.name = located(name)
        tokenizer, model = load_backbone(self.name)
        self.identity, dtype = identity(self.name, model), devices.fast_dtype(device)
        self._tokenizer, self._model = tokenizer.backend_tokenizer, model.to(device, dtype).eval()
        self._cache = repr((self.identity, self._tokenizer.to_str(), MAX_TOKENS, dtype))

    def encode(self, texts: list[str]) -> Floats:
        rows = dict(zip(texts, token_rows(self._tokenizer, self._model.config, texts), strict=True))
        return cached(self._cache, texts, lambda new: encode_rows(self._model, [rows[text] for text in new]))
