"""Any Hugging Face transformer, fine-tuned."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.encoder import INT8
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.transformer import devices, int8
from emojigraph.encoders.transformer.backbone import Row, encode_rows, input_embeddings, token_rows
from emojigraph.numeric import Floats
from emojigraph.storage.state import State, pack_strings, unpack_strings
from emojigraph.text.meanings import counted_as, in_words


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

        replies = None if inputs.replies is None else inputs.replies.shown(spell)
        return token_rows(self.tokenizer, self.model.config, inputs.shown(spell), self.first_emoji, replies)

    @cached_property
    def _quick(self) -> Any:
        return (int8.quantize if self.in_int8 else devices.for_inference)(self.model)

    def encode(self, inputs: Inputs) -> Floats:
        return encode_rows(self._quick, self.rows(inputs))

    def word_vectors(self, words: list[str]) -> Floats:
        return input_embeddings(self.tokenizer, self.model, words)

    def state(self) -> State:
        arrays = {f"weights.{name}": value.detach().cpu().numpy() for name, value in self.model.state_dict().items()}
        arrays = {name: a.astype(np.float16) if a.dtype == np.float32 else a for name, a in arrays.items()}
        config = {
            key: value
            for key, value in json.loads(self.model.config.to_json_string(use_diff=False)).items()
            if key != "_name_or_path"
        }
        settings = {"kind": "tuned", "config": config, "first_emoji": self.first_emoji, "weights": {}}
        return State(settings, arrays | {"tokenizer": pack_strings([self.tokenizer.to_str()])})


def restore(state: State, vectors: Embeddings, device: str | None) -> TunedEncoder:
    import tokenizers
    import transformers

    config = transformers.AutoConfig.for_model(**state.settings["config"])
    model = transformers.AutoModel.from_config(config, dtype=torch.float32)
    model.load_state_dict({name: torch.from_numpy(value) for name, value in state.part("weights").arrays.items()})
    model.to(devices.choose("cpu" if device == INT8 else device)).eval()
    tokenizer = tokenizers.Tokenizer.from_str(unpack_strings(state.arrays["tokenizer"])[0])
    return TunedEncoder(tokenizer, model, state.settings["first_emoji"], device == INT8)
