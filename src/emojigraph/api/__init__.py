"""The public calls. Each turns what a user passes into the pipeline's own types, and imports only what it needs."""

from emojigraph.api.learning import add_emoji_tokens, load, pretrain, train
from emojigraph.api.reading import emojis, inspect, read, tokenize
from emojigraph.api.reporting import report, study

__all__ = ["add_emoji_tokens", "emojis", "inspect", "load", "pretrain", "read", "report", "study", "tokenize", "train"]
