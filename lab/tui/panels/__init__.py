"""The panels beside the topology, one module each. tab_order.py lists the tabs."""
