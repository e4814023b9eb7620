import pytest

from lab.node.cluster.election import (
    Attempt,
    Stage,
    election_delay_ms,
    has_won,
    is_data_fresh,
    voting_window_ms,
)
from lab.protocol.host import Closed
from tests.node.cluster.bench import EPOCH, OFFSET, PONG, REQUEST, TIMEOUT_MS, VOTE, Bench

OTHERS = {"A", "B", "C", "Z", "A2", "B1", "C1"}


def candidate(*cast):
    """A1, which has just asked for votes in the next epoch."""
    bench = Bench("A1", *cast)
    bench.fail("A")
    bench.run_until("election_started")
    return bench


def wins_with(bench, *voters, epoch=EPOCH + 1):
    for voter in voters:
        bench.hear(voter, VOTE, current_epoch=epoch)
    return not bench.my_master


def stands(bench):
    bench.run(3000)
    return bool(bench.sent(REQUEST))


@pytest.mark.parametrize(("masters", "needed"), [(1, 1), (2, 2), (3, 2), (4, 3), (5, 3), (6, 4)])
def test_winning_takes_more_than_half_of_the_masters(masters, needed):
    assert has_won(needed, masters)
    assert not has_won(needed - 1, masters)


def test_half_of_the_votes_do_not_win_though_they_are_most_of_the_living():
    bench = candidate("A B C D A1")
    assert not wins_with(bench, "B", "C")
    assert wins_with(bench, "D")


def test_a_candidate_asks_everyone_once_in_a_new_epoch_for_its_masters_slots():
    bench = candidate()
    bench.run(1000)
    assert bench.told(REQUEST) == OTHERS
    [request] = [sent.payload for sent in bench.sent(REQUEST, to="B")]
    assert (request.current_epoch, request.config_epoch) == (EPOCH + 1, 1)
    assert (request.slots, request.force_ack) == (bench["A"].slots, False)


def test_a_vote_from_an_earlier_epoch_does_not_count():
    bench = candidate()
    assert not wins_with(bench, "B", "C", epoch=EPOCH)
    assert wins_with(bench, "B", "C")


@pytest.mark.parametrize("voter", ["Z", "B1"])
def test_only_votes_from_masters_with_slots_count(voter):
    assert not wins_with(candidate(), "B", voter)


def test_a_vote_after_the_window_does_not_elect():
    bench = candidate()
    bench.skip(2 * TIMEOUT_MS + 1)
    assert not wins_with(bench, "B", "C")


def test_a_second_attempt_comes_four_timeouts_later_and_counts_afresh():
    bench = candidate()
    assert not wins_with(bench, "B")
    [first] = bench.noted("election_scheduled")
    second = bench.run_until("election_scheduled")
    assert 0 < second.at_ms - first.at_ms - first.facts["delay_ms"] - 4 * TIMEOUT_MS <= 100
    assert bench.reasons("election_blocked") == ["expired"]
    assert bench.run_until("election_started").facts["epoch"] == EPOCH + 2
    assert not wins_with(bench, "C", epoch=EPOCH + 2)
    assert wins_with(bench, "B", epoch=EPOCH + 2)


def test_the_winner_claims_the_slots_under_the_epoch_that_it_won_and_tells_everyone():
    bench = candidate()
    bench.hear("C", current_epoch=EPOCH + 5)
    assert wins_with(bench, "B", "C")
    assert bench.told(PONG) == OTHERS
    news = bench.sent(PONG, to="B")[-1].payload
    assert (news.config_epoch, news.slots) == (EPOCH + 1, bench["A"].slots)
    assert news.flags.master and news.cluster_ok
    assert bench.ask("SET b 1") == "OK"


@pytest.mark.parametrize(
    ("after_ms", "stage"),
    [
        (-1, Stage.WAITING),
        (0, Stage.READY),
        (10_000, Stage.READY),
        (10_001, Stage.EXPIRED),
        (20_000, Stage.EXPIRED),
        (20_001, Stage.DUE),
    ],
)
def test_an_attempt_lasts_two_timeouts_and_rests_for_two(after_ms, stage):
    assert Attempt(starts_ms=50_000).stage(50_000 + after_ms, 5000) is stage


def test_voting_lasts_at_least_two_seconds():
    assert [voting_window_ms(timeout_ms) for timeout_ms in (100, 1001)] == [2000, 2002]


def test_the_delay_is_half_a_second_up_to_as_much_again_and_a_second_for_each_rank():
    assert [election_delay_ms(0, 0), election_delay_ms(0, 0.9999)] == [500, 999]
    assert election_delay_ms(2, 0) == 2500


