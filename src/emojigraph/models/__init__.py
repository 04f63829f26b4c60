"""Targets, splits, learners and metrics, and the `Model` that they make."""
