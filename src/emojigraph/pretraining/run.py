"""Pre-training from end to end: posts in, `Embeddings` out."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from emojigraph.encoders.embeddings import Embeddings, as_embeddings, short_prints
from emojigraph.encoders.ngram_table import NgramTable
from emojigraph.encoders.quantized import Quantized
from emojigraph.encoders.transformer import devices
from emojigraph.errors import require
from emojigraph.execution.allocation import release_freed
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.pretraining.checkpoint import Checkpoint
from emojigraph.pretraining.graph import Graph, build
from emojigraph.pretraining.nodes import FixedNodes, LearnedNodes
from emojigraph.pretraining.recipes import Recipe
from emojigraph.pretraining.start import Start, starting_vectors
from emojigraph.pretraining.trainer import Trainer
from emojigraph.progress import Progress, log
from emojigraph.storage.scratch import stored
from emojigraph.text.meanings import description
from emojigraph.text.terms import Terms

_CURVE_POINTS = 40
_BRIDGE_POSTS = 10_000


def pretrain(
    terms: Terms,
    recipe: Recipe,
    device: str | None = None,
    destination: Path | None = None,
    earlier: Embeddings | None = None,
) -> Embeddings:
    """Train vectors on some posts. With a `destination`, a checkpoint is kept beside it while the run lasts."""
    where = devices.choose(device)
    earlier = earlier or (as_embeddings(recipe.start) if recipe.start else None)
    # A post pasted a thousand times is one use of its emojis, not a thousand.
    fingerprints, firsts = np.unique(terms.fingerprints(), return_index=True)
    terms = terms.take(firsts)
    graph = graph_for(terms, recipe)
    sizes = {k: len(nodes) for k, nodes in graph.nodes.items()} | {k: len(e.sources) for k, e in graph.edges.items()}
    log.info("Graph: %s posts, %s words, %s emojis", *(f"{len(nodes):,}" for nodes in graph.nodes.values()))

    start = starting_vectors(terms, graph, recipe, earlier)
    learned = recipe.node_rate > 0 and not recipe.backbone
    nodes = LearnedNodes(start, graph) if learned else FixedNodes(_fixed_features(terms, graph, start, recipe, where))
    prints = np.union1d(short_prints(terms), earlier.seen if earlier else np.zeros(0, np.uint32))
    terms = terms.take(np.arange(min(len(terms), _BRIDGE_POSTS)))  # the graph holds all else that is needed of them
    release_freed()
    trainer = Trainer(graph, nodes, recipe, where)
    release_freed()
    name = hashlib.sha256(
        repr((recipe, where, terms.lexicon)).encode() + fingerprints.tobytes() + start.table.tobytes()
    )
    checkpoint = Checkpoint(destination, name.hexdigest())
    with devices.repeatable(where):
        curves = _train(trainer, checkpoint)
    auc = trainer.link_auc()
    log.info("Held-out link AUC: %s", ", ".join(f"{kind} {area:.3f}" for kind, area in auc.items()) or "too few links")

    table = nodes.table[: len(start.grams)].cpu().numpy() if isinstance(nodes, LearnedNodes) else start.table
    text = NgramTable(start.grams, Quantized.of(table))
    record = {"recipe": asdict(recipe), "graph": sizes, "steps": trainer.done, "losses": curves, "link_auc": auc}
    record["emoji_posts"] = graph.post_counts[graph.emojis].tolist()
    embeddings = _collect(trainer, terms, graph, text, earlier, prints, record)
    checkpoint.remove()
    return embeddings


def graph_for(terms: Terms, recipe: Recipe) -> Graph:
    settings = ("max_emojis", "max_words", "min_word_posts", "window", "keywords")
    return build(terms, **{name: getattr(recipe, name) for name in settings})


def _fixed_features(terms: Terms, graph: Graph, start: Start, recipe: Recipe, device: torch.device) -> Floats:
    features, emojis = start.nodes, graph.nodes["emoji"]
    if recipe.backbone:
        require("transformers")
        from emojigraph.encoders.transformer.backbone import Backbone

        texts = terms.without_emojis.joined() + [terms.names[i] for i in graph.words]
        texts += [description(terms.names[i], terms.lexicon) for i in graph.emojis]
        features = Backbone(recipe.backbone, device).encode(texts)
        # A transformer's vectors share one large direction, which would drown what tells them apart.
        features = stored([unit(features - features.mean(0))])
    if recipe.random_emojis:
        random = np.random.default_rng(recipe.seed).standard_normal((len(emojis), features.shape[1]), np.float32)
        features[emojis.start : emojis.stop] = unit(random)
    return features


def _train(trainer: Trainer, checkpoint: Checkpoint) -> dict[str, list[tuple[int, float]]]:
    """Run the remaining steps, and return each objective's mean loss along the way."""
    curves: dict[str, list[tuple[int, float]]] = {name: [] for name in trainer.objectives}
    if saved := checkpoint.load():
        trainer.resume(saved[0])
        curves = saved[1]
        log.info("Resumed from the checkpoint at step %d", trainer.done)
    progress = Progress("Pre-training", trainer.steps, trainer.done)
    stretch, recent = max(trainer.steps // _CURVE_POINTS, 1), []
    while trainer.objectives and trainer.done < trainer.steps:
        recent.append(trainer.step())
        if trainer.done % stretch == 0 or trainer.done == trainer.steps:
            for name, curve in curves.items():
                curve.append((trainer.done, round(float(torch.stack([step[name] for step in recent]).mean()), 4)))
            recent = []
        progress.at(trainer.done)
        if checkpoint.is_due:
            checkpoint.save(trainer.snapshot(), curves)
    if trainer.done:
        log.info("Losses after %d steps: %s", trainer.done, ", ".join(f"{k} {c[-1][1]:.3f}" for k, c in curves.items()))
    return curves


def _collect(
    trainer: Trainer,
    terms: Terms,
    graph: Graph,
    text: NgramTable,
    earlier: Embeddings | None,
    prints: Ints,
    record: dict[str, Any],
) -> Embeddings:
    # A word from a single post could give that post away.
    shared = int((graph.post_counts[graph.words] > 1).sum())
    words, emojis = ([terms.names[i] for i in ids] for ids in (graph.words[:shared], graph.emojis))
    word_vectors = trainer.vectors(graph.nodes["word"][:shared], samples=4)
    emoji_vectors = trainer.vectors(graph.nodes["emoji"], samples=32)
    seen, bridge = len(emojis), np.eye(text.width, dtype=np.float32)
    if not isinstance(trainer.nodes, LearnedNodes) or trainer.recipe.width:
        inputs, outputs = text.encode(terms), trainer.vectors(range(len(terms)), samples=1)
        bridge = np.linalg.solve(inputs.T @ inputs + bridge, inputs.T @ outputs)
    elif earlier and earlier.width == text.width:
        own = set(emojis)
        kept = [row for row, emoji in enumerate(earlier.emojis) if emoji not in own]
        emojis += [earlier.emojis[row] for row in kept]
        emoji_vectors = np.vstack([emoji_vectors, earlier.emoji_table.floats[kept]])
    tables = Quantized.of(emoji_vectors), Quantized.of(word_vectors)
    return Embeddings(emojis, tables[0], words, tables[1], text, bridge, terms.lexicon, seen, prints, record)
