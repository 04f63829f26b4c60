"""Made-up posts whose structure a test knows."""

import random
from pathlib import Path

import polars as pl

import emojigraph as eg

EXAMPLES = Path(__file__).parent.parent / "examples"
SAMPLE = EXAMPLES / "posts.csv"
QUICK = eg.Recipe(start=None, steps=3, text_width=16, link_batch=64)
FAST = {"recipe": QUICK, "preset": "fast"}
TOPIC_EMOJIS = ["🍕🍔🍟", "🐶🐱🐭", "🚗🚕🚙", "🎸🎹🎺"]


def word(number):
    """A made-up word with no digits, different for each number."""
    return "".join("bdfgklmnpr"[int(digit)] + "aeiou"[i % 5] for i, digit in enumerate(f"{number:04}"))


def noise(count, seed=0, length=6):
    chance = random.Random(seed)
    return [" ".join(word(chance.randrange(300)) for _ in range(length)) for _ in range(count)]


def topical(count, seed=0):
    """Posts in four topics, each with its own words and emojis."""
    chance = random.Random(seed)
    topics = [i % 4 for i in range(count)]
    texts = [
        " ".join(word(1000 * topic + chance.randrange(25)) for _ in range(5))
        + f" {chance.choice(TOPIC_EMOJIS[topic])} #{word(1000 * topic + chance.randrange(25))}"
        for topic in topics
    ]
    return pl.DataFrame({"text": texts, "topic": [f"topic {topic}" for topic in topics]})


def coin(count, seed=1):
    chance = random.Random(seed)
    return [chance.choice(["heads", "tails"]) for _ in range(count)]
