from lab import Error


def stock_of(network, item):
    """The number stored at the key `item`, or 0."""
    reply = network.connect(7000).command("GET", item)
    if isinstance(reply, Error) and reply.text.startswith("MOVED"):
        reply = network.connect(reply.text.split()[2]).command("GET", item)
    return int(reply or 0)
