"""Contrastive pairs a second at the paper's size, beside PyTorch Geometric's GINConv on the same samples.

Both sides run the same trainer: sampling, two encoders, queues of 16,384, Adam and the momentum update. Only the
encoder differs.
"""

import copy
from dataclasses import replace

import numpy as np
import polars as pl
import torch
from shared import best_time, parser, print_header, print_row, timed
from torch_geometric.nn import GINConv

from emojigraph.encoders.transformer import devices
from emojigraph.pretraining.adam import Adam
from emojigraph.pretraining.graph import NODE_TYPES
from emojigraph.pretraining.nodes import FixedNodes
from emojigraph.pretraining.recipes import RECIPES
from emojigraph.pretraining.run import graph_for
from emojigraph.pretraining.trainer import Trainer
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of

STEPS, ROUNDS = 10, 5
PAPERS_PAIRS, PAPERS_GFLOPS = 125, 270  # its own code, on a processor with no bf16


class GeometricEncoder(torch.nn.Module):
    """Our encoder's weights in two GINConv layers, run over each batch of samples as one graph."""

    def __init__(self, ours, trim):
        super().__init__()
        self.trim = trim
        self.first, self.second = (GINConv(copy.deepcopy(layer)) for layer in (ours.first, ours.second))
        self.first.nn.load_state_dict(ours.first.state_dict())
        self.second.nn.load_state_dict(ours.second.state_dict())

    def forward(self, roots, sample, features):
        is_near, is_far = sample.near < len(features) - 1, sample.far < len(features) - 1
        near_parents, far_parents = is_near.nonzero()[:, 0], is_far[is_near].nonzero()[:, 0] + len(roots)
        x = torch.cat([roots, features[sample.near[is_near]], features[sample.far[is_far]]])
        edges = torch.stack([torch.arange(len(roots), len(x), device=x.device), torch.cat([near_parents, far_parents])])
        if not self.trim:
            return self.second(self.first(x, edges), edges)[: len(roots)].float()
        inner = len(roots) + len(near_parents)
        x = self.first((x, x[:inner]), edges)
        return self.second((x, x[: len(roots)]), edges[:, : len(near_parents)]).float()


def trainer_for(graph, features, device, peer=None):
    trainer = Trainer(graph, FixedNodes(features), replace(RECIPES["paper"], objectives=NODE_TYPES), device)
    if peer is not None:
        ours, trainer.encoder = trainer.encoder, GeometricEncoder(trainer.encoder, trim=peer == "trimmed")
        roots = torch.arange(8, device=device)
        arguments = trainer.nodes.features[roots], trainer.sampler.subgraphs(roots, (5, 5)), trainer.nodes.features
        torch.testing.assert_close(trainer.encoder(*arguments), ours(*arguments), atol=1e-3, rtol=1e-3)
        trainer.key_encoder = copy.deepcopy(trainer.encoder).requires_grad_(False)
        trainer.optimizer = Adam(trainer.encoder.parameters(), trainer.recipe.weight_decay).to(device)
    return trainer


def main():
    arguments = parser(__doc__).parse_args()
    texts = pl.read_parquet(arguments.shared / "data/corpus_en.parquet")["text"].sample(60_000, seed=0)
    graph, device = graph_for(terms_of(texts, Lexicon()), RECIPES["paper"]), devices.choose(None)
    if device.type == "cpu":  # as on the many laptops that have no bf16
        devices.fast_dtype = lambda device: torch.float32
    features = np.random.default_rng(0).standard_normal((graph.size, 768), np.float32) / 768**0.5
    features = np.pad(features, ((0, 1), (0, 0)))
    peers = {"emojigraph": None, "GINConv": "plain", "GINConv, each layer trimmed to the rows it needs": "trimmed"}
    trainers = {name: trainer_for(graph, features, device, peer) for name, peer in peers.items()}
    seconds = {name: [] for name in trainers}
    for _ in range(ROUNDS):
        for name, trainer in trainers.items():
            seconds[name].append(timed(lambda t=trainer: [float(t.step()["post"]) for _ in range(STEPS)])[1])
    square = torch.randn(2048, 2048)
    rate = 2 * 2048**3 / best_time(lambda: square @ square, 5) / 1e9
    pairs, scaled = STEPS * 3 * 32 / np.median(seconds["emojigraph"]), PAPERS_PAIRS * rate / PAPERS_GFLOPS
    print(
        f"float32 runs at {rate:.0f} GFLOP/s, where the paper's code does {scaled:.0f} pairs/s: {pairs / scaled:.1f}x"
    )
    print(f"{device}, {devices.fast_dtype(device)} on every side\n")
    print_header("Encoder", "Pairs/s", "emojigraph is")
    for name, times in seconds.items():
        print_row(
            name,
            f"{STEPS * 3 * 32 / np.median(times):,.0f}",
            f"{np.median(times) / np.median(seconds['emojigraph']):.1f}x",
        )


if __name__ == "__main__":
    main()
