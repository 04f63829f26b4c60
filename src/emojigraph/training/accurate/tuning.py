"""Fine-tune a transformer under a linear head."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from emojigraph.encoders.transformer import devices
from emojigraph.encoders.transformer.backbone import Row, encode_rows, mean_pool, padded
from emojigraph.encoders.tuned import TunedEncoder
from emojigraph.numeric import Floats, Ints
from emojigraph.pretraining.checkpoint import Checkpoint, moments_of, restore_moments
from emojigraph.progress import Progress, log
from emojigraph.training.accurate.heads import Head
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import calibrated, row_losses

_BATCH, _SORTED_BATCHES = 32, 30
_PASS_TOKENS = 2048  # a batch of long posts goes through in parts, or it would need over 10 GB
_RATE, _RATE_WIDTH = 7e-5, 768  # the top layer's; a narrower model takes a higher rate
_LOWEST_SHARE = 0.2  # of that rate, for the bottom layer, whose knowledge is the most general
_NEW_RATE = 1e-3  # for the head and the emoji embeddings, which have the most to learn
_SMOOTHING = 0.05
_EPOCHS, _STEPS = (1, 2, 10), (350, 1200)
_CHECKS, _PATIENCE = 4, 2


def _batches(rows: list[Row], random: np.random.Generator) -> list[Ints]:
    """Shuffled batches, each of rows of like length."""
    order, lengths, size = random.permutation(len(rows)), np.array([len(row) for row in rows]), _BATCH * _SORTED_BATCHES
    runs = (order[start : start + size] for start in range(0, len(order), size))
    ordered = np.concatenate([run[np.argsort(lengths[run], kind="stable")] for run in runs])
    return [ordered[start : start + _BATCH] for start in random.permutation(np.arange(0, len(order), _BATCH))]


def _depth(name: str) -> int:
    """A parameter's layer, from 1; 0 for what is in none."""
    return next((int(part) + 1 for part in name.split(".") if part.isdigit()), 0)


def _is_worse(losses: Floats, best: Floats) -> bool:
    """By more than a standard error, since a few hundred dev rows are noisy and later weights are usually better."""
    return bool((losses - best).mean() > (losses - best).std() / len(best) ** 0.5)


