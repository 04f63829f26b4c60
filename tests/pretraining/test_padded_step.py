"""The form of a training step that a GPU runs, here on the processor."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from samples import QUICK, topical
from torch.utils._python_dispatch import TorchDispatchMode

from emojigraph.encoders.transformer import devices
from emojigraph.pretraining import gin as encoder, shapes
from emojigraph.pretraining.nodes import LearnedNodes
from emojigraph.pretraining.run import graph_for
from emojigraph.pretraining.start import starting_vectors
from emojigraph.pretraining.trainer import Trainer
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of


class Waits(TorchDispatchMode):
    """Collects the operations whose result the host must see before it can go on."""

    def __init__(self):
        super().__init__()
        self.found = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        tagged = {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output} & set(function.tags)
        if function.__name__.startswith(("index.", "index_put")):
            tagged = any(index is not None and index.dtype == torch.bool for index in args[1])
        if tagged:
            self.found.add(function.__name__)
        return function(*args, **(kwargs or {}))


def trained(monkeypatch, padded, loss):
    """Neighbours are chosen with no chance in it, since padding would shift the random numbers."""
    for module in (shapes, encoder):
        monkeypatch.setattr(module, "pads", lambda device: padded)
    monkeypatch.setattr(devices, "fast_dtype", lambda device: torch.float32)
    recipe, terms = replace(QUICK, link_loss=loss, alone=0.0, steps=9), terms_of(topical(200)["text"], Lexicon())
    graph = graph_for(terms, recipe)
    nodes = LearnedNodes(starting_vectors(terms, graph, recipe, None), graph)
    trainer = Trainer(graph, nodes, recipe, torch.device("cpu"))
    uniform = trainer.sampler.uniform
    trainer.sampler.uniform = lambda *shape, **kind: uniform(*shape, **kind) if kind else torch.full(shape, 0.5)
    with Waits() as waits:
        losses = [list(trainer.step().values()) for _ in range(4)]
    return np.array(losses), nodes.table, waits.found


@pytest.mark.parametrize("loss", ["softmax", "binary"])
def test_a_padded_step_learns_the_same_and_never_waits_for_the_host(monkeypatch, loss):
    exact, padded = trained(monkeypatch, False, loss), trained(monkeypatch, True, loss)
    assert exact[2] and not padded[2]
    np.testing.assert_allclose(padded[0], exact[0], atol=1e-3)
    torch.testing.assert_close(padded[1], exact[1], atol=2e-3, rtol=0)
