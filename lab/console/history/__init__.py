"""Sessions: their lines, rewinding, and their files."""
