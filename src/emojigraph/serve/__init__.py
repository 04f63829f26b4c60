"""The HTTP service and the explorer page. It needs the `serve` extra."""
