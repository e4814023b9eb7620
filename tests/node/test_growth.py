"""A small command does a small amount of work on a large value, which it never shares."""

import pickle
import random
import tracemalloc

import pytest

from lab import Cluster
from lab.node.store.indexes import ByArrival, ByChecksum, checksum
from lab.node.store.values import Set
from tests.node.bare_node import BareNode

SIZE = 20_000


@pytest.fixture(scope="module")
def large():
    numbers = [b"%d" % number for number in range(SIZE)]
    twice = [number for number in numbers for _ in range(2)]
    node = BareNode(f"SETRANGE string {10 * SIZE} x", "ZADD small 1 5")
    node.run("SADD numbers", *numbers)
    node.run("SADD words word", *numbers)
    node.run("HSET hash", *twice)
    node.run("ZADD zset", *twice)
    node.run("MSET", *twice)
    node.run("RPUSH list", *[b"x"] * SIZE)
    return node


@pytest.mark.parametrize(
    "line",
    [
        "APPEND string x",
        "SETRANGE string 5 x",
        "SETBIT string 9999999 1",
        "GETRANGE string 5 9",
        "GET string",
        "BITCOUNT string -9 -1",
        "LREM list 1 x",
        "LREM list -1 x",
        "LPOS list x",
        "SPOP numbers",
        "SPOP words 2",
        "SRANDMEMBER words",
        "SRANDMEMBER numbers 2",
        "HRANDFIELD hash",
        "HRANDFIELD hash -2 WITHVALUES",
        "RANDOMKEY",
        "SCAN 0",
        "SSCAN numbers 0",
        "HSCAN hash 0",
        "ZSCAN zset 0",
        "SINTERCARD 2 numbers words LIMIT 1",
        "ZINTERCARD 2 zset words LIMIT 1",
        "ZINTER 2 small words",
    ],
)
def test_a_repeated_command_makes_no_copy_of_the_value(large, line):
    for _ in range(2):  # to build an index, or leave room to grow
        large.run(line)
    tracemalloc.start()
    try:
        reply = large.run(line)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert not hasattr(reply, "code")
    assert peak_bytes < SIZE


def test_indexes_follow_every_change_and_survive_a_checkpoint():
    chance, members = random.Random(1), Set()
    for step in range(600):
        member = b"word" if step == 300 else b"%d" % chance.randint(-40, 40)
        chance.choice([members.add] if step == 300 else [members.add, members.discard])(member)
        if step % 50 == 0:
            members = pickle.loads(pickle.dumps(members))
        assert list(members.listed()) == members.members()
        assert list(members.ordered(ByArrival)) == list(members)
        assert list(members.ordered(ByChecksum)) == sorted(members, key=checksum)


def test_an_edited_string_is_shared_with_no_reply_copy_or_snapshot():
    node = BareNode("APPEND s ab", "COPY s copy")
    snapshot = node.db.snapshot()
    replies = [node.run(line) for line in ("GET s", "GETRANGE s 0 -1", "GETEX s")]
    replies += node.run("MGET s")
    node.run("SETRANGE s 0 XYZ")
    replies += node.run("GET copy"), snapshot.get(b"s")
    assert [(type(reply), reply) for reply in replies] == [(bytes, b"ab")] * 6
    assert node.run("GET s") == b"XYZ"


def test_an_edited_string_is_a_string_to_replicas_scripts_and_migration():
    cluster = Cluster()
    cluster.command("APPEND", "b", "1")
    assert cluster.command("APPEND", "b", "2") == 2
    assert cluster.command("TYPE", "b") == "string"
    assert cluster.command("EVAL", "return redis.call('GET', 'b') .. 3", 1, "b") == b"123"
    cluster.command("RESTORE", "{b}copy", 0, cluster.command("DUMP", "b"))
    assert cluster.command("INCR", "{b}copy") == 13
    cluster.command("READONLY", node=7003)
    assert cluster.command("GET", "b", node=7003) == b"12"
