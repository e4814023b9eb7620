"""What a transcript cannot show: cursors, chance, waiting, and what the replicas are sent."""

import pickle

import pytest

from lab.node.server.blocking import BlockedOnKeys
from lab.node.store.dump import dump
from lab.node.store.keyspace import Expired
from lab.protocol.replies import NO_ARRAY, Error
from tests.node.bare_node import NOW_MS, BareNode, words

FILL = ["SET s 1", "RPUSH l a b c", "SADD e x", "HSET h f 1", "ZADD z 1 a 2 b"]


@pytest.mark.parametrize(
    ("add", "remove", "scan", "step"),
    [
        ("SET {} v", "DEL {}", "SCAN", 1),
        ("HSET k {} v", "HDEL k {}", "HSCAN k", 2),
        ("SADD k {}", "SREM k {}", "SSCAN k", 1),
        ("ZADD k 1 {}", "ZREM k {}", "ZSCAN k", 2),
    ],
)
def test_a_scan_returns_once_each_name_that_stays(add, remove, scan, step):
    staying = [f"stays{number}" for number in range(600)]
    node = BareNode(*map(add.format, staying + [f"goes{number}" for number in range(100)]))
    cursor, seen, pages = b"0", [], 0
    while cursor != b"0" or not pages:
        cursor, page = node.run(scan, cursor, b"MATCH", b"stays*")
        seen += page[::step]
        node.run(remove.format(f"goes{pages}"))
        node.run(add.format(f"comes{pages}"))
        pages += 1
    assert sorted(name.decode() for name in seen) == sorted(staying)
    assert pages > 60


def test_random_members_are_distinct_and_none_is_left_out():
    node = BareNode("SADD k a b c d e")
    draws = [node.run("SRANDMEMBER k 2") for _ in range(200)]
    assert len({frozenset(draw) for draw in draws}) == 10
    assert all(len(set(draw)) == 2 for draw in draws)


def test_a_draw_too_big_for_memory_is_refused():
    reply = BareNode("SADD k a").run("SRANDMEMBER k -9999999999")
    assert reply == Error("ERR value is out of range")


@pytest.mark.parametrize(
    ("line", "sent"),
    [
        ("SET s 2 EX 1 GET", f"SET s 2 PXAT {NOW_MS + 1000}"),
        ("SET s 2 XX GET", "SET s 2 XX"),
        ("PSETEX s 5 2", f"SET s 2 PXAT {NOW_MS + 5}"),
        ("GETEX s PX 5", f"PEXPIREAT s {NOW_MS + 5}"),
        ("EXPIRE s 1 NX", f"PEXPIREAT s {NOW_MS + 1000} NX"),
        ("EXPIRE s -1", "DEL s"),
        ("GETDEL s", "DEL s"),
        ("INCRBYFLOAT s 0.5", "SET s 1.5 KEEPTTL"),
        ("HINCRBYFLOAT h f 0.5", "HSET h f 1.5"),
        ("SPOP e", "SREM e x"),
        ("SPOP e 5", "DEL e"),
        ("BRPOP none l 0", "RPOP l"),
        ("LMPOP 2 none l LEFT COUNT 9", "LPOP l 3"),
        ("BLMOVE l m LEFT RIGHT 0", "LMOVE l m LEFT RIGHT"),
        ("BRPOPLPUSH l m 0", "RPOPLPUSH l m"),
        ("BZPOPMAX z 0", "ZPOPMAX z"),
    ],
)
def test_replicas_are_sent_what_took_place(line, sent):
    node = BareNode(*FILL, line)
    assert node.effects == [words(sent)]


def test_restore_is_replicated_with_an_absolute_time():
    node = BareNode()
    node.run("RESTORE k 5", dump(b"v"))
    assert node.effects == [[*words(f"RESTORE k {NOW_MS + 5}"), dump(b"v"), b"ABSTTL"]]


@pytest.mark.parametrize(
    "line",
    [
        *["GETDEL none", "GETEX s PERSIST", "SET s 2 NX", "SPOP none", "SPOP e 0", "SADD e x"],
        *["BRPOPLPUSH none l 0", "BLMOVE l s LEFT LEFT 0", "ZADD z 1 a", "HDEL h none"],
    ],
)
def test_a_write_that_changes_nothing_is_not_replicated(line):
    node = BareNode(*FILL)
    changes = node.db.changes
    node.run(line)
    assert (node.effects, node.db.changes) == (None, changes)


def test_a_replica_keeps_a_key_whose_expiry_arrives_late():
    node = BareNode("SET k v")
    node.db.expired_policy = Expired.KEEP
    node.run("PEXPIREAT k 1")
    assert node.db.deadlines == {b"k": 1}


def test_an_expired_key_does_not_pass_its_expiry_on():
    node = BareNode("SET n 5 PX 10", "SET s 5 PX 10")
    node.db.now_ms += 11
    assert node.run("INCR n") == 1
    node.run("SET s 6 KEEPTTL")
    assert node.db.deadlines == {}


@pytest.mark.parametrize(
    ("line", "keys", "deadline_ms"),
    [
        ("BLPOP a b 0", "a b", 0),
        ("BZPOPMIN a 0.1", "a", NOW_MS + 100),
        ("BLMOVE a b LEFT LEFT 0.0001", "a", NOW_MS + 1),
        ("BLMPOP 2 2 a b LEFT", "a b", NOW_MS + 2000),
    ],
)
def test_a_blocking_pop_of_nothing_waits(line, keys, deadline_ms):
    waiter = BareNode().run(line, may_block=True)
    assert isinstance(waiter, BlockedOnKeys)
    assert (list(waiter.keys), waiter.deadline_ms) == (words(keys), deadline_ms)
    assert waiter.timeout_reply == NO_ARRAY


def test_checkpoints_and_snapshots_keep_the_order_of_members():
    node = BareNode("SADD numbers 3 1", "SADD mixed x 3 1", "SREM mixed x", "ZADD z 2 a 1 b")
    for copy in node.db.snapshot(), pickle.loads(pickle.dumps(node.db)):
        node.db = copy
        assert node.run("SMEMBERS numbers") == [b"1", b"3"]
        assert node.run("SMEMBERS mixed") == [b"3", b"1"]
        assert node.run("ZRANGE z 0 -1") == [b"b", b"a"]
