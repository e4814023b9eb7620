import pytest

from tests.node.cluster.bench import CAST, Bench


def master_after_loss(me, cast=CAST, failed=("B1",), **settings):
    bench = Bench(me, cast, **settings)
    for name in failed:
        bench.fail(name)
    bench.run(6000)
    return bench.my_master


def test_a_spare_moves_to_a_master_that_has_been_an_orphan_for_five_seconds():
    bench = Bench("A1")
    bench.fail("B1")
    bench.run(5100)
    assert bench.my_master == "A"
    bench.tick(bench.now_ms + 1)
    assert bench.my_master == "B"


def test_only_the_spare_with_the_smallest_id_moves():
    assert master_after_loss("A2") == "A"
    assert master_after_loss("C1", f"{CAST} C2") == "C"


def test_the_spare_comes_from_the_best_covered_master():
    assert master_after_loss("A1", f"{CAST} C2 C3") == "A"
    assert master_after_loss("C1", f"{CAST} C2 C3") == "B"


@pytest.mark.parametrize("settings", [{"migration_barrier": 2}, {"allow_replica_migration": False}])
def test_no_spare_moves_if_the_settings_forbid_it(settings):
    assert master_after_loss("A1", **settings) == "A"


def test_a_masters_last_working_replica_stays():
    assert master_after_loss("A1", failed=("A2", "B1"), migration_barrier=0) == "A"


def test_a_sibling_that_is_suspected_does_not_count_towards_the_barrier():
    bench = Bench("A1")
    bench["A2"].silent = True
    bench.run_until("pfail")
    bench.fail("B1")
    bench.run(6000)
    assert bench.my_master == "A"


def test_no_spare_moves_while_the_cluster_is_down():
    assert master_after_loss("A1", failed=("B1", "C")) == "A"


def test_no_spare_moves_to_a_failed_master_or_from_one():
    settings = {"require_full_coverage": False, "no_failover": True}
    assert master_after_loss("A1", failed=("B1", "B"), **settings) == "A"
    assert master_after_loss("A1", f"{CAST} C2", failed=("B1", "A"), **settings) == "A"


def test_a_master_with_no_slots_is_no_orphan():
    assert master_after_loss("A1", f"{CAST} Z1", failed=("Z1",)) == "A"


def test_a_master_whose_replica_left_by_choice_is_no_orphan():
    bench = Bench("A1")
    bench["B1"].master = "C"
    bench.run(9000)
    assert bench.my_master == "A"


@pytest.mark.parametrize("heir", ["B1", "Z"])
def test_a_new_owner_with_no_replica_is_given_a_spare(heir):
    bench = Bench("A1")
    bench.fail("B")
    bench[heir].master, bench[heir].epoch, bench[heir].slots = "", 9, bench["B"].slots
    bench.hear(heir)
    bench.run(6000)
    assert bench.my_master == heir


def test_a_master_that_still_had_a_replica_after_one_left_can_be_an_orphan():
    bench = Bench("A1", f"{CAST} B2")
    bench["B2"].master = "C"
    bench.hear("B2")
    bench.fail("B1")
    bench.run(6000)
    assert bench.my_master == "B"


def test_after_a_restart_every_owner_is_taken_to_need_a_replica():
    assert master_after_loss("A1", "A B C A1 A2 B1", failed=()) == "C"
