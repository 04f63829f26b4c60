"""The papers' comparisons, as tables of settings over the pipeline."""
