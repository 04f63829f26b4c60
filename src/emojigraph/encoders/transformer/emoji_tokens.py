"""Give a transformer emojis as tokens of their own, starting from the graph's vectors."""

from typing import Any

import numpy as np
import torch

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import unit
from emojigraph.text import catalogue
from emojigraph.text.meanings import counted_as, in_words

_ANCHOR_WORDS = 8000
_RIDGE = 1.0


def _spellings(vectors: Embeddings) -> list[str]:
    """Every spelling of every Unicode emoji, and the codes. Faces such as `:/` would cut up links and times."""
    codes = [entry.text for entry in vectors.lexicon.entries.values() if entry.is_emoji]
    known = [text for text in (*codes, *vectors.emojis) if not text.isascii() or (text[0] in "[<" and len(text) > 3)]
    return [text for text in dict.fromkeys([*catalogue.all_spellings(), *known]) if text not in ("©", "®", "™")]


def _mean_embeddings(tokenizer: Any, table: Floats, texts: list[str]) -> Floats:
    """The mean of each text's input embeddings, less the table's mean; zeros if the tokenizer cannot spell it."""
    rows = tokenizer([f" {text}" for text in texts], add_special_tokens=False)["input_ids"]
    mean = table.mean(0)
    return np.stack(
        [table[row].mean(0) - mean if row and tokenizer.unk_token_id not in row else 0 * mean for row in rows]
    )


def add_emoji_tokens(tokenizer: Any, model: Any, vectors: Embeddings) -> list[str]:
    """Change both in place, and return the new tokens. An emoji that already is a token keeps its embedding.

    A ridge regression takes the graph's space into the model's, fitted on the words that both know. A new embedding
    is the emoji's vector so mapped, plus the embeddings of its name, at the usual length.
    """
    from tokenizers import AddedToken  # the studies import this module, and need not have that package

    table = model.get_input_embeddings().weight.detach().float().cpu().numpy()[: len(tokenizer)]
    vocabulary = tokenizer.get_vocab()
    tokens = [text for text in _spellings(vectors) if text not in vocabulary]
    if not tokens:
        return []
    emojis = [counted_as(token, vectors.lexicon) for token in tokens]
    starts = np.zeros((len(tokens), table.shape[1]), np.float32)
    if words := vectors.words[:_ANCHOR_WORDS]:
        wanted = _mean_embeddings(tokenizer, table, words)
        given = vectors.word_vectors(words) * wanted.any(1, keepdims=True)
        mapping = np.linalg.solve(given.T @ given + _RIDGE * np.eye(vectors.width), given.T @ wanted)
        starts += unit(vectors.emoji_vectors(emojis) @ mapping)
    language = "zh" if "笑" in vocabulary and "smiling" not in vocabulary else "en"
    starts += unit(_mean_embeddings(tokenizer, table, [in_words(emoji, vectors.lexicon, language) for emoji in emojis]))
    starts = table.mean(0) + unit(starts) * np.median(np.linalg.norm(table - table.mean(0), axis=1))

    # Not normalised, or BERT's clean-up would strip the joiners and selectors out of them.
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in tokens])
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    weight = model.get_input_embeddings().weight
    with torch.no_grad():
        weight[tokenizer.convert_tokens_to_ids(tokens)] = torch.from_numpy(starts).to(weight)
    return tokens
