"""What gives a post its vector in an accurate model, and the text that a transformer is shown."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from emojigraph.arrays import Floats
from emojigraph.errors import InputError, require
from emojigraph.features.block import Inputs
from emojigraph.models.settings import BUILT_IN
from emojigraph.pretraining import devices, int8
from emojigraph.pretraining.backbone import Backbone, Row, encode_rows, input_embeddings, token_rows
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.progress import log
from emojigraph.storage.folder import State, pack_strings, unpack_strings
from emojigraph.text.meanings import counted_as, in_words
from emojigraph.text.normalising import terms_of
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Kind

_PLACEHOLDERS: dict[int, str] = {Kind.MENTION: "@user", Kind.URL: "http", Kind.MARKUP: " ", Kind.SPACE: " "}


def shown(inputs: Inputs, spell: Callable[[str], str]) -> list[str]:
    """The posts with placeholders for users and links, single spaces, and each emoji as `spell` writes it."""
    assert inputs.texts is not None
    posts = tokenizer_for(inputs.terms.lexicon)(inputs.texts)

    def written(text: str, kind: int, form: str) -> str:
        if kind < Kind.WORD:
            return " " if inputs.emojis_hidden else spell(form)
        return _PLACEHOLDERS.get(kind) or (f"#{form} " if kind == Kind.HASHTAG else form)

    parts = list(map(written, posts.texts, posts.kinds.tolist(), posts.forms))
    return [" ".join("".join(row).split()) for row in posts.lists(parts, np.ones(len(parts), bool))]


class BuiltInEncoder:
    """The pre-trained text vectors, which need no download."""

    def encode(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        parts = [inputs] if inputs.replies is None else [inputs, inputs.replies]
        return np.hstack([vectors.text.encode(part.terms) for part in parts])

    def word_vectors(self, words: list[str], vectors: Embeddings) -> Floats:
        return vectors.text.encode(terms_of(words, vectors.lexicon))

    def state(self) -> State:
        return State({"frozen": True, "name": BUILT_IN})


@dataclass(frozen=True, eq=False)
class FrozenEncoder:
    """A backbone as published. As in the graph paper it reads only the words, and the head adds the emojis."""

    backbone: Backbone

    def encode(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        replies = None if inputs.replies is None else shown(inputs.replies, lambda _: " ")
        return self.backbone.encode(shown(inputs, lambda _: " "), replies)

    def word_vectors(self, words: list[str], vectors: Embeddings) -> Floats:
        return self.backbone.word_vectors(words)

    def state(self) -> State:
        return State({"frozen": True, "name": self.backbone.name, "identity": self.backbone.identity})


@dataclass(frozen=True, eq=False)
class TunedEncoder:
    """A backbone with emoji tokens, whose weights are the model's own."""

    tokenizer: Any
    """One of the `tokenizers` library."""
    model: Any
    first_emoji: int
    """The id of the first token that was added."""
    in_int8: bool = False

    def rows(self, inputs: Inputs) -> list[Row]:
        lexicon, has_emojis = inputs.terms.lexicon, self.tokenizer.get_vocab_size() > self.first_emoji

        def spell(form: str) -> str:
            if not has_emojis or (form.isascii() and not any(c.isalpha() for c in form[1:-1])):
                return form
            emoji = counted_as(form, lexicon)
            # An emoji with no token of its own is read by its name.
            return emoji if self.tokenizer.token_to_id(emoji) is not None else f" {in_words(form, lexicon)} "

        replies = None if inputs.replies is None else shown(inputs.replies, spell)
        return token_rows(self.tokenizer, self.model.config, shown(inputs, spell), self.first_emoji, replies)

    @cached_property
    def _quick(self) -> Any:
        return (int8.quantize if self.in_int8 else devices.for_inference)(self.model)

    def encode(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        return encode_rows(self._quick, self.rows(inputs))

    def word_vectors(self, words: list[str], vectors: Embeddings) -> Floats:
        return input_embeddings(self.tokenizer, self.model, words)

    def state(self) -> State:
        arrays = {f"weights.{name}": value.detach().cpu().numpy() for name, value in self.model.state_dict().items()}
        arrays = {
            name: value.astype(np.float16) if value.dtype == np.float32 else value for name, value in arrays.items()
        }
        config = {
            key: value
            for key, value in json.loads(self.model.config.to_json_string(use_diff=False)).items()
            if key != "_name_or_path"
        }
        settings = {"frozen": False, "config": config, "first_emoji": self.first_emoji, "weights": {}}
        return State(settings, arrays | {"tokenizer": pack_strings([self.tokenizer.to_str()])})


Encoder = BuiltInEncoder | FrozenEncoder | TunedEncoder


def restore_encoder(state: State, device_name: str | None) -> Encoder:
    """Only a fine-tuned transformer is ever quantized."""
    saved, in_int8 = state.settings, device_name == int8.DEVICE
    device = devices.choose("cpu" if in_int8 else device_name)
    if in_int8 and saved["frozen"]:
        log.warning("%s speeds up only a fine-tuned transformer, so this model runs as usual.", int8.DEVICE)
    if saved.get("name") == BUILT_IN:
        return BuiltInEncoder()
    require("transformers")
    if saved["frozen"]:
        backbone = Backbone(saved["name"], device)
        if backbone.identity != saved["identity"]:
            raise InputError(f'The backbone "{saved["name"]}" has changed since this model was trained. Train again.')
        return FrozenEncoder(backbone)
    import tokenizers
    import transformers

    model = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**saved["config"]), dtype=torch.float32
    )
    model.load_state_dict({name: torch.from_numpy(value) for name, value in state.part("weights").arrays.items()})
    tokenizer = tokenizers.Tokenizer.from_str(unpack_strings(state.arrays["tokenizer"])[0])
    return TunedEncoder(tokenizer, model.to(device).eval(), saved["first_emoji"], in_int8)
