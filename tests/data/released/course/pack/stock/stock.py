def stock_of(network, item):
    """The number stored at the key `item`, or 0."""
