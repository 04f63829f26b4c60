"""Blocks of features, one to a file. `blocks` lists them."""
