"""Nodes, shards, runs and replication histories are all named by 40 random hex digits."""

from random import Random


def new_id(rng: Random) -> str:
    return f"{rng.getrandbits(160):040x}"
