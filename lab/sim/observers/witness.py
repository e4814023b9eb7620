"""What listens to one node: it turns the node's decisions into events, and tells the ledger."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lab.node.cluster.view import Peer
from lab.protocol.events import Kind, Verdict
from lab.protocol.host import CommandRequest
from lab.protocol.stream import Chunk
from lab.sim.machines.fleet import Fleet
from lab.sim.machines.server import Server
from lab.sim.observers.hidden_causes import HiddenCauses
from lab.sim.observers.journal import Journal
from lab.sim.observers.ledger.book import MISHAPS, Ledger

NOTABLE_STALL_MS = 100
TOO_MANY_TO_MARK = (Kind.REPORT, Kind.REPORT_WITHDRAWN)  # a large cluster has thousands


@dataclass(slots=True, eq=False)
class NodeWitness:
    server: Server
    fleet: Fleet
    journal: Journal
    hidden_causes: HiddenCauses
    ledger: Ledger

    def record(
        self,
        kind: Kind,
        about: object = None,
        reason: str | Verdict = "",
        causes: Iterable[int] = (),
        **facts: Any,
    ) -> int:
        server = self.server
        for name, value in facts.items():
            if type(value) is Peer:
                facts[name] = self._label(value)
        if isinstance(reason, Verdict):
            facts, reason = {**reason.facts, **facts}, reason.reason
        subject = self._label(about) if type(about) is Peer else str(about or "")

        causes = self.hidden_causes.causes_of(server, kind, subject, reason, list(causes), facts)
        event_id = self.journal.record(server.name, kind, subject, reason, causes, facts)
        self.hidden_causes.remember(event_id, server.name, kind, subject)
        if kind not in TOO_MANY_TO_MARK:
            self.fleet.network.keep_arrival_at(server.name)
        if kind in MISHAPS:
            self.ledger.on_event(server, event_id)
        if reason == "hard" and kind is Kind.RESET:
            server.revival = event_id
        return event_id

    def took_id(self, node_id: str) -> None:
        self.fleet.homes[node_id] = self.server.name

    def served(self, slot: int) -> None:
        counts = self.server.commands_by_slot
        counts[slot] = counts.get(slot, 0) + 1

    def wrote(self, socket: int, request: CommandRequest | None, chunk: Chunk | None) -> None:
        answered = self.fleet.network.other_end_is_open(socket)
        self.ledger.on_write(self.server, answered, request, chunk)

    def applied(self, chunk: Chunk) -> None:
        self.ledger.on_applied(self.server, chunk)

    def exported(self, key: bytes, request: CommandRequest) -> None:
        self.ledger.on_export(self.server, key, request)

    def stalled(self, duration_ms: int) -> None:
        """This comes from the process. The node does not know."""
        if duration_ms >= NOTABLE_STALL_MS:
            self.server.trouble = self.record(Kind.STALLED, duration_ms=duration_ms)

    def _label(self, peer: Peer) -> str:
        """A node's own idea of a peer's address may be wrong, so events give the true one."""
        return self.fleet.homes.get(peer.id) or str(peer.address)
