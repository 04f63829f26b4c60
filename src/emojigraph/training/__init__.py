"""From labelled posts to a `Model`. Start at `pipeline.train`."""
