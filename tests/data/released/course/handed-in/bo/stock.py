def stock_of(network, item):
    reply = network.connect(7000).command("GET", item)
    return int(reply) if isinstance(reply, bytes) else None
