"""A run in which nearly everything happens."""

from functools import cache

from lab.console.history.session import Session
from lab.topology.setup import Setup

LINES = """
SET b 1; SET foo 1; MGET b foo; :kill 7000; :run 10s; GET b; :start 7000; :run 8s
:connect 7000; CLUSTER FAILOVER; :run 3s; :freeze 7001; :run 10s; :thaw 7001; :run 8s
:partition 7000; SET b 2; :run 12s; GET b; :heal; :run 10s
:cut 7000 all replication; :lag 7001 7002 2s oneway; :cut 7002 7003 oneway bus; :run 3s; :heal
:start 7006; :connect 7006; CLUSTER MEET 127.0.0.1 7002; CLUSTER MEET 127.0.0.1 7050; :run 7s
CLUSTER BUMPEPOCH; CLUSTER SETSLOT 12182 IMPORTING <7002>; :connect 7002
CLUSTER SETSLOT 12182 MIGRATING <7006>; MIGRATE 127.0.0.1 7006 foo 0 1000; GET foo
:connect 7006; CLUSTER SETSLOT 12182 NODE <7006>; CLUSTER SETSLOT 1 STABLE; :run 3s
CLUSTER DELSLOTS 12182; GET foo; CLUSTER ADDSLOTS 12182; :run 3s
:connect 7005; CONFIG SET cluster-replica-no-failover yes; :kill 7002; :run 10s
CLUSTER FAILOVER TAKEOVER; :run 2s; :wipe 7002 all; :start 7002; :run 3s
CLUSTER FORGET <7006>; :run 3s; :kill 7001; :start 7001 as 7011; :run 3s
:connect 7011; CLUSTER RESET HARD; :run 3s
"""
# 7000 declares a FAIL in its first two seconds, before it has counted the masters.
UNCOUNTED = (
    ":kill 7000,7003; :start 7000; redis-cli -p 7000 CONFIG SET cluster-node-timeout 500; "
    "redis-cli -p 7001 CONFIG SET cluster-node-timeout 200; :run 1900ms"
)


def split(lines):
    return lines.replace("\n", ";").split(";")


def play(lines, seed=1, **options):
    session = Session(Setup(seed=seed, **options))
    for line in split(lines):
        session.run(line)
    return session


@cache
def storm(seed):
    """Shared between tests, so only look at it."""
    return play(LINES, seed)
