"""One run of a study: each variant's scores for the held-out rows, under one seed."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from emojigraph.encoders.community import meanings_in
from emojigraph.encoders.embeddings import Embeddings, as_embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.encoders.transformer import devices
from emojigraph.encoders.transformer.backbone import Backbone
from emojigraph.features.blocks import preset_blocks
from emojigraph.numeric import Floats, Ints
from emojigraph.pretraining.recipes import Recipe
from emojigraph.pretraining.run import pretrain
from emojigraph.studies.baselines import Corpus, with_baseline
from emojigraph.studies.classic import classify, post_vectors
from emojigraph.studies.variants import Options, Variant
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms
from emojigraph.training.accurate.learner import AccurateLearner
from emojigraph.training.dataset import Dataset
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Choice, cross_validate
from emojigraph.training.learner import LinearLearner
from emojigraph.training.settings import BUILT_IN, Settings
from emojigraph.training.standard import StandardLearner

Known = dict[Hashable, Any]


def _once(known: Known, key: Hashable, make: Callable[[], Any]) -> Any:
    if key not in known:
        known[key] = make()
    return known[key]


class Run:
    """It remembers what variants share, such as vectors and a fine-tuned transformer's scores."""

    def __init__(
        self, settings: Settings, options: Options, folder: Path, pretraining_seed: int, shared: Known
    ) -> None:
        """`shared` is for what no seed changes, and passes from run to run."""
        self._settings, self._options, self._folder = settings, options, folder
        self._pretraining_seed = pretraining_seed
        self._once, self._once_for_all = partial(_once, {}), partial(_once, shared)

    def scores(self, data: Dataset, variant: Variant, labels: int | None) -> Floats:
        """(held-out rows, classes)."""
        seed = self._settings.seed
        rows = np.sort(np.random.default_rng(seed).permutation(data.train)[:labels])
        examples, held = data.examples(data.scored_target, rows), data.inputs.take(data.held)
        if variant.classifier:
            posts = self._once((data, variant.lexicons), partial(post_vectors, data, variant.lexicons, seed))
            said = classify(variant.classifier, posts[rows], examples.targets.argmax(1), posts[data.held], seed)
            return np.eye(examples.targets.shape[1], dtype=np.float32)[said]
        vectors = self.vectors(data, variant)
        if variant.stage == "standard":
            return self._once((data, "standard", labels), partial(self._standard, data, vectors, examples, held))
        if variant.stage:
            key = (data, variant.backbone, variant.ranker, labels)
            return self._once(key, partial(self._stages, data, variant, examples, held))[variant.stage]
        examples = replace(examples, inputs=self._shown(data, variant, rows))
        examples = examples.as_in_paper() if variant.has_paper_loss else examples
        choice = self._choice(data, variant, examples, variant.tuned_as or variant.blocks)
        learner = LinearLearner(vectors, self._blocks(variant.blocks), choice=choice)
        predictor = learner.even(examples) if variant.has_paper_loss else learner.fit(examples).predictor
        return predictor.scores(self._shown(data, variant, data.held), vectors)

    def _blocks(self, blocks: tuple[str, ...]) -> tuple[str, ...]:
        return blocks if "backbone_head" in blocks else replace(self._settings, blocks=blocks).all_blocks

    def _choice(self, data: Dataset, variant: Variant, examples: Examples, blocks: tuple[str, ...]) -> Choice:
        vectors, shown = self.vectors(data, variant), variant.backbone if "backbone_head" in blocks else None
        key = (data, vectors, shown, blocks, len(examples))
        return self._once(
            key, partial(cross_validate, examples, vectors, self._blocks(blocks), self._settings.seed)
        ).choice

    def vectors(self, data: Dataset, variant: Variant) -> Embeddings:
        assert variant.recipe
        settings, terms = self._settings, data.for_graph
        # With the emojis removed, they must not shape the text vectors either.
        terms = terms.without_emojis if variant.emoji_vectors == "zeros" else terms
        recipe = replace(variant.recipe, seed=self._pretraining_seed)
        name = hashlib.sha256(terms.fingerprints().tobytes() + repr((recipe, terms.lexicon)).encode()).hexdigest()
        vectors = self._once(name, partial(self._pretrained, terms, recipe, self._folder / name[:32]))
        if not variant.emoji_vectors:
            return vectors

        def encode(texts: list[str]) -> Floats:
            return self._encode(variant.backbone, terms_of(texts, terms.lexicon), vectors)

        emojis = list(dict.fromkeys(terms.names[i] for i in np.flatnonzero(terms.is_emoji)))
        corpus = Corpus(terms, emojis, encode, settings.seed, self._options.vectors)
        key_of_table = (data, vectors, variant.backbone, variant.emoji_vectors)
        return self._once(key_of_table, partial(with_baseline, vectors, variant.emoji_vectors, corpus))

    def _pretrained(self, terms: Terms, recipe: Recipe, path: Path) -> Embeddings:
        """Vectors that every run shares are kept on disk."""
        make = partial(pretrain, terms, recipe, self._settings.device, path)
        if not self._options.as_published:
            return make()
        if not path.exists():
            make().save(path)
        return as_embeddings(path)

    def _encode(self, backbone: str, terms: Terms, vectors: Embeddings) -> Floats:
        """`h_t`. A transformer reads the same text as for the graph's post nodes, so its cache serves both."""
        if backbone == BUILT_IN:
            return vectors.text.encode(terms)
        model = self._once_for_all(backbone, lambda: Backbone(backbone, devices.choose(self._settings.device)))
        return model.encode(terms.without_emojis.joined())

    def _shown(self, data: Dataset, variant: Variant, rows: Ints) -> Inputs:
        inputs = data.inputs.take(rows)
        if "backbone_head" in variant.blocks:
            make = partial(self._encode, variant.backbone, data.inputs.terms, self.vectors(data, variant))
            inputs = replace(
                inputs,
                encoded=(
                    make() if variant.backbone == BUILT_IN else self._once_for_all((data, variant.backbone), make)
                )[rows],
            )
        return inputs.without_emojis() if variant.hide_emojis else inputs

    def _standard(self, data: Dataset, vectors: Embeddings, examples: Examples, held: Inputs) -> Floats:
        features = LinearLearner(
            vectors, self._blocks(preset_blocks("standard", data.target.task)), self._settings.seed
        )
        meanings = {} if data.target.task == "emoji" else self._once_for_all(data, partial(meanings_in, data.for_graph))
        return (
            StandardLearner(features, shipped_encoder().reading(meanings)).fit(examples).predictor.scores(held, vectors)
        )

    def _stages(self, data: Dataset, variant: Variant, examples: Examples, held: Inputs) -> dict[str, Floats]:
        vectors, blocks = self.vectors(data, variant), preset_blocks("accurate", data.target.task)
        settings = replace(self._settings, preset="accurate", blocks=blocks, backbone=variant.backbone)
        tune = self._options.tune * (variant.ranker == "lightgbm")
        settings = replace(settings, frozen=self._options.frozen, ranker=variant.ranker, tune=tune)
        choice = Choice() if variant.ranker else self._choice(data, variant, examples, blocks)
        learner = AccurateLearner(settings, vectors, choice, self._folder / "transformer")
        stages = {"last": learner.fit(examples).predictor, **learner.stages}
        held = learner.stages["vote"].encoded(held)
        scores = {name: stage.scores(held, vectors) for name, stage in stages.items()}
        learner.checkpoint.remove()
        return scores
