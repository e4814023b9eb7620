"""What the chapters lean on, and a first reading can skip."""
