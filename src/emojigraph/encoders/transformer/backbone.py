"""A Hugging Face transformer as a text encoder."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from emojigraph.encoders.transformer import devices
from emojigraph.errors import InputError
from emojigraph.numeric import Floats
from emojigraph.numeric.ragged import offsets_of
from emojigraph.progress import Progress, log
from emojigraph.storage.vector_cache import cached

MAX_TOKENS = 256
_BATCH_TOKENS = 1024
_SAVE_BOTH = "Save both the model and its tokenizer there with save_pretrained."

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
        if Path(name).is_dir():
            raise InputError(f"{name} lacks a model's files. {_SAVE_BOTH}") from error
        raise InputError(
            f'Cannot load the backbone "{name}": the name is unknown, or huggingface.co is out of reach.\n'
            "To work offline, save a model and its tokenizer with save_pretrained, and give that folder as --backbone."
        ) from error
    if model.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f'"{name}" is no plain text encoder or decoder with a fast tokenizer. Try a BERT or a GPT-2.')
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what transformers makes up when it finds no vocabulary
        raise InputError(f"{name} has no tokenizer. {_SAVE_BOTH}")
    return tokenizer, model


def located(name: str) -> str:
    """A local folder as an absolute path, which a saved model can find from anywhere; a hub name as it is."""
    path = Path(name).expanduser()
    if not path.is_dir() and (path.is_absolute() or name.startswith((".", "~"))):
        raise InputError(f"There is no backbone folder {name}.")
    return str(path.resolve()) if path.is_dir() else name


def identity(name: str, model: Any) -> str:
    """Changes when the backbone's weights do."""
    digest = hashlib.sha256(name.encode())
    for weights in model.parameters():
        flat = weights.detach().flatten()
        digest.update(flat[:: len(flat) // 256 + 1].float().cpu().numpy().tobytes())
    return digest.hexdigest()


def token_rows(
    tokenizer: Any, config: Any, texts: list[str], first_emoji: int | None = None, replies: list[str] | None = None
) -> list[Row]:
    """The token ids of each text, or of each text and its reply as a pair.

    A part that is too long keeps its start, and its emoji tokens: ids from `first_emoji` on. `tokenizer` is one of the
    `tokenizers` library.
    """
    limit = min(MAX_TOKENS, getattr(config, "max_position_embeddings", MAX_TOKENS + 2) - 2)
    if tokenizer.truncation or tokenizer.padding:  # changing it would fail while another thread encodes
        tokenizer.no_truncation()
        tokenizer.no_padding()
    # A decoder's tokenizer puts nothing between the two.
    gap = "" if tokenizer.num_special_tokens_to_add(True) > tokenizer.num_special_tokens_to_add(False) else "\n> "
    pairs = texts if replies is None else [(text, gap + reply) for text, reply in zip(texts, replies, strict=True)]
    encodings = tokenizer.encode_batch(pairs)
    if cut := sum(len(encoding) > limit for encoding in encodings):
        log.warning(
            "Truncated %s of these %s texts to %d tokens. Their emojis still count.",
            f"{cut:,}",
            f"{len(texts):,}",
            limit,
        )
    return [_shortened(each, limit, first_emoji) if len(each) > limit else each.ids or [0] for each in encodings]


def _shortened(encoding: Any, limit: int, first_emoji: int | None) -> Row:
    """A text and its reply each keep half of the room, and whatever the other leaves."""
    runs = groupby(
        zip(encoding.special_tokens_mask, encoding.sequence_ids, encoding.ids, strict=True), itemgetter(0, 1)
    )
    parts = [(special, [token for *_, token in run]) for (special, _), run in runs]
    lengths = [len(ids) for special, ids in parts if not special]
    room, row = limit - len(encoding) + sum(lengths), []
    for special, ids in parts:
        most = max(room // 2, room - sum(lengths) + len(ids))
        if not special and len(ids) > most:
            late = (i for i in ids[most * 3 // 4 :] if first_emoji is not None and i >= first_emoji)
            emojis = list(dict.fromkeys(late))[: most // 4]
            ids = ids[: most - len(emojis)] + emojis
        row += ids
    return row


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


def mean_pool(model: Any, ids: Tensor, embedded: Tensor, mask: Tensor) -> Tensor:
    """(batch, width): the mean of the last layer over each row's real tokens."""
    given = {"inputs_embeds": embedded, "attention_mask": mask.long()}
    if getattr(model.config, "type_vocab_size", 0) > 1:
        # BERT tells a reply by its segment, which starts after the first of the separators that also end each row.
        separators = (ids == ids.gather(1, mask.sum(1, keepdim=True) - 1)).long()
        given["token_type_ids"] = (separators.cumsum(1) > separators).long()
    hidden = model(**given).last_hidden_state.float()
    return (hidden * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)


@torch.no_grad()
def encode_rows(model: Any, rows: Sequence[Row]) -> Floats:
    embeddings = model.get_input_embeddings()
    vectors = np.zeros((len(rows), embeddings.embedding_dim), np.float32)
    progress, done = Progress("Encoding tokens", sum(map(len, rows))), 0
    for batch in length_batches(rows):
        ids, mask = padded([rows[i] for i in batch], model.device)
        pooled = mean_pool(model, ids, embeddings(ids), mask).cpu().numpy()
        vectors = vectors if done else np.zeros((len(rows), pooled.shape[1]), np.float32)
        vectors[batch] = pooled
        progress.at(done := done + int(mask.sum()))
    return vectors


@torch.no_grad()
def input_embeddings(tokenizer: Any, model: Any, words: list[str]) -> Floats:
    """For each word, the sum of its tokens' input embeddings."""
    rows = [each.ids for each in tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)]
    ids, starts = np.fromiter(chain.from_iterable(rows), np.int64), offsets_of(list(map(len, rows)))[:-1]
    table = model.get_input_embeddings().weight
    sums = F.embedding_bag(
        torch.from_numpy(ids).to(table.device), table, torch.from_numpy(starts).to(table.device), mode="sum"
    )
    return sums.float().cpu().numpy()


class Backbone:
    """A frozen transformer. What it encodes is cached on disk."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.name = located(name)
        tokenizer, model = load_backbone(self.name)
        self.identity, dtype = identity(self.name, model), devices.fast_dtype(device)
        self._tokenizer, self._model = tokenizer.backend_tokenizer, model.to(device, dtype).eval()
        self._cache = repr((self.identity, self._tokenizer.to_str(), MAX_TOKENS, dtype))

    def encode(self, texts: list[str], replies: list[str] | None = None) -> Floats:
        keys = texts if replies is None else list(map("\0".join, zip(texts, replies, strict=True)))
        rows = dict(zip(keys, token_rows(self._tokenizer, self._model.config, texts, replies=replies), strict=True))
        return cached(self._cache, keys, lambda new: encode_rows(self._model, [rows[key] for key in new]))

    def word_vectors(self, words: list[str]) -> Floats:
        return input_embeddings(self._tokenizer, self._model, words)
