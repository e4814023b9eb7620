import pytest

from lab.protocol.messages import Claim
from lab.protocol.slots import NO_SLOTS, SlotSet
from tests.node.cluster.bench import SLOT_OF_A, SLOT_OF_B, UPDATE, Bench


def claim(bench, name, slots, epoch):
    """The node says that it is a master, with these slots added to its own."""
    puppet = bench[name]
    puppet.master, puppet.epoch, puppet.slots = "", epoch, puppet.slots | slots
    bench.hear(name)


def updates(bench, to):
    return [sent.payload.body for sent in bench.sent(UPDATE, to=to)]


@pytest.mark.parametrize(("epoch", "owner"), [(1, "B"), (2, "B"), (3, "Z")])
def test_only_a_strictly_later_claim_takes_a_slot(epoch, owner):
    bench = Bench("C")
    assert bench.owner(SLOT_OF_B) == "B"
    claim(bench, "Z", SlotSet.single(SLOT_OF_B), epoch)
    assert (bench.owner(SLOT_OF_B), bench.owner(SLOT_OF_B + 1)) == (owner, "B")


def test_any_claim_takes_a_slot_that_has_no_owner():
    bench = Bench("C")
    bench.ask(f"CLUSTER DELSLOTS {SLOT_OF_B}")
    claim(bench, "Z", SlotSet.single(SLOT_OF_B), 0)
    assert bench.owner(SLOT_OF_B) == "Z"


def test_a_slot_that_its_owner_lets_go_is_still_routed_there_but_not_defended():
    bench, slot = Bench("C"), SlotSet.single(SLOT_OF_B)
    bench.hear("B", slots=bench["B"].slots - slot)
    assert bench.owner(SLOT_OF_B) == "B"
    claim(bench, "A", slot, 1)
    assert (bench.owner(SLOT_OF_B), updates(bench, "A")) == ("A", [])
    claim(bench, "Z", slot, 0)
    assert bench.owner(SLOT_OF_B) == "A"


def test_a_slot_that_was_let_go_is_in_no_update_and_causes_none():
    bench, slot = Bench("C"), SlotSet.single(SLOT_OF_B)
    bench.hear("B", slots=bench["B"].slots - slot)
    bench.hear("A1", slots=slot)
    assert updates(bench, "A1") == []
    bench.hear("A1", slots=bench["B"].slots)
    assert updates(bench, "A1") == [Claim("B", 2, bench["B"].slots - slot)]


def test_no_claim_takes_a_slot_that_this_node_is_importing():
    bench = Bench("C")
    bench.ask(f"CLUSTER SETSLOT {SLOT_OF_B} IMPORTING B")
    claim(bench, "Z", SlotSet.single(SLOT_OF_B), 9)
    assert bench.owner(SLOT_OF_B) == "B"


def test_a_replicas_header_claims_nothing():
    bench = Bench("C")
    bench.hear("A1", slots=bench["B"].slots, config_epoch=9)
    assert bench.owner(SLOT_OF_B) == "B"


@pytest.mark.parametrize("me", ["A", "A2"])
def test_a_shard_that_is_failed_over_follows_the_winner(me):
    bench = Bench(me, allow_replica_migration=False)
    claim(bench, "A1", bench["A"].slots, 9)
    assert bench.my_master == "A1"
    assert bench.open_sockets_to(bench["A1"].contact.port)


@pytest.mark.parametrize(("allowed", "master"), [(True, "B"), (False, "")])
def test_a_shard_that_is_emptied_by_migration_follows_only_if_allowed(allowed, master):
    bench = Bench("A", allow_replica_migration=allowed)
    claim(bench, "B", bench["A"].slots, 9)
    assert bench.my_master == master


@pytest.mark.parametrize(("me", "master"), [("Z", ""), ("B", ""), ("B1", "B")])
def test_another_shards_failover_changes_nobodys_role(me, master):
    bench = Bench(me)
    claim(bench, "A1", bench["A"].slots, 9)
    assert (bench.my_master, bench.peer("A1").master) == (master, None)
    assert bench.peer("A1").flags.master


def test_a_master_that_loses_one_slot_deletes_its_keys_there_and_keeps_the_rest():
    bench = Bench("A")
    bench.ask("SET b 1")
    bench.ask("SET f 1")
    claim(bench, "B", SlotSet.single(SLOT_OF_A), 9)
    assert (bench.my_master, bench.ask("KEYS *")) == ("", [b"f"])


def test_a_replica_of_a_replica_moves_up():
    bench = Bench("Z1", "A B C Z Z1")
    bench.hear("Z", master_id="A")
    claim(bench, "A", SlotSet.single(SLOT_OF_B), 9)
    assert bench.my_master == "A"


@pytest.mark.parametrize("name", ["A", "A1"])
def test_an_outdated_claim_is_answered_with_an_update(name):
    bench = Bench("C")
    slots = bench["A"].slots
    claim(bench, "A2", slots, 9)
    bench.hear(name)
    assert updates(bench, name) == [Claim("A2", 9, slots)]
    assert bench.owner(SLOT_OF_A) == "A2"


def test_a_claim_that_ties_gets_no_update():
    bench = Bench("C")
    claim(bench, "Z", SlotSet.single(SLOT_OF_B), 2)
    assert updates(bench, "Z") == []


def test_a_node_is_not_corrected_with_its_own_later_claim():
    bench = Bench("C")
    bench.hear("B", config_epoch=1, slots=bench["B"].slots | 1)
    assert updates(bench, "B") == []


def test_an_update_demotes_a_master_that_never_heard_from_its_successor():
    bench = Bench("A")
    bench.hear("B", UPDATE, Claim("A1", 9, bench["A"].slots))
    assert (bench.my_master, bench.header().config_epoch) == ("A1", 9)
    assert bench.peer("A1").flags.master


@pytest.mark.parametrize("about", ["B", "unknown"])
def test_an_update_that_is_no_news_is_ignored(about):
    bench = Bench("C")
    bench.hear("Z", UPDATE, Claim(about, 2, bench["A"].slots))
    assert bench.owner(SLOT_OF_A) == "A"


@pytest.mark.parametrize("epoch", [1, 9])
def test_a_master_that_steps_down_leaves_its_slots_to_its_successor(epoch):
    bench = Bench("C")
    bench.hear("A", master_id="A1", config_epoch=epoch)
    assert (bench.owner(SLOT_OF_A), bench.peer("A1").config_epoch) == ("A1", epoch)
    assert (str(bench.peer("A").flags), str(bench.peer("A1").flags)) == ("slave", "master")
    assert bench.peer("A").master.id == "A1"


def test_a_packet_from_before_a_promotion_gives_no_slots_back():
    bench = Bench("C")
    claim(bench, "A1", bench["A"].slots, 9)
    bench.hear("A1", master_id="A", config_epoch=1)
    assert bench.peer("A").slots == NO_SLOTS


@pytest.mark.parametrize("new_master", ["B", "unknown"])
def test_a_master_that_leaves_for_another_shard_leaves_its_slots_to_nobody(new_master):
    bench = Bench("C")
    bench.hear("A", master_id=new_master, config_epoch=2)
    assert bench.owner(SLOT_OF_A) is None


def test_a_replica_that_names_an_unknown_master_keeps_the_one_that_it_had():
    bench = Bench("C")
    bench.hear("A1", master_id="unknown")
    assert bench.peer("A1").master.id == "A"


def test_an_update_that_brings_only_a_later_epoch_is_saved():
    bench = Bench("C")
    bench.hear("Z", UPDATE, Claim("B", 9, bench["B"].slots))
    assert bench.saved("B").config_epoch == 9
