from tests.node.cluster.bench import EPOCH, SLOT_OF_A, SLOT_OF_B, TIMEOUT_MS, Bench


def test_a_restart_keeps_identities_roles_epochs_and_slots():
    bench = Bench("A")
    bench.hear("B", current_epoch=20, config_epoch=15)
    bench.hear("A2", master_id="C")
    bench.restart()
    assert (bench.header().sender, bench.header().current_epoch) == ("A", 20)
    assert (bench.owner(SLOT_OF_B), bench.peer("B").config_epoch) == ("B", 15)
    assert (bench.peer("A2").master.id, bench.peer("C").contact) == ("C", bench["C"].contact)


def test_a_restart_keeps_open_slots():
    bench = Bench("A")
    bench.ask(f"CLUSTER SETSLOT {SLOT_OF_A} MIGRATING B")
    bench.ask(f"CLUSTER SETSLOT {SLOT_OF_B} IMPORTING B")
    bench.restart()
    assert f"[{SLOT_OF_A}->-B] [{SLOT_OF_B}-<-B]".encode() in bench.ask("CLUSTER NODES")


def test_a_restart_forgets_handshakes_reports_and_bans():
    bench = Bench("A")
    bench.ask("CLUSTER MEET 127.0.0.1 7100")
    bench.hear("C", gossip=[bench.opinion("B", pfail=True)])
    bench.ask("CLUSTER FORGET Z")
    bench.restart()
    assert bench.view.peers.keys() == bench.puppets.keys() - {"Z"}
    assert bench.ask("CLUSTER COUNT-FAILURE-REPORTS B") == 0
    assert bench.header().body.extensions.forgotten == ()


def test_a_restart_keeps_fail_and_starts_its_hold_again():
    bench = Bench("A")
    bench.fail("B")
    bench.skip(60_000)
    bench.restart()
    bench["B"].silent = False
    bench.run(2 * TIMEOUT_MS)
    assert bench.peer("B").flags.fail
    bench.run(TIMEOUT_MS)
    assert not bench.peer("B").flags.fail


def test_the_current_epoch_is_never_loaded_below_a_config_epoch():
    bench = Bench("A")
    bench.hear("B", config_epoch=EPOCH + 5)
    bench.restart()
    assert bench.header().current_epoch == EPOCH + 5


def test_a_replica_is_saved_with_no_epoch_of_its_own():
    bench = Bench("A")
    assert (bench.peer("B1").config_epoch, bench.saved("B1").config_epoch) == (2, 0)


def test_a_replica_that_has_become_an_empty_master_is_saved_as_one():
    bench = Bench("A")
    bench.hear("B1", master_id="", slots=bench["Z"].slots, config_epoch=0)
    assert (str(bench.saved("B1").flags), bench.saved("B1").master_id) == ("master", "")
