"""Writes of which no copy is left, while their slot has no running master.

The ledger usually waits to see whose copy clients are sent to. But once no node has a write, in
memory or on disk, it is lost whoever takes over, and is counted at once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from lab.sim.machines.server import Server
from lab.sim.observers.ledger.accounts import Account
from lab.sim.observers.ledger.stamps import StampedKeyspace, stamped


def copies_on(servers: Iterable[Server]) -> Iterator[StampedKeyspace]:
    for server in servers:
        live = server.node.db if server.node else None
        for db in (live, server.disk.append_only_file, server.disk.snapshot):
            if db is not None:
                yield stamped(db)


def newly_erased(
    accounts: Mapping[bytes, Account], copies: list[StampedKeyspace], now_ms: int
) -> Iterator[tuple[bytes, int]]:
    """Writes them off, and says how many each key has lost."""
    for key, account in accounts.items():
        expected = account.kept - account.erased
        if any(account.writes_in(db, key, now_ms) >= expected for db in copies):
            continue
        left = [account.writes_in(db, key, now_ms) for db in copies]
        if (gone := expected - max(left, default=account.writes_behind(0, now_ms))) > 0:
            account.erased += gone
            yield key, gone
