from dataclasses import replace

import pytest

from lab import Cluster, Error, NoReply
from lab.node.cluster.voting import VoteRequest, should_vote


def happened(cluster, kind):
    return [event for event in cluster.events if event.kind == kind]


def masters(cluster):
    return [int(n.address[-4:]) for n in cluster.nodes() if n.slots and n.state == "running"]


@pytest.fixture(params=[1, 2, 3])
def seed(request):
    return request.param


GOOD_REQUEST = VoteRequest(7, 7, 0, True, True, False, 10**9, False, 5000)


@pytest.mark.parametrize(
    ("change", "granted", "reason"),
    [
        ({}, True, "master_failed"),
        ({"current_epoch": 8}, False, "old_epoch"),
        ({"last_vote_epoch": 7}, False, "already_voted"),
        ({"master_known": False}, False, "not_a_replica"),
        ({"master_failed": False}, False, "master_is_up"),
        ({"master_failed": False, "manual": True}, True, "manual"),
        ({"since_vote_on_master_ms": 9999, "manual": True}, False, "voted_recently"),
        ({"since_vote_on_master_ms": 10000}, True, "master_failed"),
        ({"claim_outdated": True}, False, "outdated_claim"),
    ],
)
def test_each_voting_rule(change, granted, reason):
    assert should_vote(replace(GOOD_REQUEST, **change))[:2] == (granted, reason)


def test_the_replica_with_more_data_wins(seed):
    cluster = Cluster(replicas=2, seed=seed)
    cluster.cut(7000, 7003, only="replication")
    cluster.command("SET", "b", "newest")
    cluster.run(100)
    cluster.kill(7000)
    assert cluster.run_until("promoted").node == "127.0.0.1:7006"
    cluster.run(2000)
    assert cluster.node(7003).master == "127.0.0.1:7006"
    assert cluster.node(7003).keys == 1
    assert not happened(cluster, "full_sync")


def test_a_replica_that_has_not_synced_since_it_started_does_not_stand(seed):
    cluster = Cluster(seed=seed)
    cluster.kill(7003)
    cluster.kill(7000)
    cluster.start(7003)
    assert cluster.run_until("promoted", within_ms=60_000) is None
    assert [event.reason for event in happened(cluster, "election_blocked")] == ["never_synced"]
    cluster.command("CONFIG", "SET", "cluster-replica-validity-factor", 0, node=7003)
    assert cluster.run_until("promoted", within_ms=2000)


def test_a_replica_with_old_data_does_not_stand(seed):
    cluster = Cluster(seed=seed, node_timeout_ms=1000)
    cluster.cut(7000, 7003, only="replication")
    cluster.run(90_000)
    cluster.kill(7000)
    assert cluster.run_until("election_blocked").reason == "data_too_old"


def test_no_failover_keeps_a_replica_out_until_it_is_forced(seed):
    cluster = Cluster(seed=seed, config={"cluster-replica-no-failover": "yes"})
    cluster.kill(7000)
    assert cluster.run_until("promoted", within_ms=30_000) is None
    assert "use CLUSTER FAILOVER FORCE" in cluster.command("CLUSTER", "FAILOVER", node=7003).text
    cluster.command("CLUSTER", "FAILOVER", "FORCE", node=7003)
    assert cluster.run_until("promoted", within_ms=200)


def test_an_election_that_expires_is_tried_again_in_a_new_epoch(seed):
    cluster = Cluster(seed=seed)
    cluster.kill(7000)
    cluster.run_until("election_scheduled")
    cluster.cut(7003, 7001)
    first = cluster.run_until("election_started")
    assert cluster.run_until("election_blocked").reason == "expired"
    cluster.heal()
    promotion = cluster.run_until("promoted")
    assert promotion.at_ms - first.at_ms == pytest.approx(20_750, abs=500)
    assert cluster.node(7003).config_epoch == 8


def test_a_plain_manual_failover_holds_writes_until_the_replica_has_them_all(seed):
    cluster = Cluster(seed=seed)
    cluster.lag(7000, 7003, 1000, only="replication")
    cluster.command("SET", "b", 1)
    cluster.command("CLUSTER", "FAILOVER", node=7003)
    cluster.run(10)
    assert cluster.command("GET", "b", node=7000) == b"1"
    assert cluster.command("INCR", "b", node=7000) == Error("MOVED 3300 127.0.0.1:7003")
    assert cluster.now_ms > 1000
    assert cluster.command("GET", "b") == b"1"


def test_a_manual_failover_that_times_out_lets_the_writes_through(seed):
    cluster = Cluster(seed=seed)
    cluster.cut(7000, 7003, only="replication")
    cluster.command("SET", "b", 1)
    cluster.command("CLUSTER", "FAILOVER", node=7003)
    cluster.run(10)
    assert cluster.command("INCR", "b") == 2
    assert 5000 < cluster.now_ms < 5200
    assert masters(cluster) == [7000, 7001, 7002]


def test_a_master_that_nobody_replaces_stays_failed_for_two_timeouts(seed):
    cluster = Cluster(replicas=0, seed=seed)
    cluster.freeze(7000)
    failed = cluster.run_until("fail")
    cluster.thaw(7000)
    assert 10_000 < cluster.run_until("fail_cleared").at_ms - failed.at_ms < 13_000


def test_a_spare_replica_moves_to_an_orphaned_master(seed):
    cluster = Cluster(replicas=2, seed=seed)
    cluster.kill(7003)
    cluster.kill(7006)
    moved = cluster.run_until("following")
    spares = [cluster.node(port) for port in (7004, 7005, 7007, 7008)]
    assert (moved.node, moved.subject) == (
        min(spares, key=lambda n: n.id).address,
        "127.0.0.1:7000",
    )


def test_the_migration_barrier_keeps_replicas_at_home(seed):
    cluster = Cluster(replicas=2, seed=seed, config={"cluster-migration-barrier": "2"})
    cluster.kill(7003)
    cluster.kill(7006)
    assert cluster.run_until("following", within_ms=30_000) is None


def test_a_returning_master_is_put_right_by_update_even_if_its_successor_is_gone(seed):
    cluster = Cluster(seed=seed)
    cluster.kill(7000)
    cluster.run_until("promoted")
    cluster.run(100)
    cluster.freeze(7003)
    cluster.start(7000)
    cluster.run(1000)
    assert happened(cluster, "update_sent")
    assert cluster.node(7000).master == "127.0.0.1:7003"


def test_dead_and_frozen_nodes_give_no_reply():
    cluster = Cluster()
    cluster.kill(7000)
    cluster.freeze(7001)
    assert "Connection refused" in cluster.connect(7000).command("PING").text
    assert isinstance(cluster.connect(7001).command("PING", timeout_ms=500), NoReply)
    assert cluster.now_ms == 502


def test_a_forced_failover_reuses_the_votes_of_a_recent_one_as_redis_does():
    cluster = Cluster(replicas=2, node_timeout_ms=3000)
    for port, *mode in ((7003,), (7006,), (7003, "FORCE")):
        cluster.command("CLUSTER", "FAILOVER", *mode, node=port)
        cluster.run(2500)
    wins = [(event.node[-4:], event.facts["epoch"]) for event in happened(cluster, "promoted")]
    assert wins == [("7003", 10), ("7006", 11), ("7003", 10)]
