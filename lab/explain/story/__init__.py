"""Gossip, told so that a newcomer can follow it.

Nothing here is kept while the cluster runs. A packet says why it was sent, an event says which
packet its node was reading, and the sentences are made from those two when somebody asks.
"""
