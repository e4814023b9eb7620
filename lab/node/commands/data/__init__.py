"""Commands on keys and their values."""
