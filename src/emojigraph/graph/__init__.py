"""The graph of posts, words and emojis as arrays, and batched sampling from it."""
