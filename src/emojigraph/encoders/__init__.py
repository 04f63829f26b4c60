"""From posts to vectors. `encoder` has the protocol, and only `frozen`, `tuned` and `transformer/` need torch."""
