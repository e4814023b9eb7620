"""Things that go wrong in production, as console lines. Most were first seen on Redis 7.2.11.

The masters are 7000, 7001 and 7002, and their replicas 7003, 7004 and 7005. The keys `b` (slot
3300) and `f` (3168) are on 7000, `c` (7365) is on 7001 and `foo` (12182) is on 7002.
"""

import re

import pytest

from lab.console.history.session import Session
from lab.topology.setup import Setup

DOWN = "(error) CLUSTERDOWN The cluster is down"
CROSSSLOT = "(error) CROSSSLOT Keys in request don't hash to the same slot"
TRYAGAIN = "(error) TRYAGAIN Multiple keys request during rehashing of slot"
REFUSED = "Could not connect to Redis at 127.0.0.1:7000: Connection refused"
PORTS = range(7000, 7006)


class Lab:
    def __init__(self, seed, **setup):
        self.session = Session(Setup(seed=seed, **setup))

    def __call__(self, *lines):
        return [self.session.run(line) for line in lines][-1].output

    def at(self, port, *lines):
        return self(":client plain", f":connect {port}", *lines)

    def info(self, port, field, command="CLUSTER INFO"):
        return re.search(rf"^{field}:(\S+)", self.at(port, command), re.MULTILINE)[1]

    def role(self, port):
        return self.info(port, "role", "INFO replication")

    def flags(self, port):
        """What one node thinks of each, by port."""
        rows = re.findall(r":(\d+)@\S+ (\S+)", self.at(port, "CLUSTER NODES"))
        return {int(peer): flags.split(",") for peer, flags in rows}

    def events(self, kind):
        return [event for event in self.session.world.journal.events if event.kind == kind]

    def half_move_slot(self):
        self("MSET {b}gone 1 {b}here 2")
        self.at(7001, "CLUSTER SETSLOT 3300 IMPORTING <7000>")
        self.at(7000, "CLUSTER SETSLOT 3300 MIGRATING <7001>")
        assert self("MIGRATE 127.0.0.1 7001 {b}gone 0 1000") == "OK"


@pytest.fixture(params=[1, 2, 3])
def seed(request):
    return request.param


@pytest.fixture
def lab(seed):
    return Lab(seed)


def test_two_masters_that_die_together_are_not_replaced(lab):
    lab(":kill 7000 7001", ":run 30s")
    assert "fail?" in lab.flags(7002)[7000] and "fail?" in lab.flags(7002)[7001]
    assert lab.at(7003, "CLUSTER FAILOVER FORCE") == "OK"
    lab(":run 20s")
    assert not lab.events("promoted") and lab.at(7002, "GET foo") == DOWN

    lab.at(7003, "CLUSTER FAILOVER TAKEOVER", ":run 30s")
    assert lab.role(7003) == lab.role(7004) == "master"
    assert lab.info(7002, "cluster_state") == "ok"


def test_masters_without_slots_cannot_vote(seed):
    lab = Lab(seed, masters=0)
    lab(":start 7000 7001 7002 7003")
    lab.at(7000, "CLUSTER ADDSLOTSRANGE 0 16383")
    lab(*(f"CLUSTER MEET 127.0.0.1 {port}" for port in (7001, 7002, 7003)), ":run 5s")
    lab.at(7003, "CLUSTER REPLICATE <7000>", ":run 15s", ":kill 7000", ":run 40s")
    assert "fail" in lab.flags(7001)[7000]
    assert lab.events("election_started") and not lab.events("vote_granted")
    assert lab.role(7003) == "slave" and lab.info(7001, "cluster_state") == "fail"


def test_a_lost_shard_stops_every_node_that_requires_full_coverage(lab):
    lab("SET foo 1", ":kill 7000 7003", ":run 15s")
    assert lab.at(7002, "GET foo") == lab.at(7001, "GET c") == DOWN
    lab.at(7002, "CONFIG SET cluster-require-full-coverage no", ":run 1s")
    assert lab("GET foo") == '"1"'
    assert lab("GET b") == "(error) MOVED 3300 127.0.0.1:7000"
    assert lab.at(7001, "GET c") == DOWN


def test_immediate_retries_run_out_long_before_the_failover(lab):
    lab(":client smart attempts=5 backoff=0", ":kill 7000")
    result = lab.session.run("SET b 1")
    assert result.output == REFUSED and len(result.exchange.hops) == 5
    assert result.now_ms < 100

    assert lab(":connect 7001", ":client smart", "SET b 1") == "OK"
    assert lab.events("promoted")


@pytest.mark.parametrize(
    ("refresh", "reply"), [("moved", REFUSED), ("moved,error", "OK"), ("moved,5s", "OK")]
)
def test_a_dead_master_cannot_tell_the_client_to_refresh(lab, refresh, reply):
    lab(f":client smart attempts=3 refresh={refresh}", ":kill 7000", ":run 20s")
    assert lab("SET b 1") == reply


