import pytest

from lab.node.store.keyspace import Keyspace
from lab.protocol.host import Closed
from lab.protocol.stream import Ack, Chunk, Continue, FullSync, KeepAlive, SyncRequest
from tests.node.cluster.bench import HISTORY, OFFSET, Bench

WRITE = Chunk([[b"SET", b"b", b"1"]], 27)


@pytest.fixture
def replica():
    bench = Bench("A1", replication_timeout_s=5)
    bench.gives_data = False  # from here on, the test speaks for the master
    return bench


def link(bench):
    return next(iter(bench.open_sockets_to(7000)), None)


def from_master(bench, payload):
    bench.node.receive(link(bench), payload)


def place_on_reconnecting(bench):
    from_master(bench, Closed())
    bench.tick()
    return [(request.history_id, request.offset) for request in bench.sent_on(link(bench))]


def is_in_sync(bench):
    return b"master_link_status:up" in bench.ask("INFO replication").split()


def test_a_replica_applies_the_stream_and_names_its_place_when_it_reconnects(replica):
    from_master(replica, WRITE)
    assert replica.ask("DBSIZE") == 1
    assert place_on_reconnecting(replica) == [(HISTORY, OFFSET + 27)]
    assert not is_in_sync(replica)


def test_a_replica_acknowledges_each_second_and_when_it_is_asked(replica):
    from_master(replica, WRITE)
    assert replica.sent_on(link(replica)) == []
    from_master(replica, Chunk((), 37, wants_ack=True))
    replica.run(2000)
    assert replica.sent_on(link(replica)) == [Ack(OFFSET + 64)] * 3


def test_a_full_sync_replaces_everything_in_memory_and_on_disk(replica):
    from_master(replica, WRITE)
    replica.ask("SAVE")
    place_on_reconnecting(replica)
    from_master(replica, FullSync("other", 7, Keyspace(), 0))
    assert (replica.ask("DBSIZE"), len(replica.disk.snapshot)) == (0, 0)
    assert replica.sent_on(link(replica))[-1] == Ack(7)
    assert place_on_reconnecting(replica) == [("other", 7)]


def test_a_replica_that_continues_keeps_its_data_and_takes_its_masters_history(replica):
    from_master(replica, WRITE)
    place_on_reconnecting(replica)
    from_master(replica, Continue("new", 0))
    assert (replica.ask("DBSIZE"), is_in_sync(replica)) == (1, True)
    assert place_on_reconnecting(replica) == [("new", OFFSET + 27)]


def test_a_link_is_given_up_after_more_than_the_timeout_of_silence(replica):
    first = link(replica)
    from_master(replica, KeepAlive())
    replica.run(6000)
    assert link(replica) == first
    replica.run(100)
    assert link(replica) not in (first, None)


def test_a_working_link_is_redialled_at_once_and_a_failed_attempt_in_the_next_second(replica):
    from_master(replica, Closed())
    assert link(replica)
    from_master(replica, Closed(refused=True))
    assert not link(replica)
    replica.run(3000)
    assert [type(payload) for payload in replica.sent_on(link(replica))] == [SyncRequest]
    assert len(replica.host.dialled) == len(replica.puppets) - 1 + 3


def test_data_ages_from_when_the_link_broke_and_not_from_the_last_attempt(replica):
    replica.skip(2000)
    assert replica.node.server.replica.data_age_ms() == 5000
    from_master(replica, Closed())
    replica.skip(3000)
    from_master(replica, Closed(refused=True))
    assert replica.node.server.replica.data_age_ms() == 3000


@pytest.mark.parametrize("serves_stale", [True, False])
def test_a_replica_that_is_cut_off_serves_reads_only_if_it_may(serves_stale):
    bench = Bench("A1", serve_stale_data=serves_stale)
    bench.ask("READONLY")
    assert bench.ask("GET b") is None
    from_master(bench, Closed())
    assert (bench.ask("GET b") is None) is serves_stale


def test_a_restarted_replica_dials_the_master_that_nodes_conf_names(replica):
    replica.restart()
    replica.tick()
    assert link(replica)
