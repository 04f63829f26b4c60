"""Turn the posts and the two starting models into plain arrays, which is all that the GPU's stages read."""

import json

import numpy as np
import polars as pl
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from safetensors.numpy import save_file

import emojigraph as eg
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.pieces import WINDOW, pieces_of
from emojigraph.text.meanings import in_words
from encoder import posts as sources
from encoder.vocabulary import pruned, word_facts

STUDENT_START = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEACHER_START = "FacebookAI/xlm-roberta-large"
_TAIL = 32  # tokens; a long post trains as its start and its end
_LAYER_PARTS = {
    "attention.output.dense": "mix",
    "attention.output.LayerNorm": "attention_norm",
    "intermediate.dense": "up",
    "output.dense": "down",
    "output.LayerNorm": "norm",
}


def prepare(data, work):
    base = eg.load("base")
    posts = sources.gather(data, base)
    posts.write_parquet(work / "posts.parquet")
    vocabulary, rows = pruned(STUDENT_START, posts)
    (work / "vocabulary.model").write_bytes(vocabulary.serialized_model_proto())
    save_file(weights_of(STUDENT_START, rows, first_position=0), work / "student_start.safetensors")
    save_file(weights_of(TEACHER_START, rows, first_position=2), work / "teacher_start.safetensors")

    tokens, emojis = tokens_of(posts["text"], base, vocabulary)
    labels, classes = labels_of(posts)
    arrays = tokens | labels | emoji_arrays(emojis, base, eg.load(work / "graph"), vocabulary)
    arrays["scripts"], arrays["continues"] = word_facts(vocabulary)
    arrays["word_vectors"] = base.word_table.values
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    save_file(arrays, work / "posts.safetensors", {"names": json.dumps(classes | {"emojis": emojis})})


def weights_of(name, rows, first_position):
    """A BERT's weights under the names of `network.Transformer`, with only some rows of its table."""
    with safe_open(hf_hub_download(name, "model.safetensors"), "np") as file:
        found = {key.removeprefix("roberta."): file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    positions = found["embeddings.position_embeddings.weight"][first_position:][:WINDOW]
    weights = {
        "table": found["embeddings.word_embeddings.weight"][rows],
        "positions": positions + found["embeddings.token_type_embeddings.weight"][0],
    }
    depth = sum(key.endswith("query.weight") for key in found)
    for end in ("weight", "bias"):
        weights[f"norm.{end}"] = found[f"embeddings.LayerNorm.{end}"]
        for layer in range(depth):
            theirs, ours = f"encoder.layer.{layer}", f"layers.{layer}"
            three = [found[f"{theirs}.attention.self.{role}.{end}"] for role in ("query", "key", "value")]
            weights[f"{ours}.attend.{end}"] = np.concatenate(three)
            weights |= {f"{ours}.{new}.{end}": found[f"{theirs}.{old}.{end}"] for old, new in _LAYER_PARTS.items()}
    return weights


def tokens_of(texts, base, vocabulary):
    places, ids, lengths = {}, [], []
    for start in range(0, len(texts), 50_000):
        posts, emojis = pieces_of(Inputs.of(texts.slice(start, 50_000), base.lexicon), vocabulary)
        posts = [post if len(post) < WINDOW - 1 else post[: WINDOW - 2 - _TAIL] + post[-_TAIL:] for post in posts]
        own = [len(vocabulary) + places.setdefault(emoji, len(places)) for emoji in emojis]
        ids.append(np.append(np.arange(len(vocabulary)), own)[[token for post in posts for token in post]])
        lengths += map(len, posts)
    return {"tokens": np.concatenate(ids).astype(np.int32), "lengths": np.array(lengths, np.uint8)}, list(places)


def labels_of(posts):
    """Each label as its place among the sorted classes, and the emotions as bits. -1 stands for none."""
    arrays = {name: posts[name].fill_null(-1).to_numpy() for name in ("dev", "repeats", "variants", "word")}
    classes = {}
    for task in ("source", "sentiment", "humour", "irony", "emotion"):
        classes[task] = sorted(posts[task].drop_nulls().unique())
        arrays[task] = posts[task].cast(pl.Enum(classes[task])).to_physical().cast(pl.Int8).fill_null(-1).to_numpy()
    classes["reactions"] = sorted(posts["reactions"].explode().drop_nulls().unique())
    bits = pl.element().replace_strict({name: 1 << bit for bit, name in enumerate(classes["reactions"])})
    arrays["reactions"] = posts["reactions"].list.eval(bits).list.sum().cast(pl.Int32).fill_null(-1).to_numpy()
    return arrays, classes


def emoji_arrays(emojis, base, graph, vocabulary):
    """Each emoji's vector as it ships; as its use alone gives it, if it was seen enough; and its name's pieces."""
    shipped = base.emoji_vectors(emojis)
    posts = graph.emoji_posts
    is_seen = np.array([posts.get(emoji, 0) >= 30 for emoji in emojis])
    names = vocabulary.encode([in_words(emoji, base.lexicon) for emoji in emojis])
    return {
        "emoji_vectors": shipped.astype(np.float16),
        "emoji_uses": np.where(is_seen[:, None], graph.emoji_vectors(emojis), shipped).astype(np.float16),
        "emoji_names": np.array([np.resize(name or [0], 6) for name in names], np.int32),
    }
