"""Tiny transformers with random weights, built on the spot."""

import string

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 80}
FAMILIES = {
    "bert": {"intermediate_size": 64},
    "roberta": {"intermediate_size": 64},
    "gpt2": {},
    "opt": {"ffn_dim": 64, "word_embed_proj_dim": 16},
    "llama": {"intermediate_size": 64},
}


def tiny_backbone(folder, family):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase)]
    pieces += [f"{mark}{c}{v}" for mark in ("", "##") for c in "bdfgklmnpr" for v in "aeiou"] + list("#[],.!")
    inner = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]"))
    inner.normalizer, inner.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    special = {"unk_token": "[UNK]"}
    if family in ("bert", "roberta"):
        inner.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        special |= {"pad_token": "[PAD]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=inner, **special).save_pretrained(folder / family)
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(pieces), pad_token_id=0, **SIZES, **FAMILIES[family]
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder / family)
    return str(folder / family)
