"""The simulated network: TCP between places, what can go wrong with it, and what it carried."""
