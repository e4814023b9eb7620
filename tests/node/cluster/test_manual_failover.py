import pytest

from lab.protocol.stream import Chunk
from tests.node.cluster.bench import (
    EPOCH,
    MFSTART,
    NO_ANSWER,
    OFFSET,
    PING,
    REQUEST,
    VOTE,
    Bench,
)


@pytest.fixture
def paused():
    bench = Bench("A")
    bench.hear("A1", MFSTART)
    return bench


@pytest.fixture
def successor():
    bench = Bench("A1")
    bench.ask("CLUSTER FAILOVER")
    return bench


def test_a_paused_master_holds_writes_and_serves_reads(paused):
    assert paused.ask("GET b") is None
    assert paused.ask("SET b 1") == NO_ANSWER


def test_a_paused_master_says_so_at_once_and_on_every_tick(paused):
    assert [packet.paused for packet in paused.sent_on(paused.accepted("A1"))] == [True]
    paused.run(500)
    assert [ping.payload.paused for ping in paused.sent(PING, to="A1")] == [True] * 5


def test_only_its_own_replica_can_pause_a_master():
    bench = Bench("A")
    bench.hear("B1", MFSTART)
    assert bench.ask("SET b 1") == "OK"


def test_a_pause_ends_after_five_seconds_and_the_held_writes_are_served(paused):
    paused.ask("SET b 1")
    paused.run(5000)
    assert paused.replies() == []
    paused.tick(paused.now_ms + 1)
    assert (paused.replies(), paused.header().paused) == (["OK"], False)


def test_held_writes_are_sent_on_to_the_winner(paused):
    paused.ask("SET b 1")
    paused.hear("A1", master_id="", config_epoch=EPOCH + 1)
    assert [reply.text for reply in paused.replies()] == ["MOVED 3300 127.0.0.1:7004"]


def test_the_replica_stands_only_once_it_has_every_write_and_then_at_once(successor):
    assert (successor.told(MFSTART), successor.header().paused) == ({"A"}, False)
    successor.hear("A", paused=True, offset=OFFSET + 10)
    successor.run(1500)
    assert not successor.sent(REQUEST)
    successor.node.receive(successor.open_sockets_to(7000)[0], Chunk((), 10))
    assert [sent.payload.force_ack for sent in successor.sent(REQUEST, to="B")] == [True]


def test_the_replica_heeds_only_its_own_masters_first_word_that_it_is_paused(successor):
    successor.hear("A", offset=OFFSET)
    successor.hear("B", paused=True, offset=OFFSET)
    successor.hear("A", paused=True, offset=OFFSET + 10)
    successor.hear("A", paused=True, offset=OFFSET)
    assert not successor.sent(REQUEST)


def test_a_replica_that_has_given_up_does_not_stand(successor):
    successor.run(5100)
    successor.hear("A", paused=True, offset=OFFSET)
    assert successor.reasons("failover_timed_out") == ["no_answer"]
    assert not successor.sent(REQUEST)


def test_force_waits_for_nobody_and_nothing_but_the_votes():
    bench = Bench("A1", no_failover=True, gives_data=False)
    bench.hear("A2", offset=OFFSET)
    bench.ask("CLUSTER FAILOVER FORCE")
    bench.run(200)
    assert (bench.told(MFSTART), bench.my_master) == (set(), "A")
    for voter in "BC":
        bench.hear(voter, VOTE, current_epoch=EPOCH + 1)
    bench.run(6000)
    assert (bench.my_master, bench.noted("failover_timed_out")) == ("", [])
    assert not bench.noted("election_postponed")


def test_takeover_asks_nobody_and_takes_a_new_epoch():
    bench = Bench("A1")
    bench.ask("CLUSTER FAILOVER TAKEOVER")
    assert (bench.header().slots, bench.header().config_epoch) == (bench["A"].slots, EPOCH + 1)
    assert bench.told(REQUEST) == bench.told(MFSTART) == set()


def test_a_handover_that_runs_out_of_time_says_how_far_it_got():
    behind, unvoted, too_soon = Bench("A1"), Bench("A1"), Bench("A1")
    behind.ask("CLUSTER FAILOVER")
    behind.hear("A", paused=True, offset=OFFSET + 10)
    unvoted.ask("CLUSTER FAILOVER FORCE")
    too_soon.ask("CLUSTER FAILOVER FORCE")
    too_soon.run_until("failover_timed_out")
    too_soon.ask("CLUSTER FAILOVER FORCE")
    reasons = [b.run_until("failover_timed_out").reason for b in (behind, unvoted, too_soon)]
    assert reasons == ["behind", "no_votes", "too_soon"]


def test_an_election_that_begins_meanwhile_does_not_pass_for_having_caught_up(successor):
    successor.fail("A")
    assert successor.run_until("failover_timed_out").reason == "no_answer"


def test_an_empty_replica_has_not_caught_up_before_its_master_has_named_an_offset():
    bench = Bench("A1", gives_data=False)
    bench.ask("CLUSTER FAILOVER")
    bench.run(1000)
    assert not bench.sent(REQUEST)
