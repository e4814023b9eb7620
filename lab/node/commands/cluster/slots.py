"""The CLUSTER subcommands that assign slots, and open them for migration.

They change only this node's view. Whether a slot is open is never gossiped or replicated.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lab.node.cluster import epochs, gossip, roles
from lab.node.cluster.view import Peer
from lab.node.commands.arguments import integer, wrong_arity
from lab.node.commands.cluster.admin import ADMIN
from lab.node.commands.cluster.reports import known_peer
from lab.node.server.call import Call, CommandError
from lab.node.server.command_table import command
from lab.protocol.events import Kind
from lab.protocol.replies import OK, Argv, Reply
from lab.protocol.slots import SLOT_COUNT, SlotSet

BAD_SLOT = "ERR Invalid or out of range slot"


@command("CLUSTER ADDSLOTS slot [slot ...]", "Claim unassigned slots.", arity=-3, flags=ADMIN)
def add_slots(call: Call, *words: bytes) -> Reply:
    return _add(call, _checked(call, [_slot(word) for word in words], assigned=False))


@command("CLUSTER DELSLOTS slot [slot ...]", "Forget who owns slots.", arity=-3, flags=ADMIN)
def del_slots(call: Call, *words: bytes) -> Reply:
    return _remove(call, _checked(call, [_slot(word) for word in words], assigned=True))


@command(
    "CLUSTER ADDSLOTSRANGE first last [first last ...]", "Claim ranges.", arity=-4, flags=ADMIN
)
def add_slots_range(call: Call, *words: bytes) -> Reply:
    return _add(call, _checked(call, _ranges(words, "addslotsrange"), assigned=False))


@command(
    "CLUSTER DELSLOTSRANGE first last [first last ...]", "Forget ranges.", arity=-4, flags=ADMIN
)
def del_slots_range(call: Call, *words: bytes) -> Reply:
    return _remove(call, _checked(call, _ranges(words, "delslotsrange"), assigned=True))


@command("CLUSTER FLUSHSLOTS", "Give up all of this node's slots.", arity=2, flags=ADMIN)
def flush_slots(call: Call) -> Reply:
    if len(call.db):
        raise CommandError("ERR DB must be empty to perform CLUSTER FLUSHSLOTS.")
    return _remove(call, call.node.view.myself.slots)


@command(
    "CLUSTER SETSLOT slot IMPORTING node-id|MIGRATING node-id|NODE node-id|STABLE",
    "Open, close or hand over a slot.",
    arity=-4,
    flags=ADMIN,
)
def set_slot(call: Call, slot_word: bytes, action: bytes, *rest: bytes) -> Reply:
    node, view = call.node, call.node.view
    if view.myself.is_replica:
        raise CommandError("ERR Please use SETSLOT only with masters.")
    slot = _slot(slot_word)
    match action.lower(), rest:
        case b"migrating", (node_id,):
            if slot not in view.myself.slots:
                raise CommandError(f"ERR I'm not the owner of hash slot {slot}")
            view.migrating[slot] = _open(call, slot, node_id, "migrating")
        case b"importing", (node_id,):
            if slot in view.myself.slots:
                raise CommandError(f"ERR I'm already the owner of hash slot {slot}")
            view.importing[slot] = _open(call, slot, node_id, "importing")
        case b"stable", ():
            view.migrating.pop(slot, None)
            view.importing.pop(slot, None)
            node.record(Kind.SLOT_CLOSED, causes=[view.open_causes.pop(slot, 0)], slot=slot)
        case b"node", (node_id,):
            _hand_over(call, slot, _master(known_peer(call, node_id)))
        case _:
            raise CommandError(
                "ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP"
            )
    node.view_changed(health=action.lower() == b"node")
    return OK


def _open(call: Call, slot: int, node_id: bytes, direction: str) -> Peer:
    peer = _master(known_peer(call, node_id, "ERR I don't know about node {}"))
    call.node.view.open_causes[slot] = call.node.record(
        Kind.SLOT_OPENED, peer, direction, slot=slot
    )
    return peer


def _hand_over(call: Call, slot: int, owner: Peer) -> None:
    node, view, myself = call.node, call.node.view, call.node.view.myself
    giving_away = slot in myself.slots and owner is not myself
    if not call.db.count_in_slot(slot):
        view.migrating.pop(slot, None)
    elif giving_away:
        raise CommandError(
            f"ERR Can't assign hashslot {slot} to a different node "
            "while I still hold keys for this hash slot."
        )
    view.assign(SlotSet.span(slot, slot), owner)
    owner.claim_cause = node.record(
        Kind.SLOT_ASSIGNED, owner, causes=[view.open_causes.pop(slot, 0)], slot=slot
    )
    if giving_away and not myself.slots and node.settings.allow_replica_migration:
        roles.become_replica(node, owner, "gave_last_slot", owner.claim_cause)
    if owner is myself and slot in view.importing:
        del view.importing[slot]
        epochs.bump(node, "imported", myself.claim_cause)  # to outrank the old owner's claim
        gossip.announce(node, view.roster)


def _master(peer: Peer) -> Peer:
    if peer.is_replica:
        raise CommandError("ERR Target node is not a master")
    return peer


def _slot(word: bytes) -> int:
    if 0 <= (slot := integer(word, BAD_SLOT)) < SLOT_COUNT:
        return slot
    raise CommandError(BAD_SLOT)


def _ranges(words: Argv, name: str) -> Iterator[int]:
    if len(words) % 2:
        raise wrong_arity(f"cluster|{name}")
    for first, last in zip(map(_slot, words[::2]), map(_slot, words[1::2]), strict=True):
        if first > last:
            raise CommandError(
                f"ERR start slot number {first} is greater than end slot number {last}"
            )
        yield from range(first, last + 1)


def _checked(call: Call, slots: Iterable[int], *, assigned: bool) -> SlotSet:
    """All of them or none: each must be named once, and be assigned or not as expected."""
    owned, seen = set(call.node.view.assigned), set()
    for slot in slots:
        if (slot in owned) != assigned:
            raise CommandError(f"ERR Slot {slot} is already {'unassigned' if assigned else 'busy'}")
        if slot in seen:
            raise CommandError(f"ERR Slot {slot} specified multiple times")
        seen.add(slot)
    view = call.node.view
    view.importing = {slot: source for slot, source in view.importing.items() if slot not in seen}
    return SlotSet.of(seen)


def _add(call: Call, slots: SlotSet) -> Reply:
    node, myself = call.node, call.node.view.myself
    node.view.assign(slots, myself)
    myself.claim_cause = node.record(Kind.SLOTS_ADDED, slots=slots)
    node.view_changed()
    return OK


def _remove(call: Call, slots: SlotSet) -> Reply:
    call.node.view.unassign(slots)
    call.node.health.vacancy_cause = call.node.record(Kind.SLOTS_REMOVED, slots=slots)
    call.node.view_changed()
    return OK
