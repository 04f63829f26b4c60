from dataclasses import replace

import numpy as np
import pytest
import torch
from samples import QUICK, TOPIC_EMOJIS, topical
from torch.nn import functional as F

import emojigraph as eg
from emojigraph.pretraining import checkpoint
from emojigraph.pretraining.graph import EDGE_TYPES, NODE_TYPES
from emojigraph.pretraining.nodes import FixedNodes, LearnedNodes
from emojigraph.pretraining.objectives import Queue, contrastive_loss
from emojigraph.pretraining.recipes import RECIPES
from emojigraph.pretraining.run import graph_for
from emojigraph.pretraining.start import starting_vectors
from emojigraph.pretraining.trainer import Trainer
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of

SMALL_PAPER = replace(
    RECIPES["paper"], start=None, text_width=16, width=32, queue=256, momentum=0.9, warm_up=10, steps=250
)
POSTS = topical(400)["text"]


def trainer_on_noise(recipe):
    """Features are random, so that only the graph can teach the topics."""
    graph = graph_for(terms_of(POSTS, Lexicon()), recipe)
    features = np.random.default_rng(0).standard_normal((graph.size, 32), np.float32) / 32**0.5
    return graph, Trainer(graph, FixedNodes(np.pad(features, ((0, 1), (0, 0)))), recipe, torch.device("cpu"))


def test_the_encoder_equals_a_plain_gin_that_passes_a_message_along_each_edge():
    graph, trainer = trainer_on_noise(SMALL_PAPER)
    encoder, features = trainer.encoder, trainer.nodes.features
    sample = trainer.sampler.subgraphs(torch.arange(0, graph.size, 17), (5, 5))
    for root, near, far, output in zip(*sample, encoder(features[sample.roots], sample, features), strict=True):
        nodes, edges = [root], []
        for neighbour, its_neighbours in zip(near, far, strict=True):
            if neighbour != graph.size:
                edges.append((parent := len(nodes), 0))
                nodes.append(neighbour)
                for node in its_neighbours[its_neighbours != graph.size]:
                    edges.append((len(nodes), parent))
                    nodes.append(node)
        states = features[torch.stack(nodes)]
        for layer in (encoder.first, encoder.second):
            sums = states.clone()
            for source, target in edges:
                sums[target] += states[source]
            states = layer(sums)
        torch.testing.assert_close(output, states[0], atol=1e-5, rtol=1e-4)


def test_the_contrastive_loss_and_its_gradient_are_infonce_without_the_nodes_own_keys():
    torch.manual_seed(0)
    queue, nodes = Queue(64, 8, torch.float32), torch.arange(4)
    queue.push(0, nodes, F.normalize(torch.randn(4, 8)))
    queries, keys = F.normalize(torch.randn(4, 8)).requires_grad_(), F.normalize(torch.randn(4, 8))
    negatives = (queries @ queue.rows.T).masked_fill(nodes[:, None] == queue.nodes, -torch.inf)
    plain = F.cross_entropy(torch.cat([(queries * keys).sum(1, keepdim=True), negatives], 1) / 0.07, nodes * 0)
    ours = contrastive_loss(nodes, queries, keys, queue, 0.07)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(torch.autograd.grad(ours, queries), torch.autograd.grad(plain, queries))


@pytest.mark.parametrize("kind", NODE_TYPES)
def test_a_node_objective_learns_to_match_two_samples_of_one_node(kind):
    graph, trainer = trainer_on_noise(replace(SMALL_PAPER, objectives=(kind,), momentum=0.98, temperature=0.2))

    def margin():
        """How much closer a node's two samples are than samples of different nodes."""
        one, other = (trainer.vectors(graph.nodes[kind], samples=1) for _ in range(2))
        return (one * other).sum(1).mean() - (one @ other.T).mean()

    before = margin()
    for _ in range(trainer.steps):
        trainer.step()
    assert margin() > before + 0.3


@pytest.mark.parametrize("loss", ["binary", "softmax"])
@pytest.mark.parametrize("kind", EDGE_TYPES)
def test_a_link_objective_learns_the_planted_topics(kind, loss):
    _, trainer = trainer_on_noise(replace(SMALL_PAPER, objectives=(kind,), link_loss=loss, link_batch=64))
    for _ in range(trainer.steps):
        trainer.step()
    assert trainer.link_auc()[kind] > 0.78


