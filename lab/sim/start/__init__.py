"""Making a cluster that is already running: a default one, or one that was imported."""
