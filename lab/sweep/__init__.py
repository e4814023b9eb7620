"""One scenario, run for each value of a setting."""
