"""What the lab makes of a topology that it is given, which may be untidy or incomplete.

Every member is in the nodes' views, but only some have a server. A member with no address, or
whose address now belongs to another, is only a memory. So is a master that is mentioned and not
listed. A handshake is an entry in the view of the first running node alone.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from lab.errors import LabError
from lab.i18n import _
from lab.protocol.flags import FAILING, HANDSHAKE, NOADDR, NOFAILOVER, REPLICA
from lab.protocol.messages import Address
from lab.protocol.slots import NO_SLOTS
from lab.topology.setup import Member

MEMBER_FLAGS = FAILING | HANDSHAKE | NOADDR | NOFAILOVER | REPLICA

_HOST = re.compile(r"[\w.:%-]{0,255}", re.ASCII)


def check(members: Sequence[Member]) -> None:
    """Refuse what no node's view could hold."""
    ids: set[str] = set()
    taken = NO_SLOTS
    for member in members:
        if problem := _problem_of(member):
            raise LabError(_("Node {id} {problem}.").format(id=member.id[:8], problem=problem))
        if member.id in ids:
            raise LabError(_("Node {id} is listed twice.").format(id=member.id[:8]))
        if shared := taken & member.slots:
            raise LabError(
                _("Node {id} claims slot {slot}, as another does.").format(
                    id=member.id[:8], slot=min(shared)
                )
            )
        ids.add(member.id)
        taken |= member.slots


def _problem_of(member: Member) -> str:
    host, port = member.address
    if member.flags & ~MEMBER_FLAGS:
        return _("has flags that are not known")
    if not (_HOST.fullmatch(host) and _HOST.fullmatch(member.hostname)):
        return _("has a host name that is not valid")
    if max(port, member.bus_port) > 65535:
        return _("has a port past 65535")
    if not member.flags & NOADDR and not (host and port and member.bus_port not in (0, port)):
        return _("needs a host, a port and a different bus port")
    if member.master_id == member.id:
        return _("is its own master")
    if member.slots and (member.master_id or member.flags & (REPLICA | HANDSHAKE)):
        return _("has slots, and is not a master")
    return ""


def with_stand_ins(members: Sequence[Member]) -> list[Member]:
    """The members, and a master with no address for each id that they mention and do not list."""
    listed = {member.id for member in members}
    mentioned = dict.fromkeys(
        node_id
        for member in members
        for node_id in (member.master_id, *member.migrating.values(), *member.importing.values())
        if node_id and node_id not in listed
    )
    return [*members, *(Member(id_, Address("", 0), 0, 0, flags=NOADDR) for id_ in mentioned)]


def housed(members: Sequence[Member]) -> list[Member]:
    """Those that have a server. Of two at one address, it is the first that has not failed."""
    holders: dict[Address, str] = {}
    for member in sorted(members, key=lambda member: bool(member.flags & FAILING)):
        ports = member.address, Address(member.address.host, member.bus_port)
        if not member.flags & (NOADDR | HANDSHAKE) and not any(at in holders for at in ports):
            holders.update(dict.fromkeys(ports, member.id))
    return [member for member in members if holders.get(member.address) == member.id]


def running(members: Sequence[Member]) -> list[Member]:
    """A member that has failed, or is suspected, starts stopped."""
    return [member for member in housed(members) if not member.flags & FAILING]
