"""Where work runs: on threads or on Ray, and what forks and busy cores do to it."""
