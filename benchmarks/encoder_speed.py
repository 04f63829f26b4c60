"""The ready models' tweets a second beside roberta-base, and how soon they answer."""

import compileall
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from shared import measured, parser, print_header, print_row, timed
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import emojigraph as eg
from emojigraph.storage.folder import SHIPPED

PEER = "FacebookAI/roberta-base"
POSTS, PEER_POSTS = 5000, 300
FIRST_POSTS = {"English": "just got home and the package is here 😍", "Chinese": "今天终于收到快递了[开心]"}


def int8_roberta(folder):
    """A call from texts to logits, with posts of like length batched together. The head is untrained."""
    import onnxruntime
    import torch
    from onnxruntime.quantization import quantize_dynamic

    tokenizer = AutoTokenizer.from_pretrained(PEER)
    model = AutoModelForSequenceClassification.from_pretrained(PEER, attn_implementation="eager").eval()
    example, names = (
        tokenizer(["a post", "a longer post"], padding=True, return_tensors="pt"),
        ["input_ids", "attention_mask"],
    )
    axes = {name: {0: "posts", 1: "tokens"} for name in names}
    inputs = tuple(example[name] for name in names)
    torch.onnx.export(model, inputs, folder / "float.onnx", input_names=names, dynamic_axes=axes, dynamo=False)
    quantize_dynamic(folder / "float.onnx", folder / "int8.onnx")
    session = onnxruntime.InferenceSession(folder / "int8.onnx")

    def logits(texts):
        ordered = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
        batches = (
            tokenizer.pad({"input_ids": ordered[i : i + 8]}, return_tensors="np") for i in range(0, len(texts), 8)
        )
        return [session.run(None, dict(batch))[0] for batch in batches]

    return logits


def main():
    tweets = pl.read_parquet(parser(__doc__).parse_args().shared / "data/corpus_en.parquet")["text"].unique()
    # The encoder remembers recent posts, so no run sees one twice.
    fresh = iter(tweets.sort().sample(7 * POSTS, seed=0).to_frame().iter_slices(POSTS))
    peer, own = pipeline("text-classification", PEER), next(fresh)["text"].to_list()
    peer(own[-8:])
    theirs = PEER_POSTS / timed(lambda: peer(own[:PEER_POSTS], truncation=True))[1]
    with tempfile.TemporaryDirectory() as folder:
        quantized = int8_roberta(Path(folder))
        best = 2 * PEER_POSTS / timed(lambda: quantized(own[: 2 * PEER_POSTS]))[1]
    print_header("Model", "Tweets a second", "Beside `pipeline`; beside int8", "One post, warm, ms")
    print_row("roberta-base in ONNX Runtime, at int8", f"{best:,.0f}", "", "")
    print_row("roberta-base in `transformers.pipeline`", f"{theirs:,.0f}", "", f"{1000 / theirs:.0f}")
    for name in ("sentiment", "sentiment-fast"):
        model, single = eg.load(name), next(fresh)["text"].to_list()[:500]
        model.predict(next(fresh)["text"].to_list()[:300])
        rate = POSTS / timed(lambda: model.predict(own))[1]  # noqa: B023
        one = timed(lambda: list(map(model.predict, single)))[1] / len(single)  # noqa: B023
        print_row(f"`{name}`", f"{rate:,.0f}", f"{rate / theirs:,.0f}x; {rate / best:,.1f}x", f"{1000 * one:.1f}")

    compileall.compile_dir(SHIPPED.parent, quiet=1)  # as pip leaves an install
    print_header("Cold start", "Seconds", "MB")
    for name in ("sentiment", "sentiment-fast"):
        for language, post in FIRST_POSTS.items():
            runs = [
                measured([sys.executable, "-m", "emojigraph", "predict", name], stdin=post.encode()) for _ in range(5)
            ]
            seconds, megabytes = np.median([run[:2] for run in runs], 0)
            print_row(f"`{name}`, {language}", f"{seconds:.2f}", f"{megabytes:.0f}")
    files = [file for file in SHIPPED.parent.rglob("*") if file.is_file() and file.parent.name != "__pycache__"]
    print(f"\nThe package takes {sum(file.stat().st_size for file in files) / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
