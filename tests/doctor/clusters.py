from lab.protocol.messages import Address
from lab.protocol.slots import NO_SLOTS, even_split
from lab.topology.setup import Member, Setup


def placed(*shards, **settings):
    """Each shard is the zones of its nodes, the master's first. Each node has a host of its own."""
    members, zones = [], {}
    for shard, slots in zip(shards, even_split(len(shards)), strict=True):
        master_id = ""
        for zone in shard:
            number = len(members) + 1
            address = Address(f"10.0.0.{number}", 6379)
            owned = NO_SLOTS if master_id else slots
            members.append(Member(f"{number:040x}", address, 16379, number, master_id, owned))
            master_id = master_id or members[-1].id
            zones[address.host] = zone
    return Setup(members=tuple(members), zones=zones, **{"node_timeout_ms": 1000} | settings)