class Tuner(nn.Module):
    """Every layer learns, and of the input embeddings only the emojis': the rest would cost much and change little."""

    def __init__(self, encoder: TunedEncoder, classes: int, loss: str, seed: int) -> None:
        super().__init__()
        self._encoder, self._seed, self.model = encoder, seed, encoder.model
        table, device = self.model.get_input_embeddings().weight.requires_grad_(False), self.model.device
        self.emojis = nn.Parameter(table[encoder.first_emoji :].clone())
        width = encode_rows(self.model.eval(), [[0]]).shape[1]
        self.head = Head(width, classes, loss, seed).to(device)
        self._smoothing = _SMOOTHING * (loss == "softmax")
        layers: dict[int, list[Tensor]] = {}
        for name, weights in self.model.named_parameters():
            if weights.requires_grad:
                layers.setdefault(_depth(name), []).append(weights)
        rate = _RATE * _RATE_WIDTH / width
        self._rates = [*(rate * _LOWEST_SHARE ** (1 - depth / max(*layers, 1)) for depth in layers), _NEW_RATE]
        groups: list[dict[str, Any]] = [{"params": layer} for layer in layers.values()]
        groups.append({"params": [self.emojis, *self.head.parameters()], "weight_decay": 0.0})
        self._optimizer = torch.optim.AdamW(groups, fused=True)

    def _learned(self) -> dict[str, Tensor]:
        return {name: weights.detach() for name, weights in self.named_parameters() if weights.requires_grad}

    def _pooled(self, rows: list[Row]) -> Tensor:
        ids, mask = padded(rows, self.model.device)
        is_emoji, embedded = ids >= self._encoder.first_emoji, self.model.get_input_embeddings()(ids)
        if is_emoji.any():
            embedded[is_emoji] = F.embedding(ids[is_emoji] - self._encoder.first_emoji, self.emojis)
        with devices.autocast(ids.device):
            return mean_pool(self.model.train(), ids, embedded, mask)

    def _step(self, rows: list[Row], targets: Floats, number: int, pace: float) -> None:
        device, random = self.model.device, np.random.default_rng([self._seed, number])
        targets = targets + self._smoothing * (targets.mean(1, keepdims=True) - targets)
        parts = -(-len(rows) * max(map(len, rows)) // _PASS_TOKENS)
        with torch.random.fork_rng([device] if device.type == "cuda" else []), devices.repeatable(device):
            torch.manual_seed(self._seed << 24 | number)  # so that a resumed run drops the same units
            for part in np.array_split(np.arange(len(rows)), parts):
                (self.head(self._pooled([rows[i] for i in part]), targets[part], random) / _BATCH).backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * pace
        self._optimizer.step()
        self._optimizer.zero_grad()

    def _settle(self) -> None:
        """Put the emoji embeddings into the model, which is then ready to predict."""
        self.model.eval().get_input_embeddings().weight[self._encoder.first_emoji :] = self.emojis.detach()

    def finished(self) -> TunedEncoder:
        """The encoder, with its weights rounded as they will be saved."""
        self._settle()
        for weights in self.model.state_dict().values():
            if weights.is_floating_point():
                weights.copy_(weights.half())
        return replace(self._encoder)

    def _losses(self, rows: list[Row], targets: Floats) -> Floats:
        self._settle()
        weight, bias = self.head.linear()
        with devices.autocast(self.model.device):
            scores = encode_rows(self.model, rows) @ weight + bias
        return row_losses(calibrated(scores, targets)[1] * scores, targets)

    def _plan(self, rows: list[Row]) -> list[Ints]:
        """Two epochs: more on a small file, and as few as one on a large one."""
        random, (least, usual, most) = np.random.default_rng(self._seed), _EPOCHS
        epoch = -(-len(rows) // _BATCH)
        steps = int(np.clip(np.clip(usual * epoch, *_STEPS), least * epoch, most * epoch))
        return [batch for _ in range(-(-steps // epoch)) for batch in _batches(rows, random)][:steps]

    def fit(self, train: Examples, dev: Examples, destination: Path | None, start: str) -> Checkpoint:
        """Train until the dev rows stop improving, and keep the best weights. The caller removes the checkpoint.

        `start` names what the model was made from.
        """
        rows, targets = self._encoder.rows(train.inputs), train.weighted
        dev_rows, dev_targets = self._encoder.rows(dev.inputs), dev.targets * train.class_weights
        name = repr((start, rows, dev_rows, self._seed, self.model.device)).encode() + targets.tobytes()
        checkpoint, plan = Checkpoint(destination, hashlib.sha256(name).hexdigest()), self._plan(rows)
        best: dict[str, Tensor] = {}
        state: dict[str, Any] = {"done": 0, "best": [], "misses": 0}
        if saved := checkpoint.load():
            tensors, state = saved
            self.load_state_dict({name: tensors[name] for name in self._learned()}, strict=False)
            restore_moments(self._optimizer, tensors)
            best = {key.removeprefix("best."): value for key, value in tensors.items() if key.startswith("best.")}
            log.info("Resumed fine-tuning from the checkpoint at step %d", state["done"])
        progress = Progress("Fine-tuning", len(plan), state["done"])
        checks = {round(len(plan) * (i + 1) / _CHECKS) for i in range(_CHECKS)}
        while (done := state["done"]) < len(plan):
            pace = min((done + 1) / (0.08 * len(plan)), (len(plan) - done) / (0.92 * len(plan)), 1)
            self._step([rows[i] for i in plan[done]], targets[plan[done]], done, pace)
            state["done"] += 1
            progress.at(state["done"])
            if state["done"] in checks:
                losses = self._losses(dev_rows, dev_targets)
                log.info("Dev loss after %d of %d steps: %.4f", state["done"], len(plan), losses.mean())
                if state["best"] and _is_worse(losses, np.array(state["best"])):
                    state["misses"] += 1
                else:
                    best = {name: weights.clone() for name, weights in self._learned().items()}
                    state |= {"best": losses.tolist(), "misses": 0}
                if state["misses"] == _PATIENCE:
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
        plan = _batches(rows, random)
        progress, targets = Progress("Learning from the held-out rows", len(plan)), examples.weighted
        for done, batch in enumerate(plan):
            self._step([rows[i] for i in batch], targets[batch], done, 0.4 * (1 - done / len(plan)))
            progress.at(done + 1)
