"""Widgets that know nothing of clusters: rows of labels, scrolling text and sheets."""
