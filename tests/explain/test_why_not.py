"""`:why NODE` and `:why down` name what is in the way, and their advice cures it."""

import pickle
import re

import pytest

from tests.explain.storm import LINES, play, split

ALL_MOVED = ":kill 7000,7001,7002,7003,7004,7005; " + "; ".join(
    f":start {port} as {port + 10}" for port in range(7000, 7006)
)
NO_FAILOVER = ":connect 7003; CONFIG SET cluster-replica-no-failover yes"

# The lines, the question, what the answer must say, and the cluster's options.
PLIGHTS = {
    "stopped": (":kill 7003", "7003", "not running | you kill 7003"),
    "frozen": (":freeze 7003", "7003", "is frozen | you freeze 7003"),
    "not noticed yet": (":kill 7000; :run 4s", "7003", "suspects nothing yet | timeout is 5.0 s"),
    "no majority": (
        ":kill 7000,7001; :run 20s",
        "7003",
        "FAIL needs 2 of the 3 masters to agree, and it counts 1 | you kill 7001",
    ),
    "one cut link": (
        ":cut 7000 7001; :run 30s",
        "7001",
        "other masters see nothing wrong | you cut",
    ),
    "slotless voters": (
        ":start 7006,7007; CLUSTER MEET 127.0.0.1 7006; CLUSTER MEET 127.0.0.1 7007; :run 10s; "
        ":kill 7000; :run 12s",
        "7001",
        "0 of the 1 votes | Masters with no slots have no vote",
        {"masters": 1},
    ),
    "data too old": (
        ":cut 7000 7003 replication; :run 140s; :kill 7000; :run 10s",
        "7003",
        "and the limit is 60.0 s | you cut replication",
    ),
    "never synced": (
        ":kill 7000,7003; :start 7003; :run 12s",
        "7003",
        "not synced with it since it started | you restart 7003",
    ),
    "no failover": (f"{NO_FAILOVER}; :kill 7000; :run 12s", "down", "no-failover is on"),
    "election delay": (
        ":kill 7000; :until election_scheduled",
        "7003",
        "will ask for votes in | rank 0",
    ),
    "election expired": (
        ":kill 7000; :until election_scheduled; :kill 7001; :run 12s",
        "7003",
        "expired with 1 of the 2 votes | try again in | you kill 7001",
    ),
    "vote cast": (
        ":kill 7000; :until election_scheduled; :cut 7001 7003; :run 2s",
        "7002",
        "already voted to replace 7000, in epoch 7 | cannot reach these voters: 7000, 7001",
    ),
    "votes refused": (
        ":freeze 7006; :kill 7000; :until election_started; :run 1ms; :kill 7003; :thaw 7006; "
        ":run 3s",
        "7006",
        "refuses 7006 its vote | 0 of the 2 votes",
        {"replicas": 2},
    ),
    "paused": (
        ":freeze 7000; :connect 7003; CLUSTER FAILOVER; :freeze 7003; :thaw 7000; :run 1s",
        "7000",
        "holding its clients' writes, so that 7003 can take over",
    ),
    "full sync": (":kill 7003; :start 7003; :run 1s", "7003", "waiting for a full copy"),
    "replication cut": (":cut 7000 7003 replication; SET b 1", "7003", "50 bytes behind"),
    "blocked bus": (
        ":start 7006; :cut 7006 all bus; CLUSTER MEET 127.0.0.1 7006; :run 1s",
        "7000",
        "handshake with 7006 | a port of its own: 17006 | you cut bus",
    ),
    "alone": (":start 7006; :run 3s", "7006", "knows no other node"),
    "no slots yet": (":start 7000; :run 3s", "down", "No owner is known", {"masters": 0}),
    "old addresses": (f"{ALL_MOVED}; :run 20s", "down", "nodes.conf are out of date"),
    "new identity": (
        ":kill 7000; :wipe 7000 all; :start 7000; :run 20s",
        "7003",
        "an id that no node has now | delete the data and nodes.conf",
    ),
    "booting": (":kill 7000; :start 7000; :run 1s", "down", "down for 7000. | stays so for 2 s"),
    "rejoining": (
        ":kill 7004,7005; :freeze 7001,7002; :run 12s; :thaw 7001,7002; :run 1s",
        "7000",
        "was in a minority waits 5.0 s",
    ),
    "fail is held": (
        ":kill 7000,7003; :run 9s; :start 7000; :run 3s",
        "down",
        "stays FAIL for twice the node timeout",
    ),
    "shard gone": (":kill 7000,7003; :run 12s", "down", "No replica is there | you kill 7003"),
    "minority side": (
        ":partition 7000; :run 15s",
        "down",
        "is ok for 7001, 7002 | down for 7000. | you split 7000",
    ),
    "deleted slot": ("CLUSTER DELSLOTS 5; :run 1s", "down", "down for 7000. | slot 5"),
    "forgotten master": ("CLUSTER FORGET <7002>; :run 5s", "down", "you make 7000 forget 7002"),
    "forgotten and frozen": (
        ":freeze 7002; CLUSTER FORGET <7002>; :run 1s",
        "7000",
        "only a known node's claim counts",
    ),
    "forgotten replica": ("CLUSTER FORGET <7004>; :run 5s", "7004", "unknown to 7000 | forget"),
    "no replicas": (
        "CONFIG SET min-replicas-to-write 1; :kill 7003; :run 1s",
        "7000",
        "NOREPLICAS | you kill 7003",
    ),
    "open slot": (
        "SET b 1; CLUSTER SETSLOT 3300 MIGRATING <7001>",
        "7000",
        "Slot 3300 is open | still holds 1 key",
    ),
    "announced port": (
        "CONFIG SET cluster-announce-port 7900; :run 20s",
        "7003",
        "announces 127.0.0.1:7900@17000 | you set cluster-announce-port to 7900",
    ),
    "announced bus port": (
        "CONFIG SET cluster-announce-bus-port 17900; :run 20s",
        "7000",
        "every peer dials the wrong bus port",
    ),
    "old master address": (
        ":kill 7001,7004; :start 7004 as 7014; :start 7001 as 7011; :run 25s",
        "7014",
        "still dials 7011's old address | CLUSTER REPLICATE",
    ),
    "joining": (
        ":start 7006; :run 3s; CLUSTER MEET 127.0.0.1 7006; :run 300ms",
        "7006",
        "The join is under way",
    ),
    "client port": (":cut client 7001", "7001", "from clients to 7001 is cut | you cut"),
    "orphan": (
        ":kill 7003,7006; :run 9s",
        "7000",
        "has one to spare",
        {"replicas": 2},
    ),
}


