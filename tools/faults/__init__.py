"""Breaks the protocol one line at a time, to show that the tests notice. See docs/testing.md."""
