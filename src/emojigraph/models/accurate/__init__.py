"""The accurate preset: a transformer, the feature model, and their vote. It needs the `transformers` extra."""
