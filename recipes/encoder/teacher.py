"""Fine-tune XLM-RoBERTa large on every labelled set, and have it label every post for the student."""

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional as F

from encoder.fitting import dev_scores, fit, outputs
from encoder.network import Network, Transformer
from encoder.packing import Posts

STEPS, PACKS = 2300, 64
RATE, HEAD_RATE, LAYER_DECAY = 4e-5, 3e-4, 0.94
LOGIT_STEP = 0.25
"""Logits are kept as bytes, in these steps."""
_WEIGHTS = {"sentiment": 1.0, "reactions": 0.7, "humour": 1.0, "irony": 1.0, "emotion": 0.5}


def log_priors(posts):
    """Sources × classes. Added to the logits in training, so that the model's own answer takes no source's mix."""
    labelled = (posts.sentiment >= 0) & ~posts.dev
    counts = torch.bincount((3 * posts.source + posts.sentiment)[labelled], minlength=3 * len(posts.names["source"]))
    return F.normalize(counts.view(-1, 3) + 1.0, p=1).log()


def teach(work, device):
    torch.manual_seed(0)
    posts, weights = Posts(work, device), load_file(work / "teacher_start.safetensors")
    depth = sum(name.endswith("up.weight") for name in weights)
    with torch.device(device):
        model = Network(Transformer(weights, range(depth), heads=16, dropout=0.1).to(device), posts)
    priors, bits = log_priors(posts), torch.arange(len(posts.names["reactions"]), device=device)

    def logits_of(batch):
        return model.logits(model(batch, posts.emoji_vectors[posts.emojis_in(batch)])[1])

    def loss_of(batch):
        logits, losses = logits_of(batch), {}
        logits["sentiment"] = logits["sentiment"] + priors[posts.source[batch.rows]]
        for task, values in logits.items():
            labels = getattr(posts, task)[batch.rows]
            if task == "reactions":
                wanted = (labels[:, None] >> bits & 1).float()
                each = F.binary_cross_entropy_with_logits(values, wanted, reduction="none").sum(1)
            else:
                each = F.cross_entropy(values, labels.clamp(min=0), reduction="none")
            losses[task] = _WEIGHTS[task] * (each * (labels >= 0)).mean()
        return losses

    torch.nn.init.constant_(model.heads["reactions"].bias, -3.5)
    layers = model.transformer.layers
    groups = [{"params": layer.parameters(), "lr": RATE * LAYER_DECAY**i} for i, layer in enumerate(reversed(layers))]
    groups += [{"params": part.parameters(), "lr": HEAD_RATE} for part in (model.emoji, model.tone, model.heads)]
    model.transformer.positions.requires_grad_(False)
    model.transformer.norm.requires_grad_(False)
    rows = torch.repeat_interleave(posts.repeats * ~posts.dev).cpu().numpy()
    fit(model, groups, loss_of, posts, rows, PACKS, STEPS, work / "teacher.checkpoint")

    dev = posts.dev.nonzero()[:, 0].cpu().numpy()
    print(dev_scores(posts, dev, outputs(logits_of, posts, dev)), flush=True)
    labels = outputs(lambda batch: _as_bytes(logits_of(batch)), posts, np.arange(len(posts)))
    save_file(labels, work / "labels.safetensors")


def _as_bytes(logits):
    """A softmax's logits count down from the largest. Under -6 a class is as good as impossible."""
    shifted = {task: x if task == "reactions" else x - x.amax(1, keepdim=True) for task, x in logits.items()}
    return {task: (x.clamp(min=-6) / LOGIT_STEP).round().to(torch.int8) for task, x in shifted.items()}
