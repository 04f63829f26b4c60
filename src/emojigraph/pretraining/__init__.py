"""The graph of posts, words and emojis, and pre-training on it."""
