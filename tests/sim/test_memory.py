"""Memory follows the data that is held, and not the data that has passed through."""

import tracemalloc

import pytest

from lab.console.history import checkpoints
from lab.console.history.session import Session
from lab.node.store.keyspace import SPARE_DEADLINES, Keyspace
from lab.sim.network import tcp
from lab.topology.setup import Setup
from lab.views.packet_summary import newest_first

MEGABYTE = 1_000_000


def held_after(run, *lines):
    tracemalloc.start()
    try:
        run(*lines)
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("writes", [100, 50])
def test_one_large_key_written_again_and_again_is_held_only_a_few_times(run, writes):
    workload = f":workload size={MEGABYTE} keys=1 writes={writes} rate=100"
    assert held_after(run, workload, ":run 2s") < 20 * MEGABYTE


def test_checkpoints_count_the_large_packets_that_they_keep(monkeypatch):
    monkeypatch.setattr(checkpoints, "MIN_STEPS_BETWEEN", 1)
    monkeypatch.setattr(checkpoints, "STEPS_PER_KILOBYTE", 0)
    monkeypatch.setattr(checkpoints, "MAX_TOTAL_BYTES", 20 * MEGABYTE)
    workload = ":workload size=100000 keys=1 writes=100 rate=40"
    session = Session(Setup(config={"repl-backlog-size": "16384"}))
    session.run(workload)
    assert held_after(session.run, ":run 10s") < 30 * MEGABYTE


def test_published_messages_are_let_go_and_packets_keep_their_numbers(session, run, monkeypatch):
    monkeypatch.setattr(tcp, "BULK_BYTES_KEPT", 50_000)
    for letter in "abc":
        run(f"PUBLISH news {letter * 20_000}")
    network = session.world.network
    assert network.bulk_bytes <= 50_000
    assert len(network.packets) < 10 < network.packets_delivered
    assert next(newest_first(session.world))[0] == network.packets_delivered


def test_a_renewed_expiry_leaves_nothing_behind_and_still_comes():
    db = Keyspace()
    db.put(b"session", b"x")
    for deadline_ms in range(1, 5 * SPARE_DEADLINES):
        db.set_deadline(b"session", deadline_ms)
    assert len(db._deadline_heap) <= SPARE_DEADLINES + 2
    db.now_ms = deadline_ms + 1
    db.reap_expired()
    assert db.reaped == [b"session"]
