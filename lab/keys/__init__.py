"""The audit of a list of keys before a move to a cluster."""
