import pytest

from lab.protocol.host import Channel, Closed
from lab.protocol.slots import SlotSet
from lab.protocol.stream import Ack, Chunk, Continue, FullSync, KeepAlive, SyncRequest
from tests.node.cluster.bench import HISTORY, MFSTART, NO_ANSWER, OFFSET, SLOT_OF_A, Bench

SET_BYTES, SELECT_BYTES, PING_BYTES, MULTI_EXEC_BYTES = 27, 23, 14, 29  # as Redis sends them


def connect(bench, name, history="?", offset=0):
    socket = bench.accepted(name, Channel.REPLICATION)
    bench.node.receive(socket, SyncRequest(history, offset, bench[name].contact.port, 0))
    return socket


def master_with_replica(**settings):
    bench = Bench("A", diskless_sync_delay_s=0, **settings)
    return bench, connect(bench, "A1")


def sent(bench, socket, kind):
    return [payload for payload in bench.sent_on(socket) if isinstance(payload, kind)]


def sizes(bench, socket):
    return [chunk.size_bytes for chunk in sent(bench, socket, Chunk)]


def test_the_client_is_answered_before_the_replica_is_told():
    bench, replica = master_with_replica()
    bench.forget_the_past()
    assert bench.ask("SET b 1") == "OK"
    assert [s.socket for s in bench.host.sent] == [
        bench.accepted("client", Channel.CLIENT),
        replica,
    ]


def test_the_offset_counts_the_bytes_that_redis_would_send():
    bench, replica = master_with_replica()
    for line in ("SET b 1", "GET b", "MULTI", "SET b 2", "SET b 3", "EXEC"):
        bench.ask(line)
    connect(bench, "A2")
    bench.ask("SET b 4")
    opening = SELECT_BYTES + SET_BYTES
    assert sizes(bench, replica) == [opening, 2 * SET_BYTES + MULTI_EXEC_BYTES, opening]
    assert bench.header().offset == sum(sizes(bench, replica))


def test_a_master_that_never_had_a_replica_keeps_no_stream():
    bench = Bench("A")
    bench.ask("SET b 1")
    bench.ask("WAIT 1 0")
    assert bench.header().offset == 0


def test_one_copy_after_five_seconds_serves_every_replica_that_is_waiting():
    bench = Bench("A")
    first = connect(bench, "A1")
    bench.ask("SET b 1")
    bench.run(4900)
    second = connect(bench, "A2")
    assert {type(payload) for payload in bench.sent_on(first)} == {KeepAlive}
    bench.run(200)
    copies = sent(bench, first, FullSync) + sent(bench, second, FullSync)
    assert [len(copy.data) for copy in copies] == [1, 1]
    assert b"sync_full:2" in bench.ask("INFO stats").split()


def test_a_copy_from_disk_does_not_wait_and_goes_only_to_whoever_needs_it():
    bench = Bench("A", diskless_sync=False)
    replicas = connect(bench, "A1"), connect(bench, "A2")
    [first], [second] = (sent(bench, replica, FullSync) for replica in replicas)
    assert first.history_id == second.history_id


def test_a_replica_that_was_briefly_away_is_sent_what_it_missed_and_then_the_rest():
    bench, replica = master_with_replica()
    [copy] = sent(bench, replica, FullSync)
    bench.ask("SET b 1")
    bench.node.receive(replica, Closed())
    bench.ask("SET b 2")
    back = connect(bench, "A1", copy.history_id, SELECT_BYTES + SET_BYTES)
    bench.ask("SET b 3")
    assert bench.sent_on(back)[0] == Continue(copy.history_id, SET_BYTES)
    assert [chunk.commands[0][2] for chunk in sent(bench, back, Chunk)] == [b"2", b"3"]
    assert len(sent(bench, replica, Chunk)) == 1
    assert b"sync_partial_ok:1" in bench.ask("INFO stats").split()
    assert len(bench.noted("full_sync_needed")) == 1


@pytest.mark.parametrize(("offset", "answer"), [(OFFSET, Continue), (OFFSET + 1, FullSync)])
def test_after_a_promotion_a_replica_with_writes_of_its_own_gets_a_full_sync(offset, answer):
    bench = Bench("A1", diskless_sync_delay_s=0)
    bench.ask("CLUSTER FAILOVER TAKEOVER")
    bench.ask("SET b 1")
    first = bench.sent_on(connect(bench, "A", HISTORY, offset))[0]
    assert type(first) is answer
    assert first.history_id != HISTORY


