"""A lab cluster as files that run it on real Redis."""
