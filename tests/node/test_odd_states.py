from dataclasses import replace

import pytest

from lab.protocol.events import Kind
from lab.protocol.messages import Extensions, Gossip, MessageType
from tests.node.odd_states import stir


@pytest.mark.parametrize("seed", range(1, 13))
def test_random_administration_breaks_nothing(seed):
    typed = []
    try:
        session = stir(seed, 30, typed)
    except Exception as error:
        error.add_note("\n".join(typed))
        raise
    assert len({event.kind for event in session.world.journal.events}) >= 5


def node_at(session, port):
    return session.world.servers[f"127.0.0.1:{port}"].process.program


def test_an_old_masters_word_spares_an_outage(session, run):
    run(":cut 7001 7003", ":lag 7001 7002 3s", ":lag 7001 7004 3s", ":lag 7001 7005 3s")
    run("redis-cli -p 7003 CLUSTER FAILOVER TAKEOVER")
    own = [event for event in session.run(":run 3s").events if event.node == "127.0.0.1:7001"]
    assert [(event.kind, event.reason) for event in own] == [(Kind.SLOTS_LEARNED, "stepped_down")]
    assert run("redis-cli -p 7001 GET b") == "(error) MOVED 3300 127.0.0.1:7003"
    why = " ".join(run(f":why #{own[0].id}").split())
    assert "7000 says that it follows it now" in why
    assert "7000 becomes a replica of 7003" in why


def test_a_late_packet_from_before_a_promotion_takes_no_slots_away(session, run):
    observer, winner = node_at(session, 7001), node_at(session, 7003)
    late = winner.cluster.links.compose(
        MessageType.PONG, Gossip([], winner.cluster.view.myself.labels)
    )
    run("redis-cli -p 7003 CLUSTER FAILOVER TAKEOVER", ":run 100ms")
    seen = observer.cluster.view.peers[late.sender]
    observer.receive(seen.inbound_link, late)
    assert seen.flags.replica
    assert str(seen.slots) == "0-5460"


def test_an_epoch_that_a_rival_is_known_to_have_passed_is_no_collision(session):
    low, high = sorted((node_at(session, 7000), node_at(session, 7001)), key=my_id)
    heartbeat = high.cluster.links.compose(
        MessageType.PONG, Gossip([], high.cluster.view.myself.labels)
    )
    rival, epoch = low.cluster.view.peers[my_id(high)], low.cluster.view.myself.config_epoch
    rival.config_epoch = 5
    low.receive(rival.inbound_link, replace(heartbeat, config_epoch=epoch))
    assert low.cluster.view.myself.config_epoch == epoch


def my_id(node):
    return node.cluster.view.myself.id


def test_a_replica_stays_in_the_shard_of_its_master(session):
    observer, replica = node_at(session, 7001), node_at(session, 7003)
    seen = observer.cluster.view.peers[my_id(replica)]
    shard_id, elsewhere = seen.labels.shard_id, Gossip([], Extensions("f" * 40))
    observer.receive(seen.inbound_link, replica.cluster.links.compose(MessageType.PONG, elsewhere))
    assert seen.labels.shard_id == shard_id
    from_master = node_at(session, 7000).cluster.links.compose(MessageType.PONG, elsewhere)
    observer.receive(seen.master.inbound_link, from_master)
    assert seen.labels.shard_id == "f" * 40


def test_a_hostname_has_a_limit(run):
    assert run(f"CONFIG SET cluster-announce-hostname {'h' * 255}") == "OK"
    assert run(f"CONFIG SET cluster-announce-hostname {'h' * 256}").endswith("256 characters")