def test_keys_that_are_purged_are_deleted_on_the_replicas_too():
    bench, replica = master_with_replica()
    bench.ask("SET b 1")
    bench.hear("B", slots=bench["B"].slots | SlotSet.single(SLOT_OF_A))
    assert list(sent(bench, replica, Chunk)[-1].commands[0]) == [b"DEL", b"b"]


def test_the_stream_is_pinged_every_ten_seconds():
    bench, replica = master_with_replica()
    bench.run(30_000)
    assert sizes(bench, replica) == [PING_BYTES] * 3


def test_the_offset_stands_still_while_writes_are_paused():
    bench, replica = master_with_replica(replica_ping_period_s=1)
    bench.hear("A1", MFSTART)
    bench.run(4000)
    assert sizes(bench, replica) == []


def test_a_replica_is_dropped_after_more_than_the_timeout_with_no_ack():
    bench, replica = master_with_replica(replication_timeout_s=3)
    bench.run(2000)
    bench.node.receive(replica, Ack(0))
    bench.run(4000)
    assert replica not in bench.host.closed
    bench.run(100)
    assert replica in bench.host.closed


def test_wait_counts_only_replicas_that_have_acknowledged_the_write():
    bench, replica = master_with_replica()
    bench.ask("SET b 1")
    assert bench.ask("WAIT 1 0") == NO_ANSWER
    assert sent(bench, replica, Chunk)[-1].wants_ack
    bench.node.receive(replica, Ack(SELECT_BYTES + SET_BYTES - 1))
    assert bench.replies() == ["OK"]
    bench.node.receive(replica, Ack(SELECT_BYTES + SET_BYTES))
    assert bench.replies() == ["OK", 1]


def test_a_replica_that_waits_for_its_copy_makes_no_write_safer():
    bench = Bench("A", min_replicas=1)
    connect(bench, "A1")
    assert bench.ask("WAIT 0 0") == 0
    assert bench.ask("SET b 1") != "OK"


def test_min_replicas_to_write_counts_only_replicas_heard_from_lately():
    bench, _replica = master_with_replica(min_replicas=1, min_replicas_lag_s=2)
    bench.run(3000)
    assert bench.ask("SET b 1") == "OK"
    bench.run(100)
    assert bench.ask("SET b 1") != "OK"
    bench.ask("CONFIG SET min-replicas-max-lag 0")
    assert bench.ask("SET b 1") == "OK"


def test_a_replica_that_is_cut_off_offers_no_data():
    bench = Bench("A1", gives_data=False)
    assert connect(bench, "A2") in bench.host.closed


def test_a_replica_relays_its_masters_stream_and_adds_nothing():
    bench = Bench("A1", replica_ping_period_s=1)
    below = connect(bench, "A2", HISTORY, OFFSET)
    bench.node.receive(bench.open_sockets_to(7000)[0], Chunk([[b"SET", b"b", b"1"]], SET_BYTES))
    bench.run(3000)
    assert sizes(bench, below) == [SET_BYTES]


@pytest.mark.parametrize(
    "change",
    [
        lambda bench, link: bench.ask("CLUSTER FAILOVER TAKEOVER"),
        lambda bench, link: bench.node.receive(link, Continue("new", 0)),
        lambda bench, link: bench.node.receive(link, FullSync("new", 0, bench.disk.snapshot, 0)),
    ],
    ids=["promoted", "master promoted", "full sync"],
)
def test_a_node_whose_history_changes_makes_its_own_replicas_reconnect(change):
    bench = Bench("A1")
    below = connect(bench, "A2", HISTORY, OFFSET)
    assert below not in bench.host.closed
    change(bench, bench.open_sockets_to(7000)[0])
    assert below in bench.host.closed


def test_a_replica_that_continues_the_same_history_keeps_its_own_replicas():
    bench = Bench("A1")
    below = connect(bench, "A2", HISTORY, OFFSET)
    bench.node.receive(bench.open_sockets_to(7000)[0], Continue(HISTORY, 0))
    assert below not in bench.host.closed
