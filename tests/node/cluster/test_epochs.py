from tests.node.cluster.bench import EPOCH, Bench


def test_a_late_packet_turns_no_epoch_back():
    bench = Bench("A")
    bench.hear("B", current_epoch=20, config_epoch=1)
    assert (bench.header().current_epoch, bench.peer("B").config_epoch) == (20, 2)
    bench.hear("B", current_epoch=15, config_epoch=15)
    assert (bench.header().current_epoch, bench.peer("B").config_epoch) == (20, 15)


def test_a_strangers_epoch_is_ignored():
    bench = Bench("A")
    bench.hear(bench.stranger("S").id, current_epoch=99)
    assert bench.header().current_epoch == EPOCH


def test_of_two_masters_that_share_an_epoch_the_smaller_id_moves_on():
    bench = Bench("B")
    bench.hear("A", config_epoch=2)
    assert bench.header().config_epoch == 2
    bench.hear("Z", config_epoch=2)
    assert (bench.header().config_epoch, bench.header().current_epoch) == (EPOCH + 1, EPOCH + 1)


def test_a_late_packet_is_no_collision():
    bench = Bench("B")
    bench.hear("C", config_epoch=2)
    assert bench.header().config_epoch == 2


def test_replicas_do_not_collide():
    master, replica = Bench("A"), Bench("A1")
    master.hear("A1")
    replica.hear("Z")
    assert master.header().current_epoch == replica.header().current_epoch == EPOCH


def test_a_bump_takes_a_new_epoch_only_if_its_claim_is_not_the_latest():
    bench = Bench("A")
    assert bench.ask("CLUSTER BUMPEPOCH") == f"BUMPED {EPOCH + 1}"
    assert bench.ask("CLUSTER BUMPEPOCH") == f"STILL {EPOCH + 1}"
    bench.hear("B", config_epoch=EPOCH + 5)
    assert bench.ask("CLUSTER BUMPEPOCH").startswith("BUMPED")


def test_epoch_zero_is_never_the_latest():
    bench = Bench("A")
    bench.ask("CLUSTER RESET HARD")
    assert bench.ask("CLUSTER BUMPEPOCH") == "BUMPED 1"


def test_a_new_nodes_first_epoch_is_its_current_epoch_too():
    bench = Bench("A")
    bench.ask("CLUSTER RESET HARD")
    bench.ask("CLUSTER SET-CONFIG-EPOCH 4")
    assert (bench.header().config_epoch, bench.header().current_epoch) == (4, 4)
