import pytest

from lab.protocol.host import Closed
from lab.protocol.messages import Contact, Extensions, Failure, Gossip
from tests.node.cluster.bench import FAIL, MEET, PING, PONG, SLOT_OF_B, Bench, contact_at

MEET_S = "CLUSTER MEET 127.0.0.1 7100"


@pytest.fixture
def bench():
    bench = Bench("A1")
    bench.stranger("S")
    return bench


def handshakes(bench):
    return bench.ask("CLUSTER NODES").count(b"handshake")


def is_learned_from_gossip(bench, name):
    bench.hear("C", gossip=[bench.opinion(name)])
    return name in bench.view.peers


def test_a_stranger_is_answered_and_otherwise_ignored(bench):
    bench.stranger("T", 7101)
    bench.hear("S", PING, gossip=[bench.opinion("T")], slots=bench["B"].slots, config_epoch=9)
    bench.hear("S", FAIL, Failure("B"))
    assert len(bench.sent(PONG)) == 1
    assert (len(bench.view.peers), bench.owner(SLOT_OF_B), bench.is_up) == (8, "B", True)


def test_meet_starts_one_handshake_and_the_first_pong_gives_the_id(bench):
    bench.ask(MEET_S)
    bench.ask(MEET_S)
    assert handshakes(bench) == 1
    bench.tick()
    assert [sent.payload.body.extensions for sent in bench.sent(MEET, to="S")] == [Extensions()]
    assert (handshakes(bench), bench.sent(PING, to="S")) == (0, [])
    assert str(bench.saved("S").flags) == "master"
    bench.node.receive(bench.link_to("S"), Closed())
    bench.tick()
    assert len(bench.sent(MEET)) == 1


def test_a_stranger_that_says_meet_is_dialled_back(bench):
    bench.hear("B", MEET)
    bench.hear("S", MEET)
    assert handshakes(bench) == 1
    bench.tick()
    assert "S" in bench.view.peers
    assert not bench.sent(MEET)


def test_meeting_a_known_node_at_a_new_address_moves_it_and_adds_no_entry(bench):
    del bench.puppets["S"]
    bench["B"].contact = contact_at(7100)
    bench.ask(MEET_S)
    bench.tick()
    assert (len(bench.view.peers), bench.peer("B").contact) == (8, contact_at(7100))


@pytest.mark.parametrize(("timeout_ms", "lasts_ms"), [(5000, 5000), (300, 1000)])
def test_a_handshake_lasts_the_node_timeout_and_at_least_a_second(timeout_ms, lasts_ms):
    bench = Bench("A", node_timeout_ms=timeout_ms)
    bench.ask(MEET_S)
    bench.run(lasts_ms)
    assert handshakes(bench) == 1
    bench.tick(bench.now_ms + 1)
    assert (handshakes(bench), bench.open_sockets_to(17100)) == (0, [])


def test_a_node_in_handshake_is_told_no_news():
    bench = Bench("A", "A A1")
    bench.stranger("S").silent = bench["A1"].silent = True
    bench.run(4000)
    bench.ask(MEET_S)
    bench.run_until("fail")
    assert (handshakes(bench), bench.told(FAIL)) == (1, {"A1"})


def test_a_node_that_a_member_gossips_about_is_added_and_dialled(bench):
    bench.hear("C", gossip=[bench.opinion("S", noaddr=True)])
    assert "S" not in bench.view.peers
    assert is_learned_from_gossip(bench, "S")
    bench.tick()
    assert bench.sent(PING, to="S")


def test_a_forgotten_node_is_banned_for_a_minute(bench):
    bench.ask("CLUSTER FORGET Z")
    bench.skip(60_999)
    assert not is_learned_from_gossip(bench, "Z")
    bench.skip(1)
    assert is_learned_from_gossip(bench, "Z")


def test_a_forgotten_node_loses_its_links_its_slots_and_its_replicas(bench):
    bench.hear("B")
    links = {bench.accepted("B"), bench.link_to("B")}
    bench.ask("CLUSTER FORGET B")
    assert bench.host.closed == links
    assert (bench.owner(SLOT_OF_B), bench.peer("B1").master, bench.is_up) == (None, None, False)
    bench.ask("CLUSTER FORGET A2")
    assert (bench.saved("A2"), len(bench.ask("CLUSTER REPLICAS A"))) == (None, 1)


