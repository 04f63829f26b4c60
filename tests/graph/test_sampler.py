import numpy as np
import pytest
import torch
from samples import topical

from emojigraph.pretraining.graph import EDGE_TYPES
from emojigraph.pretraining.recipes import Recipe
from emojigraph.pretraining.run import graph_for
from emojigraph.pretraining.sampler import Sampler
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of


@pytest.fixture(params=range(4))
def drawn(request):
    graph = graph_for(terms_of(topical(20 + 30 * request.param, request.param)["text"], Lexicon()), Recipe())
    pairs = {(s, t) for e in graph.edges.values() for s, t in zip(e.sources.tolist(), e.targets.tolist(), strict=True)}
    return graph, Sampler(graph, {}, torch.device("cpu"), request.param, 0.0), pairs


def walked(sample, empty):
    """Every edge that a batch of samples crosses."""
    parents = torch.cat(
        [sample.roots[:, None].expand_as(sample.near), sample.near[..., None].expand_as(sample.far).flatten(1)], 1
    )
    children = torch.cat([sample.near, sample.far.flatten(1)], 1)
    steps = zip(parents.flatten().tolist(), children.flatten().tolist(), strict=True)
    return {(min(step), max(step)) for step in steps if step[1] != empty}


def test_walks_follow_real_edges(drawn):
    graph, sampler, pairs = drawn
    crossed = walked(sampler.subgraphs(torch.arange(graph.size), (5, 5)), graph.size)
    assert crossed and crossed <= pairs


def test_a_node_gets_as_many_different_neighbours_as_it_has_room_for(drawn):
    graph, sampler, pairs = drawn
    degrees = np.bincount(np.array(list(pairs)).ravel(), minlength=graph.size)
    near = sampler.subgraphs(torch.arange(graph.size), (5, 5)).near.tolist()
    assert [len(set(row) - {graph.size}) for row in near] == np.minimum(degrees, 5).tolist()


@pytest.mark.parametrize("kind", EDGE_TYPES)
def test_a_link_is_hidden_from_the_samples_of_both_its_ends(drawn, kind):
    graph, sampler, _ = drawn
    sources, targets = sampler.links(kind, 16)
    links, roots = set(zip(sources.tolist(), targets.tolist(), strict=True)), torch.cat([sources, targets]).repeat(20)
    assert links & walked(sampler.subgraphs(roots, (5, 5)), graph.size)
    assert not links & walked(sampler.subgraphs(roots, (5, 5), hidden=(sources, targets)), graph.size)


@pytest.mark.parametrize("kind", EDGE_TYPES)
def test_real_edges_are_told_from_negatives(drawn, kind):
    graph, sampler, pairs = drawn
    sources, targets = sampler.links(kind, 30)[0], torch.tensor(graph.nodes[kind.split("-")[1]])[::2]
    expected = [[(s, t) in pairs for t in targets.tolist()] for s in sources.tolist()]
    assert sampler.are_linked(kind, sources, targets).tolist() == expected


def test_start_nodes_are_drawn_by_degree_to_the_three_quarters(drawn):
    graph, sampler, pairs = drawn
    emojis = graph.nodes["emoji"]
    expected = np.bincount(np.array(list(pairs)).ravel(), minlength=graph.size)[emojis.start :] ** 0.75
    seen = np.bincount(sampler.start_nodes("emoji", 400_000) - emojis.start) / 400_000
    assert seen == pytest.approx(expected / expected.sum(), abs=0.002)
