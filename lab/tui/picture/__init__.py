"""The picture of the cluster. topology.py is the widget, and the other modules draw for it."""
