"""Fine-tune a transformer under a linear head."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from emojigraph.arrays import Floats, Ints
from emojigraph.models.accurate.encoders import TunedEncoder
from emojigraph.models.fitting import Examples, calibrated
from emojigraph.pretraining import devices
from emojigraph.pretraining.backbone import Row, encode_rows, identity, mean_pool, padded
from emojigraph.pretraining.checkpoint import Checkpoint, moments_of, restore_moments
from emojigraph.progress import Progress, log

_BATCH, _SORTED_BATCHES = 32, 30
_RATE, _RATE_WIDTH = 4e-5, 768  # a narrower model takes a higher rate
_NEW_RATE = 1e-3  # for the head and the emoji embeddings, which have the most to learn
_EPOCHS, _LEAST_STEPS = (2, 10), 350
_CHECKS, _PATIENCE = 4, 2


def _batches(rows: list[Row], order: Ints, random: np.random.Generator) -> list[Ints]:
    """Shuffled batches, each of rows of like length."""
    lengths, size = np.array([len(row) for row in rows]), _BATCH * _SORTED_BATCHES
    runs = (order[start : start + size] for start in range(0, len(order), size))
    ordered = np.concatenate([run[np.argsort(lengths[run], kind="stable")] for run in runs])
    return [ordered[start : start + _BATCH] for start in random.permutation(np.arange(0, len(order), _BATCH))]


class Tuner(nn.Module):
    """Every layer learns, and of the input embeddings only the emojis': the rest would cost much and change little."""

    def __init__(self, encoder: TunedEncoder, classes: int, seed: int) -> None:
        super().__init__()
        self._encoder, self._seed, self.model = encoder, seed, encoder.model
        table, device = self.model.get_input_embeddings().weight.requires_grad_(False), self.model.device
        self.emojis = nn.Parameter(table[encoder.first_emoji :].clone())
        width = encode_rows(self.model.eval(), [[0]]).shape[1]
        self.weight, self.bias = (
            nn.Parameter(torch.zeros(*shape, device=device)) for shape in ((width, classes), (classes,))
        )
        layers = [weights for weights in self.model.parameters() if weights.requires_grad]
        self._rates = [_RATE * _RATE_WIDTH / width, _NEW_RATE]
        groups: list[dict[str, Any]] = [
            {"params": layers},
            {"params": [self.emojis, self.weight, self.bias], "weight_decay": 0.0},
        ]
        self._optimizer = torch.optim.AdamW(groups, fused=True)

    def _learned(self) -> dict[str, Tensor]:
        return {name: weights.detach() for name, weights in self.named_parameters() if weights.requires_grad}

    def _step(self, rows: list[Row], targets: Floats, number: int, pace: float) -> None:
        ids, mask = padded(rows, self.model.device)
        is_emoji, embedded = ids >= self._encoder.first_emoji, self.model.get_input_embeddings()(ids)
        if is_emoji.any():
            embedded[is_emoji] = F.embedding(ids[is_emoji] - self._encoder.first_emoji, self.emojis)
        with torch.random.fork_rng([ids.device] if ids.is_cuda else []), devices.autocast(ids.device):
            torch.manual_seed(self._seed << 24 | number)  # so that a resumed run drops the same units
            pooled = mean_pool(self.model.train(), embedded, mask)
        logs = (pooled @ self.weight + self.bias).log_softmax(1)
        (-(logs * torch.from_numpy(targets).to(logs)).sum() / _BATCH).backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * pace
        self._optimizer.step()
        self._optimizer.zero_grad()

    def _settle(self) -> None:
        """Put the emoji embeddings into the model, which is then ready to predict."""
        self.model.eval().get_input_embeddings().weight[self._encoder.first_emoji :] = self.emojis.detach()

    def head(self) -> tuple[Floats, Floats]:
        return self.weight.detach().cpu().numpy().copy(), self.bias.detach().cpu().numpy().copy()

    def finished(self) -> TunedEncoder:
        """The encoder, with its weights rounded as they will be saved."""
        self._settle()
        for weights in self.model.state_dict().values():
            if weights.is_floating_point():
                weights.copy_(weights.half())
        return replace(self._encoder)

    def _loss(self, rows: list[Row], targets: Floats) -> float:
        self._settle()
        weight, bias = self.head()
        with devices.autocast(self.model.device):
            return calibrated(encode_rows(self.model, rows) @ weight + bias, targets)[0]

    def _plan(self, rows: list[Row]) -> Iterator[Ints]:
        random = np.random.default_rng(self._seed)
        for _ in range(int(np.clip(np.ceil(_LEAST_STEPS * _BATCH / len(rows)), *_EPOCHS))):
            yield from _batches(rows, random.permutation(len(rows)), random)

    def fit(self, train: Examples, dev: Examples, destination: Path | None) -> Checkpoint:
        """Train until the dev rows stop improving, and keep the best weights. The caller removes the checkpoint."""
        rows, targets = self._encoder.rows(train.inputs), train.weighted
        dev_rows, dev_targets = self._encoder.rows(dev.inputs), dev.targets * train.class_weights
        name = (
            repr((identity("", self.model), rows, dev_rows, self._seed, self.model.device)).encode() + targets.tobytes()
        )
        checkpoint, plan = Checkpoint(destination, hashlib.sha256(name).hexdigest()), list(self._plan(rows))
        best: dict[str, Tensor] = {}
        state: dict[str, Any] = {"done": 0, "losses": []}
        if saved := checkpoint.load():
            tensors, state = saved
            self.load_state_dict({name: tensors[name] for name in self._learned()}, strict=False)
            restore_moments(self._optimizer, tensors)
            best = {key.removeprefix("best."): value for key, value in tensors.items() if key.startswith("best.")}
            log.info("Resumed fine-tuning from the checkpoint at step %d", state["done"])
        progress, losses = Progress("Fine-tuning", len(plan), state["done"]), state["losses"]
        checks = {round(len(plan) * (i + 1) / _CHECKS) for i in range(_CHECKS)}
        while (done := state["done"]) < len(plan):
            pace = min((done + 1) / (0.08 * len(plan)), (len(plan) - done) / (0.92 * len(plan)), 1)
            self._step([rows[i] for i in plan[done]], targets[plan[done]], done, pace)
            state["done"] += 1
            progress.at(state["done"])
            if state["done"] in checks:
                losses.append(self._loss(dev_rows, dev_targets))
                log.info("Dev loss after %d of %d steps: %.4f", state["done"], len(plan), losses[-1])
                if losses[-1] == min(losses):
                    best = {name: weights.clone() for name, weights in self._learned().items()}
                elif min(losses[-_PATIENCE:]) > min(losses):
                    log.info("Stopped early")
                    state["done"] = len(plan)
            if checkpoint.is_due or state["done"] == len(plan):
                kept = {f"best.{name}": weights for name, weights in best.items()}
                checkpoint.save(self._learned() | moments_of(self._optimizer) | kept, state)
        self.load_state_dict(best, strict=False)
        return checkpoint

    def absorb(self, examples: Examples) -> None:
        """One gentle pass over rows that were kept back, which costs far less than fine-tuning again on all rows."""
        rows, random = self._encoder.rows(examples.inputs), np.random.default_rng(self._seed)
        plan = _batches(rows, random.permutation(len(rows)), random)
        progress, targets = Progress("Learning from the held-out rows", len(plan)), examples.weighted
        for done, batch in enumerate(plan):
            self._step([rows[i] for i in batch], targets[batch], done, 0.4 * (1 - done / len(plan)))
            progress.at(done + 1)
