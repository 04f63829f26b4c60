"""Everything that is written to disk: saved folders and single output files."""
