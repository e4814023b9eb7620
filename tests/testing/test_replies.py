"""By whichever door a reply reaches users' code, it has the types that docs/api.md lists."""

import pytest

from lab import Cluster, Error
from lab.testing import RecordedCluster
from lab.topology.setup import Setup

DOORS = {
    "Cluster": lambda: Cluster(),
    "Connection": lambda: Cluster().connect(7002),
    "RecordedCluster": lambda: RecordedCluster(Setup()),
    "its Connection": lambda: RecordedCluster(Setup()).connect(7002),
    "Network": lambda: RecordedCluster(Setup()).network().connect(7002),
}
NIL_ARRAYS = [
    "BLPOP foo 0.1",
    "BRPOP foo 0.1",
    "BLMOVE foo {foo}2 LEFT LEFT 0.1",
    "BZPOPMIN foo 0.1",
    "LPOP foo 2",
    "LMPOP 1 foo LEFT",
    "ZMPOP 1 foo MIN",
    "ZRANK foo a WITHSCORE",
]


@pytest.fixture(params=DOORS)
def send(request):
    door = DOORS[request.param]()
    return lambda *lines: [door.command(*line.split()) for line in lines][-1]


def leaves(reply):
    if isinstance(reply, dict):
        reply = [*reply, *reply.values()]
    if isinstance(reply, list):
        return [leaf for item in reply for leaf in leaves(item)]
    return [reply]


def test_nil_is_none_alone_and_in_a_transaction(send):
    assert [send(line) for line in NIL_ARRAYS] == [None] * len(NIL_ARRAYS)
    assert send("MULTI", *NIL_ARRAYS, "EXEC") == [None] * len(NIL_ARRAYS)
    assert send("WATCH foo", "SET foo 1", "MULTI", "GET foo", "EXEC") is None


def test_arrays_are_lists_at_every_depth(send):
    send("ZADD foo 1 a 2 b", "HSET {foo}h f v", "SADD {foo}s m")
    lines = [
        *("ZRANGE foo 0 -1 WITHSCORES", "ZMPOP 1 foo MIN", "HRANDFIELD {foo}h 1 WITHVALUES"),
        *("HGETALL {foo}h", "SMEMBERS {foo}s", "SCAN 0", "CLUSTER SLOTS", "CLUSTER SHARDS"),
        *("ROLE", "INFO", "COMMAND INFO get", "CONFIG GET port", "ZPOPMIN foo 1", "INCR {foo}h"),
    ]
    reply = send("MULTI", *lines, "EXEC")
    assert len(reply) == len(lines)
    documented = str | bytes | int | float | None | Error
    assert [leaf for leaf in leaves(reply) if not isinstance(leaf, documented)] == []


def test_a_pair_also_serves_as_a_tuple(send):
    pairs = send("ZADD foo 1 a", "ZRANGE foo 0 -1 WITHSCORES")
    assert pairs == [[b"a", 1.0]]
    assert pairs == [(b"a", 1.0)]
    assert (pairs[0] != (b"a", 1.0), pairs[0] != (b"a", 2.0)) == (False, True)
    assert (set(pairs), dict(pairs)) == ({(b"a", 1.0)}, {b"a": 1.0})


def test_a_request_holds_the_reply_that_the_client_got():
    network = RecordedCluster(Setup()).network()
    network.connect(7002).command("BLPOP", "foo", 0.1)
    assert network.requests[0].reply is None
    assert str(network.requests[0]).endswith("which answered (nil)")


def test_a_report_can_be_sent_back_as_a_word():
    cluster = Cluster()
    report = cluster.command("CLUSTER", "INFO")
    assert cluster.command("ECHO", report) == report
