"""A write of which no copy is left is counted at once, and only once."""

import pytest

from tests.explain.storm import play

WRITTEN = "SET b 1; SET b 2; :run 1s"
TAKEOVER = "redis-cli -p 7003 CLUSTER FAILOVER TAKEOVER"


def told(session):
    return " ".join(session.run(":why lost").output.split())


@pytest.mark.parametrize(
    ("erasure", "words", "recovery"),
    [
        (":kill 7000; :wipe 7000 all; :start 7000; :run 7s", "7003 had the last copy", TAKEOVER),
        (":kill 7000,7003; :wipe 7000; :wipe 7003", "was on 7003's disk", ":start 7000"),
    ],
)
def test_an_erased_write_is_counted_before_its_slot_is_served_again(erasure, words, recovery):
    session = play(f"{WRITTEN}; {erasure}")
    ledger = session.world.ledger
    assert (ledger.lost, ledger.lost_keys(), ledger.unreplicated()) == (2, {b"b": 2}, 0)
    assert words in told(session)

    events = session.run(recovery).events + session.run(":run 1s").events
    assert [event.reason for event in events if event.kind == "writes_lost"] == ["erased"]
    assert (ledger.lost, ledger.lost_keys(), len(ledger.losses)) == (2, {b"b": 2}, 1)
    assert words in told(session)


def test_a_write_that_a_replica_still_holds_is_neither_lost_nor_at_risk():
    ledger = play(f"{WRITTEN}; :kill 7000; :wipe 7000 all").world.ledger
    assert (ledger.lost, ledger.unreplicated()) == (0, 0)


def test_a_write_that_is_still_on_its_way_to_a_replica_is_not_lost():
    assert play("SET b 1; :freeze 7003; SET b 2; :kill 7000; :wipe 7000").world.ledger.lost == 0


def test_a_write_that_the_replica_once_had_is_not_said_never_to_have_been_copied():
    session = play(f"{WRITTEN}; :kill 7000,7003; :wipe 7003; :start 7003; {TAKEOVER}")
    assert "had not copied them from 7000 since it restarted" in told(session)
