"""What sees all the nodes at once. No node acts on any of it."""
