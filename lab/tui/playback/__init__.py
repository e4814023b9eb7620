"""Runs a session for the screen, a frame at a time. Nothing here draws."""