def test_a_negative_is_never_a_real_edge():
    graph, trainer = trainer_on_noise(SMALL_PAPER)
    real = set(zip(*(end.tolist() for end in graph.edges["word-emoji"][:2]), strict=True))
    batch = trainer._link_batch("word-emoji", *trainer.sampler.links("word-emoji", 500), with_random=True)
    places, usable = batch.negatives()
    assert usable.all()
    assert not real & set(zip(batch.sources.tolist(), batch.ends[places].tolist(), strict=True))


def test_a_posts_own_text_does_not_give_away_the_word_that_it_must_predict():
    terms = terms_of(["red apple pie", "red apple pie!", "red apple pie?", "red", "red.", "red;"], Lexicon())
    graph = graph_for(terms, QUICK)
    start = starting_vectors(terms, graph, QUICK, None)
    apple, pie = (int(graph.node_of[terms.names.index(name)]) for name in ("apple", "pie"))
    nodes = LearnedNodes(start, graph)
    red_and_pie = start.table[start.grams.find(terms.hashes[[terms.names.index(name) for name in ("red", "pie")]])].sum(
        0
    )
    hidden = nodes(torch.tensor([0, 0]), torch.tensor([apple, pie])).detach()
    torch.testing.assert_close(F.normalize(hidden)[0], F.normalize(torch.from_numpy(red_and_pie), dim=0))
    assert not torch.allclose(hidden[0], hidden[1])


@pytest.mark.parametrize("recipe", [eg.Recipe(start=None), SMALL_PAPER], ids=["default", "paper"])
def test_emojis_of_one_topic_end_up_together(recipe):
    vectors = eg.pretrain(POSTS, recipe=recipe)
    for emojis in TOPIC_EMOJIS:
        assert {near.token for near in vectors.similar(emojis[0], top=2) if near.kind == "emoji"} == set(emojis[1:])
    assert set(vectors.record["losses"]) == {*EDGE_TYPES, *(NODE_TYPES if recipe is SMALL_PAPER else ())}
    assert set(vectors.record["link_auc"]) == set(EDGE_TYPES)


def test_the_paper_recipe_has_the_published_settings():
    paper = RECIPES["paper"]
    assert (paper.rate, paper.weight_decay, paper.warm_up, paper.width) == (0.005, 1e-4, 7500, 768)
    assert (paper.node_batch, paper.queue, paper.momentum, paper.temperature) == (32, 16_384, 0.999, 0.07)
    assert eg.pretrain(POSTS, recipe="paper", steps=2).vector("🍕").shape == (768,)


@pytest.mark.parametrize("recipe", [QUICK, SMALL_PAPER], ids=["default", "paper"])
def test_an_interrupted_run_resumes_and_ends_as_an_unbroken_one(recipe, tmp_path, monkeypatch):
    whole = eg.pretrain(POSTS, recipe=recipe, steps=12)
    monkeypatch.setattr(checkpoint.Checkpoint, "is_due", True)
    step, taken = Trainer.step, []

    def counted(trainer):
        taken.append(trainer.done)
        if len(taken) == 8:
            raise KeyboardInterrupt
        return step(trainer)

    monkeypatch.setattr(Trainer, "step", counted)
    with pytest.raises(KeyboardInterrupt):
        eg.pretrain(POSTS, recipe=recipe, steps=12, output=tmp_path / "vectors")
    resumed = eg.pretrain(POSTS, recipe=recipe, steps=12, output=tmp_path / "vectors")
    assert taken == [*range(8), *range(7, 12)]
    np.testing.assert_array_equal(resumed.embed(POSTS), whole.embed(POSTS))
    assert [path.name for path in tmp_path.iterdir()] == ["vectors"]


@pytest.mark.parametrize("posts", [["hello"], ["😀"], ["no emojis here", "nor here"], ["!!!", "???"]])
def test_a_corpus_with_hardly_a_graph_still_gives_vectors(posts):
    assert np.isfinite(eg.pretrain(posts, recipe=QUICK).embed(["hello 😀"])).all()


@pytest.mark.parametrize(
    ("posts", "terms", "steps"), [(12_800, 20, 100), (1_000_000, 20, 3000), (4_096_000, 20, 8000), (256_000, 120, 750)]
)
def test_a_run_has_a_budget_of_text_but_draws_every_post(posts, terms, steps):
    assert eg.Recipe().steps_for(posts, posts * terms) == steps
