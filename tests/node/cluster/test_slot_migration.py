import pytest

from tests.node.cluster.bench import EPOCH, PONG, SLOT_OF_A, SLOT_OF_B, Bench


def set_slot(bench, words, slot=SLOT_OF_A):
    reply = bench.ask(f"CLUSTER SETSLOT {slot} {words}")
    return getattr(reply, "text", reply)


def open_slots(bench):
    """As they are on the disk."""
    return bench.disk.nodes_conf.migrating, bench.disk.nodes_conf.importing


def test_only_the_owner_migrates_a_slot_and_only_another_imports_it():
    owner, other = Bench("A"), Bench("B")
    assert "not the owner" in set_slot(other, "MIGRATING C")
    assert "already the owner" in set_slot(owner, "IMPORTING C")
    assert set_slot(owner, "MIGRATING B") == set_slot(other, "IMPORTING A") == "OK"
    assert open_slots(owner) == ({SLOT_OF_A: "B"}, {})
    assert open_slots(other) == ({}, {SLOT_OF_A: "A"})


@pytest.mark.parametrize(("me", "opening"), [("A", "MIGRATING Z"), ("B", "IMPORTING Z")])
@pytest.mark.parametrize("ending", [f"SETSLOT {SLOT_OF_A} STABLE", "FORGET Z", "RESET"])
def test_an_open_slot_closes_when_it_is_called_off_or_the_partner_is_gone(me, opening, ending):
    bench = Bench(me)
    set_slot(bench, opening)
    assert bench.ask(f"CLUSTER {ending}") == "OK"
    assert open_slots(bench) == ({}, {})


def test_an_owner_does_not_give_away_a_slot_that_still_has_keys():
    bench = Bench("A")
    bench.ask("SET b 1")
    set_slot(bench, "MIGRATING B")
    assert "still hold keys" in set_slot(bench, "NODE B")
    assert set_slot(bench, "NODE A") == "OK"
    assert open_slots(bench) == ({SLOT_OF_A: "B"}, {})
    bench.ask("DEL b")
    assert set_slot(bench, "NODE B") == "OK"
    assert (bench.owner(SLOT_OF_A), open_slots(bench), bench.my_master) == ("B", ({}, {}), "")


def test_the_importer_takes_a_new_epoch_and_tells_everyone():
    bench = Bench("B")
    set_slot(bench, "IMPORTING A")
    set_slot(bench, "NODE B")
    assert bench.told(PONG) == set(bench.puppets) - {"B"}
    news = bench.sent(PONG, to="C")[0].payload
    assert (SLOT_OF_A in news.slots, news.config_epoch) == (True, EPOCH + 1)
    assert open_slots(bench) == ({}, {})


@pytest.mark.parametrize(("lines", "owner"), [(["NODE B"], "B"), (["IMPORTING A", "NODE C"], "C")])
def test_no_epoch_is_taken_unless_the_slot_was_imported_here(lines, owner):
    bench = Bench("B")
    for words in lines:
        set_slot(bench, words)
    assert (bench.owner(SLOT_OF_A), bench.header().config_epoch) == (owner, 2)


@pytest.mark.parametrize(("allowed", "master"), [(True, "B"), (False, "")])
def test_a_master_that_gives_away_its_last_slot_follows_it_if_allowed(allowed, master):
    bench = Bench("Z", allow_replica_migration=allowed)
    set_slot(bench, "NODE C")
    assert bench.my_master == ""
    set_slot(bench, "NODE Z")
    set_slot(bench, "NODE B")
    assert bench.my_master == master


def test_deleting_a_slot_ends_its_import_and_no_other():
    bench = Bench("C")
    set_slot(bench, "IMPORTING A")
    set_slot(bench, "IMPORTING B", SLOT_OF_B)
    bench.ask(f"CLUSTER DELSLOTS {SLOT_OF_A}")
    assert open_slots(bench) == ({}, {SLOT_OF_B: "B"})


def test_a_master_that_starts_with_stray_keys_takes_or_imports_their_slots():
    donor = Bench("A", "A")
    for line in ("SET a 1", "SET b 1", "SET c 1", "SAVE"):
        donor.ask(line)
    master, replica = Bench("C"), Bench("C1")
    for bench in (master, replica):
        bench.ask(f"CLUSTER DELSLOTS {SLOT_OF_A}")
        bench.disk.snapshot = donor.disk.snapshot
        bench.restart()
    assert (master.owner(SLOT_OF_A), open_slots(master)) == ("C", ({}, {SLOT_OF_B: "B"}))
    assert (replica.owner(SLOT_OF_A), open_slots(replica)) == (None, ({}, {}))
