"""`:why` after a tool's failure, a command's own error, or a reply that is right but surprising."""

import pytest

from lab.errors import LabError
from tests.explain.storm import UNCOUNTED, play

TOOL, ENTRY = "redis-cli --cluster", "127.0.0.1:7000"
ADD = f"{TOOL} add-node 127.0.0.1:7006 {ENTRY}"
OPEN = (
    "SET b 1; redis-cli -p 7001 CLUSTER SETSLOT 3300 IMPORTING <7000>; "
    "CLUSTER SETSLOT 3300 MIGRATING <7001>"
)
MIGRATE = "MIGRATE 127.0.0.1 7001 b 0 1000"
CUT_OFF = "SET b 1; :run 1s; :cut 7000 7003 replication; SET b 2"
REPLICA_READ = ":connect 7003; READONLY; GET b"

ANSWERS = {
    # Tools.
    f":kill 7004; :run 10s; {TOOL} del-node {ENTRY} <7004>": "only the nodes that it can reach "
    "| CLUSTER FORGET | you kill 7004",
    f"{TOOL} del-node {ENTRY} <7001>": "7001 still owns slots 5461-10922",
    f"{TOOL} del-node {ENTRY} 7001": "No node has the id 7001",
    f":start 7006; {ADD}": "no keys until you reshard",
    f":start 7006; {ADD}; {ADD}": "cluster_known_nodes is 2",
    f":start 7006,7007; {ADD}; {TOOL} add-node 127.0.0.1:7007 {ENTRY} --cluster-slave "
    "--cluster-master-id <7006>": "id of 7006, which 7000 does not know | under way",
    ADD: "No node of the lab is at 127.0.0.1:7006",
    f":start 7006; :run 3s; {ADD}; :run 9s; {TOOL} rebalance {ENTRY}": "leaves out 7006",
    f"{OPEN}; {TOOL} rebalance {ENTRY}": "half moved | Slot 3300 is open",
    f"{OPEN}; {TOOL} check {ENTRY} | grep OK": "Slot 3300 is open",
    f"{OPEN}; {TOOL} fix {ENTRY}": "reported no failure",
    f"{OPEN}; :kill 7002; {TOOL} fix {ENTRY}": "changed nothing | 7002 is not running",
    f":kill 7002; {TOOL} check {ENTRY}": "no owner among | 7002 is not running",
    f":freeze 7002; {TOOL} info {ENTRY}": "still waiting for 127.0.0.1:7002 | is frozen",
    f"CONFIG SET cluster-announce-port 7900; :run 9s; {TOOL} info 127.0.0.1:7001": "the address "
    "that 7000 announces",
    f":start 7006,7007; {TOOL} create 127.0.0.1:7006 127.0.0.1:7007": "wants 3 masters",
    f"{TOOL} reshard {ENTRY}": "waiting for your answer",
    f"{TOOL} check": "what it was given | Wrong number of arguments",
    "SET foo 1; redis-cli -p 7000 --scan": "foo is on 7002",
    ":kill 7001; redis-cli -p 7001": "7001 is not running",
    # Errors.
    "CLUSTER ADDSLOTS 6000": "7001 owns slot 6000",
    "CLUSTER FAILOVER": "7000 is a master | Its replicas: 7003",
    "CLUSTER REPLICATE <7004>": "The masters: 7000",
    "SET b 1; CLUSTER REPLICATE <7001>": "slots 0-5460 and 1 key",
    f"{OPEN}; CLUSTER SETSLOT 3300 NODE <7001>": "still holds 1 key of slot 3300",
    ":kill 7000; :run 1s; :connect 7003; CLUSTER FAILOVER": "FORCE does without the master",
    f"SET b 1; {MIGRATE}": "owns the slot or is importing it",
    f"EVALSHA {'0' * 40} 1 foo": "7002 has not cached that script",
    "EVAL \"return redis.call('GET', 'foo')\" 0": "declared keys alone",
    "MULTI; SET foo 1; EXEC": "Following a redirect opens a new one",
    "SELECT 1": "only database 0",
    "REPLICAOF NO ONE": "CLUSTER FAILOVER",
    "SET b x; INCR b": "comes from the command",
    # Surprises.
    "SET foo 1; :connect 7001; KEYS *": "only the keys on 7001 | foo is on 7002",
    "SET foo 1; :connect 7001; SCAN 0": "cursor belongs to one node",
    "DBSIZE": "No other master holds a key",
    "SET foo 1; SET b 1; FLUSHALL": "Only 7000 was emptied | foo is on 7002",
    "PUBLISH news hi": "7000's own subscribers",
    f"{CUT_OFF}; WAIT 1 100": "0, of the 1 asked for | you cut replication",
    f"{CUT_OFF}; {REPLICA_READ}": "The read is stale | you cut replication",
    f"{CUT_OFF}; :kill 7000; :run 12s; :connect 7003; GET b": "and then lost | never copied",
    f"{OPEN}; {MIGRATE}; :run 1s; {REPLICA_READ}": "b has moved to 7001",
    "GET b": "no write was lost",
    ":partition 7000; SET b 1": "cut off from most masters",
    "MIGRATE 127.0.0.1 7001 b* 0 1000": "exact names",
    "CONFIG SET cluster-node-timeout 9000": "7000 alone",
    "CLUSTER MEET 127.0.0.1 7050": "will try | No cluster node is at that address",
    "CLUSTER COUNTKEYSINSLOT 12182": "7000's own keys",
    "redis-cli -p 7000 GET foo": "never passes a command on",
    "redis-cli -p 7002 CONFIG SET cluster-announce-port 7900; :run 9s; GET foo": "the address "
    "that 7002 announces",
}


@pytest.mark.parametrize("lines", ANSWERS)
def test_the_last_line_is_explained(lines):
    answer = " ".join(play(lines).run(":why").output.split())
    assert [part for part in ANSWERS[lines].split(" | ") if part not in answer] == [], answer


def test_forgetting_a_dead_node_as_advised_works():
    session = play(f":kill 7004; :run 10s; {TOOL} del-node {ENTRY} <7004>")
    for line in session.run(":why").output.partition("Try:")[2].splitlines():
        session.run(line)
    assert {len(s.node.view.roster) for s in session.world.servers.values() if s.node} == {5}


@pytest.fixture(scope="module")
def stuck():
    return play("SET foo 1; KEYS *; :kill 7000,7001; :run 20s")


@pytest.mark.parametrize(
    ("put", "meant"),
    [
        ("not", "down"),
        ("is the cluster DOWN?", "down"),
        ("is it stuck", "down"),
        ("hasn't 7003 taken over?", "7003"),
        ("did 7000 get killed", "#17"),
        ("7003？", "7003"),
        ("is foo there?", "foo"),
        ("is it empty", "keys"),
    ],
)
def test_a_question_can_be_put_in_plain_words(stuck, put, meant):
    assert stuck.run(f":why {put}").output == stuck.run(f":why {meant}").output


def test_questions_about_a_failover_a_slot_and_an_earlier_reply(stuck):
    assert "FAIL needs 2" in stuck.run(":why no failover").output
    assert "claimed by 7002" in stuck.run(":why slot 12182").output
    assert "KEYS covers" in stuck.run(":why that").output
    with pytest.raises(LabError, match="Ask about a node"):
        stuck.run(":why is the sky blue")


def test_a_node_that_has_not_counted_the_masters_says_so():
    session = play(UNCOUNTED)
    answer = " ".join(session.run(":why fail 7000").output.split())
    assert "yet to count the masters" in answer
    assert "of 0" not in answer
