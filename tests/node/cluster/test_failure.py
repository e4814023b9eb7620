import pytest

from lab.node.cluster.failure import Suspicion, should_declare_fail, should_suspect
from lab.protocol.host import Closed
from lab.protocol.messages import Failure
from tests.node.cluster.bench import FAIL, PING, TIMEOUT_MS, Bench


def suspecting_a(me="B", *cast):
    bench = Bench(me, *cast)
    bench["A"].silent = True
    bench.run_until("pfail")
    return bench


def report(bench, teller, about="A"):
    bench.hear(teller, gossip=[bench.opinion(about, pfail=True)])


def reports_on(bench, name):
    return bench.ask(f"CLUSTER COUNT-FAILURE-REPORTS {name}")


def unanswered_ping_ms(bench):
    bench["A"].silent = True
    bench.run(3000)
    return bench.sent(PING, to="A")[0].at_ms


def test_a_peer_is_suspected_once_a_ping_is_unanswered_for_longer_than_the_timeout():
    bench = Bench("B")
    pinged_ms = unanswered_ping_ms(bench)
    bench.run((pinged_ms + TIMEOUT_MS) - bench.now_ms)
    assert bench.peer("A").flags.failure == ""
    bench.tick(bench.now_ms + 1)
    assert bench.peer("A").flags.failure == "PFAIL"
    bench.run(1000)
    assert len(bench.noted("pfail")) == 1


def test_any_packet_proves_life():
    assert not should_suspect(unanswered_ms=9000, silent_ms=5000, timeout_ms=5000)
    bench = Bench("B")
    bench["A"].silent = True
    for _ in range(4):
        bench.run(4000)
        bench.hear("A")
    assert not bench.noted("pfail")


def test_an_old_link_is_replaced_half_way_to_the_timeout_and_a_new_one_is_kept():
    bench = Bench("B")
    bench.run(TIMEOUT_MS)
    bench.pong("A")
    bench.forget_the_past()
    old, pinged_ms = bench.link_to("A"), unanswered_ping_ms(bench)
    bench.run(4000)
    redialled = bench.sent(PING, to="A")[1:]
    assert old in bench.host.closed
    assert [ping.at_ms - pinged_ms for ping in redialled] == [TIMEOUT_MS // 2 + 200]


def test_a_broken_link_is_redialled_and_is_no_evidence_of_failure():
    bench = Bench("B")
    bench.node.receive(bench.link_to("A"), Closed())
    bench.tick()
    assert len(bench.open_sockets_to(17000)) == 1
    assert not bench.noted("pfail")


@pytest.mark.parametrize(
    ("am_master", "reports", "masters", "declared"),
    [(True, 1, 3, True), (False, 1, 3, False), (True, 1, 4, False), (False, 3, 4, True)],
)
def test_fail_takes_a_majority_of_the_masters(am_master, reports, masters, declared):
    assert bool(should_declare_fail(Suspicion(True, am_master, reports, masters))) is declared


def test_whoever_declares_fail_tells_everyone_once():
    bench = suspecting_a()
    report(bench, "C")
    report(bench, "C")
    assert str(bench.peer("A").flags) == "master,fail"
    assert bench.told(FAIL) == set(bench.puppets) - {"B"}
    assert [sent.payload.body for sent in bench.sent(FAIL, to="C")] == [Failure("A")]


def test_reports_alone_change_no_flag():
    bench = Bench("B")
    report(bench, "C")
    report(bench, "Z")
    assert (reports_on(bench, "A"), bench.peer("A").flags.failure) == (2, "")


def test_a_replica_may_notice_the_majority_but_is_no_part_of_it():
    bench = suspecting_a("B1")
    report(bench, "B")
    assert not bench.noted("fail")
    report(bench, "C")
    assert bench.noted("fail")


def test_only_masters_report_and_each_counts_once():
    bench = suspecting_a("B", "A B C D E C1")
    for teller in ("C1", "C", "C"):
        report(bench, teller)
    assert not bench.noted("fail")
    report(bench, "D")
    assert bench.noted("fail")


@pytest.mark.parametrize(("age_ms", "flag"), [(10_000, "FAIL"), (10_001, "PFAIL")])
def test_a_report_counts_for_two_node_timeouts(age_ms, flag):
    bench = suspecting_a("B", "A B C D E")
    report(bench, "C")
    bench.skip(age_ms)
    report(bench, "D")
    assert bench.peer("A").flags.failure == flag


def test_a_report_that_is_repeated_stays_fresh():
    bench = Bench("B")
    for _ in range(2):
        report(bench, "C")
        bench.skip(2 * TIMEOUT_MS)
    assert reports_on(bench, "A") == 1


def test_a_master_takes_back_its_own_report_and_no_other():
    bench = suspecting_a("B", "A B C D E")
    report(bench, "C")
    bench.hear("D", gossip=[bench.opinion("A")])
    assert reports_on(bench, "A") == 1
    bench.hear("C", gossip=[bench.opinion("A")])
    assert (reports_on(bench, "A"), bench.peer("A").flags.failure) == (0, "PFAIL")


def test_a_forgotten_masters_reports_go_with_it():
    bench = Bench("B")
    report(bench, "Z")
    bench.ask("CLUSTER FORGET Z")
    assert reports_on(bench, "A") == 0


def test_a_lone_master_declares_fail_by_itself():
    bench = Bench("A", "A A1")
    bench["A1"].silent = True
    bench.run_until("pfail")
    assert bench.peer("A1").flags.failure == "FAIL"


def test_a_fail_message_is_believed_but_never_of_oneself():
    bench = Bench("B")
    bench.fail("B")
    report(bench, "C", about="B")
    assert (bench.peer("B").flags.failure, reports_on(bench, "B")) == ("", 0)
    bench.fail("A")
    assert bench.peer("A").flags.failure == "FAIL"


def test_only_the_answer_to_our_own_ping_clears_a_suspicion():
    bench = suspecting_a()
    bench.hear("A")
    bench.hear("A", on=bench.link_to("A"))
    assert bench.peer("A").flags.failure == "PFAIL"
    bench.pong("A")
    assert bench.peer("A").flags.failure == ""


def test_a_master_with_slots_stays_failed_for_two_timeouts_from_the_first_news():
    bench = Bench("B")
    bench.fail("A")
    bench.skip(2 * TIMEOUT_MS)
    bench.fail("A")
    bench.pong("A")
    assert not bench.is_up
    bench.skip(1)
    bench.pong("A")
    assert bench.is_up


@pytest.mark.parametrize("name", ["Z", "A1"])
def test_a_node_with_no_slots_is_taken_back_at_once(name):
    bench = Bench("B")
    bench.fail(name)
    bench.pong(name)
    assert bench.peer(name).flags.failure == ""


def test_the_majority_is_counted_when_a_report_arrives_and_not_when_the_timer_runs_out():
    bench = Bench("B")
    report(bench, "C")
    bench["A"].silent = True
    bench.run_until("pfail")
    assert bench.peer("A").flags.failure == "PFAIL"


def test_the_first_ping_on_a_new_link_starts_the_timer():
    bench = Bench("B")
    bench.restart()
    pinged_ms = unanswered_ping_ms(bench)
    assert bench.run_until("pfail").at_ms == pinged_ms + TIMEOUT_MS + 100


def test_a_master_with_no_slots_has_no_vote_but_its_report_counts():
    bench = suspecting_a()
    report(bench, "Z")
    assert bench.peer("A").flags.failure == "FAIL"
