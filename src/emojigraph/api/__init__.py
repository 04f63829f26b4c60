"""The public calls. Each turns what a user passes into the pipeline's own types, and imports only what it needs."""