def test_a_ban_travels_with_the_time_that_it_has_left(bench):
    bench.hear("C", PING, Gossip([], Extensions(forgotten=(("Z", 20), ("unknown", 20)))))
    bench.skip(5000)
    assert "Z" not in bench.view.peers
    assert bench.header().body.extensions.forgotten == (("Z", 15),)


def test_no_word_makes_a_node_forget_itself_or_its_master(bench):
    bench.hear("C", PING, Gossip([], Extensions(forgotten=(("A", 60), ("A1", 60)))))
    assert {"A", "A1"} <= bench.view.peers.keys()


def test_a_replica_is_in_its_masters_shard_whatever_it_says(bench):
    bench.hear("B", PING, Gossip([], Extensions("new", "b.test")))
    assert bench.saved("B").labels == Extensions("new", "b.test")
    assert bench.saved("B1").labels.shard_id == "new"
    bench.hear("B1", PING, Gossip([], Extensions("its own")))
    bench.hear("B", PING, Gossip([], Extensions()))
    assert bench.saved("B").labels == bench.saved("B1").labels == Extensions("new")


def test_a_master_that_calls_from_a_new_address_is_followed_there(bench):
    bench.hear("B", contact=Contact("", 7200, 17200))
    assert not bench.open_sockets_to(7200)
    bench.hear("A", contact=Contact("10.0.0.1", 7201, 17201))
    assert bench.saved("B").contact == contact_at(7200)
    assert bench.saved("A").contact == Contact("10.0.0.1", 7201, 17201)
    bench.tick()
    counts = [len(bench.open_sockets_to(port)) for port in (7000, 17000, 7201, 17201)]
    assert counts == [0, 0, 1, 1]


def test_a_peer_loses_its_address_when_another_answers_there_until_it_calls(bench):
    bench.hear("S", PONG, on=bench.link_to("B"), slots=bench["C"].slots, config_epoch=1)
    assert str(bench.saved("B").flags) == "master,noaddr"
    bench.run(10_000)
    assert not bench.noted("pfail")
    assert not bench.open_sockets_to(17001) + bench.open_sockets_to(0)
    bench.hear("B")
    bench.tick()
    assert str(bench.peer("B").flags) == "master"
    assert bench.open_sockets_to(17001)


@pytest.mark.parametrize(("announced", "ip"), [("", "127.0.0.1"), ("10.0.0.1", "10.0.0.1")])
def test_a_new_node_learns_its_ip_when_it_is_met_unless_it_announces_one(announced, ip):
    bench = Bench("A", announce_ip=announced)
    bench.disk.nodes_conf = None
    bench.restart()
    bench.hear("B", MEET)
    assert [peer.contact.ip for peer in bench.disk.nodes_conf.peers] == [ip]


def test_a_ping_teaches_a_node_its_ip_only_if_it_has_none_and_a_meet_always():
    bench = Bench("A")
    bench.disk.nodes_conf = None
    bench.restart()
    bench.hear("B", PING)
    bench.host.ip = "10.0.0.9"
    bench.hear("B", PING)
    bench.ask("CONFIG SET cluster-announce-hostname a.test")
    assert bench.view.myself.contact.ip == "127.0.0.1"
    bench.hear("B", MEET)
    assert bench.view.myself.contact.ip == "10.0.0.9"


def test_a_packet_under_a_nodes_own_id_changes_neither_its_role_nor_its_address(bench):
    bench.hear("A1", master_id="B", contact=contact_at(7200))
    assert (bench.my_master, bench.view.myself.contact) == ("A", bench["A1"].contact)


def test_each_address_gets_a_handshake_of_its_own_even_a_members(bench):
    bench.ask(MEET_S)
    bench.ask("CLUSTER MEET 127.0.0.1 7001")
    assert handshakes(bench) == 2


def test_only_a_ping_on_the_peers_own_link_changes_its_address(bench):
    bench.hear("B", PONG, contact=contact_at(7200))
    bench.hear("B", PING, contact=contact_at(7200), on=bench.link_to("B"))
    assert bench.peer("B").contact == bench["B"].contact
