from itertools import pairwise

import pytest

from lab.node.cluster.gossip import entries_wanted
from lab.protocol.host import Closed
from tests.node.cluster.bench import PING, PONG, TIMEOUT_MS, Bench, contact_at

LARGE = "A B C " + " ".join(f"C{number}" for number in range(37))


def subjects(bench):
    return [entry[0] for entry in bench.header().body.entries]


@pytest.mark.parametrize(("setting_ms", "interval_ms"), [(0, TIMEOUT_MS // 2), (700, 700)])
def test_no_peer_goes_unpinged_for_longer_than_the_interval(setting_ms, interval_ms):
    bench = Bench("A", ping_interval_ms=setting_ms)
    bench.run(10_000)
    times_ms = [[ping.at_ms for ping in bench.sent(PING, to=name)] for name in ("B", "C", "A1")]
    gaps_ms = [later - earlier for each in times_ms for earlier, later in pairwise(each)]
    assert max(gaps_ms) == interval_ms + 100


def test_one_peer_is_pinged_each_second_and_the_stalest_is_favoured():
    bench = Bench("A", "A B C", node_timeout_ms=600_000)
    for _ in range(40):
        bench.skip(1)
        bench.pong("B")
        bench.run(1000)
    assert 39 <= len(bench.sent(PING)) <= 40
    assert len(bench.sent(PING, to="C")) >= 30


def test_a_peer_is_not_pinged_again_while_a_ping_is_out():
    bench = Bench("A", "A B", node_timeout_ms=600_000)
    bench["B"].silent = True
    bench.run(10_000)
    assert len(bench.sent(PING)) == 1


def test_a_ping_is_answered_on_its_own_link_and_a_pong_is_not_answered():
    bench = Bench("A")
    bench.hear("B", PONG)
    bench.hear("B", PING)
    assert [packet.type for packet in bench.sent_on(bench.accepted("B"))] == [PONG]


@pytest.mark.parametrize(("known", "wanted"), [(2, 0), (4, 2), (29, 3), (39, 3), (40, 4), (99, 9)])
def test_a_packet_tells_of_a_tenth_of_the_cluster_and_at_least_three(known, wanted):
    assert entries_wanted(known - 2, known) == wanted


def test_gossip_is_about_different_others_and_in_time_about_all_of_them():
    bench = Bench("A", LARGE)
    packets = [subjects(bench) for _ in range(100)]
    assert {(len(names), len(set(names))) for names in packets} == {(4, 4)}
    assert set().union(*packets) == set(bench.puppets) - {"A"}


def test_a_suspicion_is_in_every_packet_once():
    bench = Bench("A", LARGE)
    bench["B"].silent = True
    bench.run_until("pfail")
    bench.tick()
    assert {subjects(bench).count("B") for _ in range(30)} == {1}


def test_a_node_in_handshake_is_not_gossiped_about():
    bench = Bench("A", "A B C")
    bench.ask("CLUSTER MEET 127.0.0.1 7100")
    bench.tick()
    assert {name for _ in range(30) for name in subjects(bench)} == {"B", "C"}


@pytest.mark.parametrize(("ahead_ms", "believed"), [(500, True), (501, False), (-60_000, False)])
def test_anothers_pong_counts_if_it_is_newer_and_not_from_the_future(ahead_ms, believed):
    bench = Bench("A")
    pong_ms = bench.now_ms + 2000 if ahead_ms > 0 else bench.now_ms + ahead_ms
    bench.skip(pong_ms - ahead_ms - bench.now_ms)
    bench.hear("C", gossip=[bench.opinion("B", pong_ms=pong_ms)])
    assert (bench.peer("B").pong_ms == pong_ms) is believed


@pytest.mark.parametrize("doubt", ["our ping is out", "a master has reported it"])
def test_anothers_pong_does_not_count_while_there_is_doubt(doubt):
    bench = Bench("A")
    if doubt == "our ping is out":
        bench["B"].silent = True
        bench.run(3000)
    else:
        bench.hear("Z", gossip=[bench.opinion("B", pfail=True)])
    bench.skip(1000)
    bench.hear("C", gossip=[bench.opinion("B", pong_ms=bench.now_ms)])
    assert bench.peer("B").pong_ms < bench.now_ms


def test_a_new_address_is_taken_on_hearsay_only_for_a_peer_that_seems_dead():
    bench, moved = Bench("A"), contact_at(7200)
    bench["B"].contact = moved
    bench.hear("C", gossip=[bench.opinion("B")])
    bench.fail("B")
    bench.hear("C", gossip=[bench.opinion("B", pfail=True), bench.opinion("B", noaddr=True)])
    assert bench.peer("B").contact != moved
    bench.hear("C", gossip=[bench.opinion("B")] * 2)
    assert (bench.peer("B").contact, bench.reasons("address_changed")) == (moved, ["gossip"])


def test_a_peer_with_no_link_is_gossiped_about_only_if_it_has_slots():
    bench = Bench("A", "A B C Z")
    for name in "BZ":
        bench.node.receive(bench.link_to(name), Closed())
    assert {name for _ in range(30) for name in subjects(bench)} == {"B", "C"}


def test_a_report_that_has_expired_is_no_longer_a_doubt():
    bench = Bench("A")
    bench.hear("Z", gossip=[bench.opinion("B", pfail=True)])
    bench.skip(2 * TIMEOUT_MS + 1000)
    bench.hear("C", gossip=[bench.opinion("B", pong_ms=bench.now_ms)])
    assert bench.peer("B").pong_ms == bench.now_ms


def test_anothers_pong_is_known_only_to_the_second():
    bench = Bench("A")
    bench.skip(1999)
    bench.hear("C", gossip=[bench.opinion("B", pong_ms=bench.now_ms)])
    assert bench.peer("B").pong_ms == bench.now_ms - 999
