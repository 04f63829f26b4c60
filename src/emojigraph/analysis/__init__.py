"""Metrics, intervals and associations."""