@pytest.mark.parametrize(("refresh", "reply"), [("moved", DOWN), ("moved,error", "OK")])
def test_a_master_that_is_cut_off_hands_out_its_old_map(lab, refresh, reply):
    lab(":partition 7000", ":run 15s")
    assert "0-5460       7000" in lab(f":client smart attempts=5 refresh={refresh}")
    assert lab("SET b 1") == reply
    assert lab.role(7003) == "master"


def test_a_plain_client_fails_on_two_keys_in_three(lab):
    lab(":workload client=plain rate=500 writes=100", ":workload rate=500 writes=100", ":run 2s")
    plain, smart = (each.tally for each in lab.session.world.traffic.running)
    assert list(plain.errors) == ["MOVED"] and 600 < plain.errors["MOVED"] < 730
    assert not smart.errors and not smart.redirects and smart.ok > 990


def test_containers_must_announce_addresses_that_the_client_can_reach(seed):
    lab = Lab(seed, masters=0)
    containers = {7000 + n: f"172.17.0.{2 + n}" for n in range(3)}
    nodes = " ".join(f"{ip}:6379" for ip in containers.values())
    lab(f":start {nodes}", f"redis-cli --cluster create {nodes} --cluster-yes", ":run 5s")
    for port, ip in containers.items():
        lab(f":forward 192.168.1.10:{port} {ip}:6379")

    assert lab.at(7000, "SET b 1") == "OK" and lab.info(7000, "cluster_state") == "ok"
    assert "No reply from 172.17.0.3:6379" in lab(":client follow", "GET c")
    lab(":connect 7000", ":client smart attempts=2")
    assert lab("GET b") == "Error: Timed out waiting for 172.17.0.2:6379"

    for port, ip in containers.items():
        lab(f":forward 192.168.1.10:{port + 10000} {ip}:16379")
        announce = f"cluster-announce-port {port} cluster-announce-bus-port {port + 10000}"
        assert lab.at(port, f"CONFIG SET cluster-announce-ip 192.168.1.10 {announce}") == "OK"
    lab(":run 20s")
    assert lab.at(7000, "GET c") == "(error) MOVED 7365 192.168.1.10:7001"
    assert lab(":client smart", "SET c 2") == "OK" and lab("GET b") == '"1"'
    assert not lab.events("pfail")


def test_containers_that_announce_loopback_cannot_be_dialled_by_the_others():
    lab = Lab(1, masters=0)
    lab(":start 172.17.0.2:6379 172.17.0.3:6379", ":connect 172.17.0.2:6379")
    lab("CLUSTER MEET 172.17.0.3 6379", ":run 2s")
    lab(":forward 7000 172.17.0.2:6379", ":forward 17000 172.17.0.2:16379")
    announce = "cluster-announce-port 7000 cluster-announce-bus-port 17000"
    lab.at(7000, f"CONFIG SET cluster-announce-ip 127.0.0.1 {announce}", ":run 15s")
    lab(":forward 7001 172.17.0.3:6379")
    table = lab.at(7001, "CLUSTER NODES")
    assert re.search(r"127.0.0.1:7000@17000 master .* disconnected", table)


def test_a_blocked_bus_port_lets_meet_say_ok_and_do_nothing(lab):
    lab(":start 7006", ":cut 7006 all bus")
    assert lab.at(7006, "PING") == "PONG"
    assert lab.at(7000, "CLUSTER MEET 127.0.0.1 7006") == "OK"
    assert lab.flags(7000)[7006] == ["handshake"]
    lab(":run 6s")
    assert 7006 not in lab.flags(7000)
    lab(":heal", ":run 5s")
    assert 7006 not in lab.flags(7000)
    lab("CLUSTER MEET 127.0.0.1 7006", ":run 1s")
    assert lab.flags(7000)[7006] == ["master"]


def test_nodes_that_all_change_address_need_a_meet(lab):
    lab(":kill 127.0.0.1", *(f":start {port} as {port + 100}" for port in PORTS), ":run 40s")
    peers = {port: flags for port, flags in lab.flags(7100).items() if "myself" not in flags}
    assert sorted(peers) == list(PORTS[1:]) and all("fail?" in flags for flags in peers.values())

    lab(*(f"CLUSTER MEET 127.0.0.1 {port + 100}" for port in PORTS[1:]), ":run 40s")
    for port in PORTS:
        assert sorted(lab.flags(port + 100)) == [port + 100 for port in PORTS]
        assert lab.info(port + 100, "cluster_state") == "ok"


def test_a_quick_restart_without_persistence_empties_the_shard(seed):
    lab = Lab(seed, config={"appendonly": "no"})
    lab(":fill 20 {b}*", ":run 1s", ":kill 7000", ":start 7000", ":run 20s")
    assert lab.at(7000, "DBSIZE") == lab.at(7003, "DBSIZE") == "(integer) 0"
    assert lab.info(7000, "cluster_state") == "ok" and not lab.events("promoted")
    assert lab.session.world.ledger.lost == 20


