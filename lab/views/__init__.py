"""Tables and diagrams of the cluster's insides, for the console and the screen alike."""
