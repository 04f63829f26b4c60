"""Counts, times and lists as exports write them."""