def test_a_takeover_across_a_split_loses_one_sides_writes(lab):
    lab(":partition 7003,7004,7005")
    for port in (7003, 7004, 7005):
        lab.at(port, "CLUSTER FAILOVER TAKEOVER")
    lab(":run 20s")
    assert lab.at(7000, "SET {b}old 1") == lab.at(7003, "SET {b}new 1") == "OK"
    lab(":heal", ":run 15s")
    assert lab.role(7000) == "slave"
    assert lab.at(7003, "MGET {b}old {b}new") == '1) (nil)\n2) "1"'
    assert lab.session.world.ledger.lost_keys() == {b"{b}old": 1}


def test_a_stopped_reshard_stays_open_until_someone_finishes_it(lab):
    lab.half_move_slot()
    lab(":run 30s")
    assert [port for port in PORTS if "[3300-" in lab.at(port, "CLUSTER NODES")] == [7000, 7001]
    assert {lab.info(port, "cluster_state") for port in PORTS} == {"ok"}
    report = lab("redis-cli --cluster check 127.0.0.1:7000")
    assert "All 16384 slots covered" in report and "slots are open: 3300" in report

    lab.at(7000, "MIGRATE 127.0.0.1 7001 {b}here 0 1000")
    for port in (7001, 7000):
        lab.at(port, "CLUSTER SETSLOT 3300 NODE <7001>")
    assert lab.at(7001, "MGET {b}gone {b}here") == '1) "1"\n2) "2"'


def test_ask_without_asking_bounces_for_ever(lab):
    lab.half_move_slot()
    back = "(error) MOVED 3300 127.0.0.1:7000"
    assert lab.at(7000, "GET {b}gone") == "(error) ASK 3300 127.0.0.1:7001"
    assert lab.at(7001, "GET {b}gone") == back
    assert lab("ASKING", "GET {b}gone") == '"1"'
    assert lab("GET {b}gone") == back


def test_one_tag_cannot_be_read_together_in_mid_reshard(lab):
    lab.half_move_slot()
    assert lab("MGET {b}gone {b}here") == lab("MGET {b}never {b}here") == TRYAGAIN


def test_a_replica_answers_nil_for_a_key_that_has_moved(lab):
    lab.half_move_slot()
    assert lab.at(7003, "READONLY", "GET {b}gone") == "(nil)"
    assert lab("GET {b}here") == '"2"'


def test_a_blocked_master_is_failed_over(lab):
    lab(":freeze 7000", ":run 12s", ":thaw 7000", ":run 2s")
    assert lab.role(7003) == "master"
    assert lab.info(7000, "master_port", "INFO replication") == "7003"


def test_the_rule_is_one_slot_and_not_one_node(lab):
    assert lab.at(7000, "MGET b f") == CROSSSLOT
    assert lab("MULTI", "SET b 1") == lab("SET f 1") == "QUEUED"
    assert lab("EXEC") == CROSSSLOT
    assert lab("MULTI", "SET b 1", "SET foo 1") == "(error) MOVED 12182 127.0.0.1:7002"
    assert lab("EXEC").startswith("(error) EXECABORT")
    assert lab("MULTI", "SET {b}1 1", "SET {b}2 1", "EXEC") == "1) OK\n2) OK"


def test_a_script_is_routed_by_its_declared_keys_alone(lab):
    def script(second, shebang=""):
        return (
            f"EVAL \"{shebang}redis.call('SET','b','1') return redis.call('SET','{second}','1')\" 0"
        )

    assert "non local key" in lab.at(7000, script("foo"))
    assert lab("GET b") == '"1"'
    assert lab(script("f")) == "OK"
    assert "do not hash to the same slot" in lab(script("f", "#!lua\\n"))


def test_only_the_first_pair_of_braces_counts(run):
    slots = {"a{b}c": 3300, "}a{b}": 3300, "a{b}{c}": 3300, "a{}{b}": 15033, "a{{b}}": 6215}
    for key, slot in (slots | {"{}abc": 5980, "}{abc": 15680, "{abc": 444}).items():
        assert run(f"CLUSTER KEYSLOT {key}") == f"(integer) {slot}"


def test_publish_goes_to_every_node_and_spublish_to_one_shard(lab):
    lab.at(7000, "PUBLISH b hello", "SPUBLISH b hello")
    assert lab.info(7000, "cluster_stats_messages_publish_sent") == "5"
    assert lab.info(7000, "cluster_stats_messages_publishshard_sent") == "1"


def test_a_node_that_missed_the_forget_gossips_the_node_back(lab):
    lab(":kill 7004 7005")
    lab.at(7000, "CLUSTER FORGET <7005>", ":run 70s")
    assert all(7005 not in lab.flags(port) for port in (7000, 7001, 7002, 7003))
    lab(":start 7004", ":run 20s")
    assert 7005 in lab.flags(7000)


def test_a_forgotten_node_that_is_running_stays_out(lab):
    lab.at(7000, "CLUSTER FORGET <7005>", ":run 75s")
    assert all(7005 not in lab.flags(port) for port in PORTS[:5])
