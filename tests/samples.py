"""Made-up posts whose structure a test knows."""

import random
from datetime import datetime, timedelta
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


SUBJECTS = {
    "bill": (
        ["my bill is wrong", "you charged me twice on this bill", "the bill went up again", "I was overcharged"],
        ["and I want a refund", "and the fees are a robbery", "so give me my money back", "what a rip off 😡"],
    ),
    "internet": (
        ["the internet is down", "another internet outage", "wifi keeps dropping", "my broadband connection died"],
        ["and I cannot get online", "so the router is useless", "this network is terrible", "no signal at all 😡"],
    ),
    "pizza": (
        ["the pizza was delicious", "best pizza in town", "loved the pasta and the pizza", "such a tasty dinner"],
        ["and the cheese was perfect", "with a wonderful crust", "the sauce is amazing 😍", "yummy food 😍 #lunch"],
    ),
}


def comments(count=240):
    """Model-written, on three subjects. Outages begin on 21 March, and no one writes from the 8th to the 10th."""
    chance, rows = random.Random(0), []
    for i in range(count):
        day = chance.choice([day for day in range(30) if day not in (7, 8, 9)])
        subject = chance.choice(["internet"] * 6 + ["bill", "pizza"] if day >= 20 else ["bill", "pizza", "pizza"])
        text, author = " ".join(map(chance.choice, SUBJECTS[subject])), chance.randrange(40)
        rows.append(
            {
                "text": f"{word(i)} {word(2000 - i)}: {text}",
                "created_at": datetime(2024, 3, 1) + timedelta(days=day, hours=chance.randrange(24)),
                "user_id": 7_000_000 + author,
                "nickname": f"<{word(author)}>",
                "brand": "Slice" if subject == "pizza" else chance.choice(["Wire", " wire"] * 2 + ["Wire"]),
                "coin": chance.choice(["heads", "tails"]),
                "subject": subject,
            }
        )
    return pl.DataFrame(rows)
