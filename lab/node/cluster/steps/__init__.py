"""What sets the chapters in motion: a packet, or the clock."""
