"""The accurate preset: a transformer, the feature model, their vote and LightGBM."""