def advice(answer):
    """Each finding's text, with the console lines of each of its cures."""
    for block in re.split(r"^- ", answer, flags=re.M)[1:]:
        text, *cures = re.split(r"^  (?:Try|Or): +", block, flags=re.M)
        yield " ".join(text.split()), [re.findall(r"^ *([^#\s].*)", cure, re.M) for cure in cures]


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", PLIGHTS)
def test_the_cause_is_named_and_every_cure_works(name, seed):
    lines, topic, expected, *options = PLIGHTS[name]
    session = play(lines, seed, **dict(*options))
    answer, parts = session.run(f":why {topic}").output, expected.split(" | ")
    assert [part for part in parts if part not in flat(answer)] == [], answer
    assert max(map(len, answer.split("\n"))) <= 78

    cures = [cure for _text, cures in advice(answer) for cure in cures]
    assert cures, answer
    own = next((c for text, c in advice(answer) if parts[0] in text and c), cures[:1])
    for cure in own:
        cured = pickle.loads(pickle.dumps(session))
        for line in cure:
            assert "(error)" not in cured.run(line).output
        if ":until promoted" in cure[-1]:
            cured.run(":run 1s")
        if name != "new identity":  # where the new 7000 is left to be met
            assert cured.run(":why down").output.startswith("No running node says"), cure
        after = flat(cured.run(f":why {topic}").output.split("The last time")[0])
        assert parts[0] not in after, cure


def test_starting_an_empty_master_is_not_advised_to_the_replica_with_the_last_copy(run):
    lines = "SET b 1", ":run 1s", ":kill 7000,7003", ":wipe 7000", ":start 7003", ":run 12s"
    answer = run(*lines, ":why 7003")
    assert "FAILOVER FORCE" in answer
    assert ":start 7000" not in answer


def test_a_healthy_node_says_so(run):
    assert (
        run(":why 7003") == "7003 is a replica of 7000.\nIt is healthy, and is waiting for nothing."
    )
    assert run(":why down") == "No running node says that the cluster is down."


def test_asking_about_a_promotion_that_never_came_says_why_not(run):
    assert "FAIL needs 2 of the 3" in flat(run(":kill 7000,7001", ":run 20s", ":why promoted"))


def test_looking_changes_nothing_at_any_point_of_a_storm():
    session = play("")
    for line in split(LINES):
        session.run(line)
        before = pickle.dumps(session.console)
        for question in (":why", ":why down", ":why promoted", ":events", ":log 7000"):
            session.run(question)
        for name in session.world.servers:
            assert session.run(f":why {name}").output
        assert pickle.dumps(session.console) == before, line
