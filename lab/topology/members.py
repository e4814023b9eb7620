"""From the records of a topology to the members of a simulated cluster."""

from __future__ import annotations

from itertools import count

from lab.protocol.flags import MYSELF, NOADDR, REPLICA
from lab.protocol.messages import BUS_PORT_OFFSET, Address
from lab.topology import housing
from lab.topology.node_record import NodeRecord
from lab.topology.places import LOOPBACK
from lab.topology.setup import Member
from lab.topology.shape import Topology

DEFAULT_PORT = 6379


def members_of(topology: Topology) -> tuple[Member, ...]:
    """The node that wrote the list comes first, so that the console starts there."""
    records = sorted(topology.nodes, key=lambda node: (not node.flags & MYSELF, not node.connected))
    members = tuple(_member(record, topology) for record in records)
    housing.check(members)
    return members


def _member(record: NodeRecord, topology: Topology) -> Member:
    host, port = record.address
    if record.flags & MYSELF:  # it may not have learnt its own address, but it has one
        host = host or LOOPBACK
        used = {node.port for node in topology.nodes}
        port = port or next(free for free in count(DEFAULT_PORT) if free not in used)
    master_id = "" if record.is_master else record.master_id
    flags = record.flags & housing.MEMBER_FLAGS & ~(REPLICA if master_id else 0)
    return Member(
        id=record.id,
        address=Address(LOOPBACK if host == "localhost" else host, port),
        bus_port=record.bus_port or (port and port + BUS_PORT_OFFSET),
        config_epoch=record.config_epoch,
        master_id=master_id,
        slots=record.slots,
        hostname=record.hostname,
        flags=flags if host and port else flags | NOADDR,
        migrating=dict(record.migrating),
        importing=dict(record.importing),
    )
