import pytest

from tests.node.cluster.bench import EPOCH, REQUEST, SLOT_OF_A, TIMEOUT_MS, VOTE, Bench


@pytest.fixture
def voter():
    bench = Bench("B")
    bench.fail("A")
    return bench


def answer(voter, candidate, epoch, **header):
    """Either "vote", or the reason for its silence."""
    voter.forget_the_past()
    voter.hear(candidate, REQUEST, current_epoch=epoch, **header)
    return "vote" if voter.sent(VOTE) else "".join(voter.reasons("vote_refused"))


def test_a_vote_goes_to_the_candidate_alone_and_bears_its_epoch(voter):
    assert answer(voter, "A1", EPOCH + 1) == "vote"
    assert voter.told(VOTE) == {"A1"}
    assert [vote.payload.current_epoch for vote in voter.sent(VOTE)] == [EPOCH + 1]


def test_a_request_from_an_earlier_epoch_gets_no_vote(voter):
    assert answer(voter, "A1", EPOCH - 1) == "old_epoch"
    assert answer(voter, "A1", EPOCH) == "vote"


def test_a_master_votes_once_in_an_epoch_even_on_another_shard(voter):
    voter.fail("C", teller="Z")
    assert answer(voter, "A1", EPOCH + 1) == "vote"
    assert answer(voter, "C1", EPOCH + 1) == "already_voted"
    assert answer(voter, "C1", EPOCH + 2) == "vote"


def test_a_crash_does_not_free_a_master_to_vote_again(voter):
    voter.hear("C", current_epoch=EPOCH + 1)  # so that the vote is all that is left to save
    assert answer(voter, "A1", EPOCH + 1) == "vote"
    voter.restart()
    voter.tick()
    assert answer(voter, "A2", EPOCH + 1) == "already_voted"


def test_only_a_replica_gets_a_vote(voter):
    assert answer(voter, "Z", EPOCH + 1, force_ack=True) == "not_a_replica"


def test_a_stranger_gets_no_vote(voter):
    voter.stranger("A9").master = "A"
    assert answer(voter, "A9", EPOCH + 1) == ""


def test_a_master_that_is_well_is_replaced_only_on_an_operators_word(voter):
    assert answer(voter, "C1", EPOCH + 1) == "master_is_up"
    assert answer(voter, "C1", EPOCH + 1, force_ack=True) == "vote"


def test_the_voters_own_suspicion_is_not_enough_for_a_vote():
    voter = Bench("B")
    voter["A"].silent = True
    voter.run_until("pfail")
    assert answer(voter, "A1", EPOCH + 1) == "master_is_up"


def test_a_sibling_gets_no_vote_for_two_node_timeouts(voter):
    assert answer(voter, "A1", EPOCH + 1) == "vote"
    voter.skip(2 * TIMEOUT_MS - 1)
    assert answer(voter, "A2", EPOCH + 2) == "voted_recently"
    voter.skip(1)
    assert answer(voter, "A2", EPOCH + 2) == "vote"


def test_a_candidate_that_wants_a_slot_which_has_moved_gets_no_vote(voter):
    voter.hear("C", slots=voter["C"].slots | 1 << SLOT_OF_A)
    assert answer(voter, "A1", EPOCH + 1) == "outdated_claim"
    assert answer(voter, "A1", EPOCH + 1, slots=voter.peer("A").slots) == "vote"


@pytest.mark.parametrize("me", ["Z", "B1"])
def test_only_a_master_with_slots_votes(me):
    bystander = Bench(me)
    bystander.fail("A")
    assert answer(bystander, "A1", EPOCH + 1) == ""
