"""The cluster protocol."""
