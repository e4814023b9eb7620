"""A node as an observer may see it. The layers above the simulator read nodes only through this.

Reading changes nothing, and draws no random number. A question about what a node would do is put
to the node's own rules, so an explanation cannot drift from the behaviour.
"""
