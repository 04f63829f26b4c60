"""One grammar for a post, the emoji catalogue and the lexicons."""