@pytest.mark.parametrize(
    ("offset", "nofailover", "rank"),
    [(OFFSET - 1, False, 0), (OFFSET, False, 0), (OFFSET + 1, False, 1), (OFFSET + 1, True, 0)],
)
def test_rank_counts_the_siblings_that_have_more_data_and_may_stand(offset, nofailover, rank):
    bench = Bench("A1")
    bench["A2"].offset, bench["A2"].nofailover = offset, nofailover
    bench.hear("A2")
    bench.fail("A")
    scheduled = bench.run_until("election_scheduled")
    assert scheduled.facts["rank"] == rank
    assert 500 <= bench.run_until("election_started").at_ms - scheduled.at_ms - 1000 * rank <= 1000


def test_a_candidate_tells_its_siblings_its_offset():
    bench = candidate()
    assert bench.told(PONG) == {"A2"}
    assert bench.sent(PONG, to="A2")[0].payload.offset == OFFSET


def test_a_waiting_candidate_gives_way_to_a_fresher_sibling_and_never_moves_up():
    bench = Bench("A1")
    bench.fail("A")
    scheduled = bench.run_until("election_scheduled")
    bench["A2"].offset = OFFSET + 1
    bench.hear("A2")
    bench.run(200)
    bench["A2"].offset = 0
    bench.hear("A2")
    waited_ms = bench.run_until("election_started").at_ms - scheduled.at_ms
    assert 1000 <= waited_ms - scheduled.facts["delay_ms"] < 1100
    assert len(bench.noted("election_postponed")) == 1


def test_a_candidate_that_has_asked_does_not_give_way():
    bench = candidate()
    bench.hear("A2", offset=OFFSET + 1)
    assert wins_with(bench, "B", "C")


def test_suspicion_alone_starts_no_election():
    bench = Bench("A1")
    bench["A"].silent = True
    bench.run_until("pfail")
    assert not stands(bench)


def test_votes_do_not_depose_a_master_that_has_been_taken_back():
    bench = Bench("A1")
    bench.fail("A")
    bench.skip(2 * TIMEOUT_MS)
    bench.run_until("election_started")
    bench.pong("A")
    assert not wins_with(bench, "B", "C")


def test_a_master_with_no_slots_is_not_replaced():
    bench = Bench("Z1", "A B C Z Z1")
    bench.fail("Z")
    assert not stands(bench)


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"no_failover": True}, "no_failover"), ({"gives_data": False}, "never_synced")],
)
def test_a_replica_that_is_barred_or_has_never_synced_does_not_stand(options, reason):
    bench = Bench("A1", **options)
    bench.fail("A")
    assert not stands(bench)
    assert bench.reasons("election_blocked") == [reason]


def test_data_is_fresh_for_a_ping_period_and_the_factors_timeouts_and_one_more():
    assert is_data_fresh(65_000, 5000, 10, 10_000)
    assert not is_data_fresh(65_001, 5000, 10, 10_000)
    assert is_data_fresh(10**12, 5000, 0, 10_000)


@pytest.mark.parametrize(("cut_off_ms", "reasons"), [(65_000, []), (66_000, ["data_too_old"])])
def test_a_replica_that_lost_touch_long_ago_does_not_stand(cut_off_ms, reasons):
    bench = Bench("A1")
    bench.gives_data = False
    bench.node.receive(bench.open_sockets_to(7000)[0], Closed())
    bench.skip(cut_off_ms)
    bench.fail("A")
    bench.tick()
    assert bench.reasons("election_blocked") == reasons
    assert len(bench.noted("election_scheduled")) == 1 - len(reasons)


def test_with_a_validity_factor_of_zero_even_an_empty_replica_stands():
    bench = Bench("A1", gives_data=False, validity_factor=0)
    bench.fail("A")
    assert stands(bench)


def test_a_vote_that_arrives_after_the_win_changes_nothing():
    bench = candidate("A B C D E A1")
    assert wins_with(bench, "B", "C", "D", "E")
    assert len(bench.noted("promoted")) == 1


def test_a_candidate_that_an_operator_has_chosen_gives_way_to_nobody():
    bench = Bench("A1")
    bench.fail("A")
    bench.run_until("election_scheduled")
    bench.ask("CLUSTER FAILOVER FORCE")
    bench.hear("A2", offset=OFFSET + 1)
    bench.run(1000)
    assert bench.sent(REQUEST)
