"""Any number of posts, recombined from the corpora. New words keep coming, as they do in real posts."""

import numpy as np
import polars as pl

KINDS = ("short English", "long Chinese")
_STRETCH = 200_000
_NEW_WORDS = 0.3  # the share of posts that gain a made-up word


def _halves(texts, separator, random):
    """Each text cut in two at a random separator."""
    parts = pl.col("parts")
    cut = (pl.col("share") * parts.list.len()).cast(pl.Int64)
    frame = pl.DataFrame({"parts": texts.str.split(separator), "share": random.random(len(texts))})
    return frame.select(head=parts.list.head(cut).list.join(separator), tail=parts.list.slice(cut).list.join(separator))


def _new_words(letters, count, random):
    """Made-up words with a long tail, so that their number grows with the posts, as Heaps' law has it."""
    numbers, letters = random.zipf(1.08, count) % 2**40 + len(letters) ** 2, pl.Series(list(letters))
    places = [len(letters) ** power for power in range(int(np.log(2**40) / np.log(len(letters))) + 1)]
    digits = [pl.when(pl.Series(numbers >= p)).then(letters.gather(numbers // p % len(letters))) for p in places]
    word = pl.concat_str(digits, ignore_nulls=True)
    return pl.select(pl.when(pl.Series(random.random(count) < _NEW_WORDS)).then(word)).to_series()


def stretches(shared, kind, count, seed=0):
    """Frames of `id`, `text` and `label`. A post joins halves of two real ones, and takes its label from the second."""
    random = np.random.default_rng(seed)
    if kind == "short English":
        real = pl.read_parquet(shared / "data/corpus_en.parquet")
        real = real.with_columns(label=pl.col("text").str.contains("[😭😡💀😢🥺]").cast(pl.String))
        separator, letters = " ", "abcdefghijklmnopqrstuvwxyz"
    else:
        real = pl.read_parquet(shared / "data/popularity_xhs.parquet").drop_nulls("text")
        real = real.with_columns(label=(pl.col("likes") > pl.col("likes").median()).cast(pl.String))
        separator, letters = "，", [chr(point) for point in range(0x4E00, 0x4E00 + 3000)]
    for start in range(0, count, _STRETCH):
        size = min(_STRETCH, count - start)
        first, second = (real[random.integers(len(real), size=size)] for _ in range(2))
        parts = _halves(first["text"], separator, random), _halves(second["text"], separator, random)
        parts = parts[0]["head"].replace("", None), _new_words(letters, size, random), parts[1]["tail"]
        text = pl.select(pl.concat_str(parts, separator=separator, ignore_nulls=True)).to_series()
        yield pl.DataFrame({"id": np.arange(start, start + size), "text": text, "label": second["label"]})


def csv_of(shared, kind, count, folder):
    """The path of a CSV file of such posts, which is made if it is not there yet."""
    path = folder / f"{kind.split()[1].lower()}-{count}.csv"
    if not path.exists():
        with path.with_suffix(".part").open("wb") as file:
            for number, frame in enumerate(stretches(shared, kind, count)):
                frame.write_csv(file, include_header=not number)
        path.with_suffix(".part").rename(path)
    return path
