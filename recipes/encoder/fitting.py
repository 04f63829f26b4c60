"""The training loop of the teacher and the student, and their scores on dev rows."""

import time
from itertools import count

import numpy as np
import torch
from sklearn.metrics import f1_score, recall_score

_CHECKPOINT_SECONDS = 300
_WARM_UP = 0.06


def autocast(device):
    return torch.autocast("cuda", torch.bfloat16, enabled=torch.device(device).type == "cuda")


def fit(model, groups, loss_of, posts, rows, packs, steps, checkpoint):
    """AdamW, with a warm-up and a linear decay. An interrupted run goes on from its checkpoint."""
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)
    rates, done = [group["lr"] for group in optimizer.param_groups], 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["done"]
    epochs = (posts.batches(np.random.default_rng(seed).permutation(rows), packs) for seed in count(done))
    batches, start = (batch for epoch in epochs for batch in epoch), time.monotonic()
    saved_at = start
    model.train()
    for step, batch in zip(range(done, steps), batches, strict=False):
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps))
        with autocast(posts.tokens.device):
            losses = loss_of(batch)
        sum(losses.values()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if (step + 1) % max(steps // 5, 1) == 0:
            shown = ", ".join(f"{name} {loss.item():.3f}" for name, loss in losses.items())
            print(f"{step + 1} of {steps}, {time.monotonic() - start:.0f} s: {shown}", flush=True)
        if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "done": step + 1}
            torch.save(state, part := checkpoint.with_suffix(".part"))
            part.replace(checkpoint)
            saved_at = time.monotonic()
    model.eval()


@torch.no_grad()
def outputs(compute, posts, rows, packs=512):
    """`compute` gives named tensors for a batch. These are their rows for all the posts, in order."""
    with autocast(posts.tokens.device):
        parts = [compute(batch) for batch in posts.batches(rows, packs)]
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def dev_scores(posts, rows, logits):
    """By task and source: macro F1; recall where a class is absent; and for emotions, MAP@6."""
    scores, sources = {}, posts.on_host["source"][rows].numpy()
    for task in posts.TASKS:
        labels, values = posts.on_host[task][rows].numpy(), logits[task].float().cpu().numpy()
        for source in np.unique(sources[labels >= 0]):
            own = (sources == source) & (labels >= 0)
            scores[f"{task}/{posts.names['source'][source]}"] = round(_score(task, labels[own], values[own]), 3)
    return scores


def _score(task, labels, logits):
    if task == "reactions":
        hits = labels[:, None] >> np.argsort(-logits)[:, :6] & 1
        return float(((hits.cumsum(1) / np.arange(1, 7) * hits).sum(1) / np.bitwise_count(labels)).mean())
    if len(classes := np.unique(labels)) < logits.shape[1]:
        return float(recall_score(labels, logits.argmax(1), labels=classes, average="macro"))
    return float(f1_score(labels, logits.argmax(1), average="macro"))
