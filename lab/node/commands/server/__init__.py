"""Commands about the connection, the process and its scripts."""
