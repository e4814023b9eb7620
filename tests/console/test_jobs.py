"""Tools as the console runs them: prompts, the background, faults halfway, and rewinding."""

import pickle

import pytest

from lab.console.history.session import Session
from lab.protocol.slots import key_slot
from lab.topology.setup import Setup

CHECK = "redis-cli --cluster check 127.0.0.1:7000"
FIX = "redis-cli --cluster fix 127.0.0.1:7000"
RESHARD = (
    "redis-cli --cluster reshard 127.0.0.1:7000 --cluster-from <7000> --cluster-to <7001> "
    "--cluster-slots 20 --cluster-pipeline 1 --cluster-yes"
)
KEYS = [f"{{k596}}{number}" for number in range(30)]


@pytest.fixture
def filled(run):
    assert key_slot(KEYS[0]) == 0
    run("MSET " + " ".join(f"{key} {key}" for key in KEYS))


@pytest.fixture
def halfway(filled, run):
    run(RESHARD + " &", *[":until keys_migrated"] * 20)


def slots_of(session, port):
    return session.world.servers[f"127.0.0.1:{port}"].node.view.myself.slots


def keys_at(session, port):
    return len(session.world.servers[f"127.0.0.1:{port}"].node.db)


def all_keys_are_readable(run):
    return all(run(f"redis-cli -c -p 7002 GET {key}") == f'"{key}"' for key in KEYS)


def test_each_question_is_answered_by_the_next_line(session, run):
    assert run("redis-cli --cluster reshard 127.0.0.1:7000").endswith("(from 1 to 16384)? ")
    assert run("lots") == session.console.prompt
    assert run("2") == "What is the receiving node ID? "
    assert run(":run 1s").startswith("The time is")
    assert run("<7001>").endswith("Source node #1: ")
    assert run("Source node #1: <7002>") == "Source node #2: "
    assert run("done").endswith("(yes/no)? ")
    assert run("yes").splitlines() == [
        f"Moving slot {slot} from 127.0.0.1:7002 to 127.0.0.1:7001: " for slot in (10923, 10924)
    ]
    assert session.console.prompt == "127.0.0.1:7000> "
    assert str(slots_of(session, 7001)) == "5461-10924"


def test_anything_but_yes_declines_and_says_so(session, run):
    run(RESHARD.removesuffix("--cluster-yes"))
    assert "Only yes" in session.run("y").notes[0]
    assert 0 in slots_of(session, 7000)


@pytest.mark.parametrize("piped", ["yes yes", "echo 5", "printf ''"])
def test_piped_answers_that_never_fit_do_not_loop(session, piped):
    result = session.run(f"{piped} | redis-cli --cluster reshard 127.0.0.1:7000")
    assert "ran out" in result.notes[0]
    assert not session.console.background


def test_a_question_asked_in_the_background_does_not_take_the_next_line(session, run):
    run(RESHARD.replace("--cluster-yes", "&"))
    assert "Use :wait, and then answer." in session.run(":run 1s").notes
    assert run("PING") == "PONG"
    run(":wait", "yes")
    assert 19 in slots_of(session, 7001)


def test_interrupt_closes_a_question(run):
    assert run("redis-cli --cluster reshard 127.0.0.1:7000", ":interrupt", "PING") == "PONG"


def test_a_reshard_can_be_watched_key_by_key(halfway, session, run):
    assert (keys_at(session, 7000), keys_at(session, 7001)) == (10, 20)
    assert all_keys_are_readable(run)
    run(":wait")
    assert str(slots_of(session, 7000)) == "20-5460"
    assert run(":wait") == "No tool is running."


def test_background_output_comes_as_news(filled, session, run):
    run(RESHARD + " &")
    news = session.run(":run 2s").notes
    assert "Moving slot 0 from 127.0.0.1:7000 to 127.0.0.1:7001: " + "." * 30 + "\n" in news[0]
    assert news[1].startswith("Done: ")
    assert not session.console.background


def test_a_tool_that_is_not_waited_for_carries_on(session, run):
    running = session.begin(RESHARD)
    assert not session.advance(200)
    assert 0 < running.task.progress() < 1
    assert ":wait" in session.finish().notes[0]
    run(":run 1s")
    assert 19 in slots_of(session, 7001)


def test_an_interrupted_reshard_leaves_a_slot_open_until_it_is_fixed(halfway, run):
    assert "The following slots are open: 0." in run(":interrupt", ":run 1s", CHECK)
    assert "Case 2" in run(FIX)
    assert "WARNING" not in run(":run 3s", CHECK)
    assert all_keys_are_readable(run)


@pytest.mark.parametrize(
    ("victim", "last_words"),
    [(7001, "clusterManagerMoveSlot failed: IOERR"), (7000, "to 127.0.0.1:7001: ....")],
)
def test_a_node_killed_halfway_ends_the_reshard(halfway, session, run, victim, last_words):
    assert last_words in run(f":kill {victim}", ":wait").splitlines()[-1]
    run(f":start {victim}", ":run 3s", FIX)
    assert "WARNING" not in run(":run 3s", CHECK)
    assert all_keys_are_readable(run)


def test_a_frozen_node_stalls_the_tool_until_it_thaws(session, run):
    run(":freeze 7004")
    assert session.run(CHECK).notes[0] == "No reply from 127.0.0.1:7004 yet."
    assert run(":thaw 7004", ":wait").endswith("[OK] All 16384 slots covered.")


def test_a_node_that_never_answers_is_given_up_on(run):
    output = run(":freeze 7004", CHECK, ":wait")
    assert output.startswith("Could not connect to Redis at 127.0.0.1:7004: Connection timed out")


def test_create_with_a_blocked_bus_warns_and_gives_up():
    session = Session(Setup(masters=0, node_timeout_ms=30_000))  # the handshake must last
    for line in (":start 7000,7001,7002", ":cut 7002 all bus"):
        session.run(line)
    result = session.run("redis-cli --cluster create 127.0.0.1:{7000..7002} --cluster-yes")
    assert "Cluster bus ports must be reachable by every node." in result.output
    assert "gave up" in result.notes[0]


def test_create_keeps_each_replica_off_its_master_s_host():
    session = Session(Setup(masters=0))
    nodes = [f"10.0.0.{host}:{port}" for host in (1, 2, 3) for port in (7000, 7001, 7002)]
    for node in nodes:
        session.run(
            "redis-server --bind {} --port {} --cluster-enabled yes".format(*node.split(":"))
        )
    session.run(f"redis-cli --cluster create {' '.join(nodes)} --cluster-replicas 2 <<< yes")
    hosts_by_shard = {}
    for server in session.world.servers.values():
        myself = server.node.view.myself
        hosts_by_shard.setdefault((myself.master or myself).id, set()).add(server.address.host)
    assert [len(hosts) for hosts in hosts_by_shard.values()] == [3, 3, 3]


def test_an_empty_master_gets_slots_only_when_asked_for(session, run):
    run(":start 7006", "redis-cli --cluster add-node 127.0.0.1:7006 127.0.0.1:7000", ":run 5s")
    rebalance = "redis-cli --cluster rebalance 127.0.0.1:7000 --cluster-simulate"
    assert "No rebalancing needed" in run(rebalance)
    assert run(f"{rebalance} --cluster-use-empty-masters").count("#") == 4096
    assert not slots_of(session, 7006)


def test_fix_gathers_an_unowned_slot_s_keys_from_several_masters(filled, session, run):
    run(
        "redis-cli -p 7001 cluster setslot 0 importing <7000>",
        f"MIGRATE 127.0.0.1 7001 {KEYS[0]} 0 1000",
        "redis-cli -p 7001 cluster setslot 0 stable",
        "CLUSTER DELSLOTS 0",
    )
    assert ">>> Covering slot 0 moving keys to 127.0.0.1:7000" in run(FIX, "yes")
    run(":run 3s")
    assert all_keys_are_readable(run)


def test_del_node_finds_another_master_for_the_leaver_s_replica(run):
    add = "redis-cli --cluster add-node 127.0.0.1:{} 127.0.0.1:7000"
    run(":start 7006,7007", add.format(7006), ":run 5s", add.format(7007) + " --cluster-slave")
    output = run(":run 5s", "redis-cli --cluster del-node 127.0.0.1:7000 <7006>")
    assert ">>> 127.0.0.1:7007 as replica of 127.0.0.1:7000" in output


def test_set_timeout_reaches_every_node(session, run):
    assert run("redis-cli --cluster set-timeout 127.0.0.1:7000 900").endswith("6 OK, 0 ERR.")
    assert {s.disk.redis_conf.node_timeout_ms for s in session.world.servers.values()} == {900}


def test_interrupt_hangs_up_a_subscriber(run):
    assert run("redis-cli -p 7000 SUBSCRIBE news", "PUBLISH news hi") == "(integer) 1"
    assert run(":interrupt", ":run 10ms", "PUBLISH news hi") == "(integer) 0"


def test_a_finished_tool_can_be_checkpointed(halfway, session, run):
    with pytest.raises(TypeError):
        pickle.dumps(session.console)
    run(":wait")
    assert keys_at(session, 7001) == len(
        pickle.loads(pickle.dumps(session.console)).world.servers["127.0.0.1:7001"].node.db
    )


@pytest.mark.parametrize("ending", ["", " &"])
def test_rewinding_into_a_reshard_gives_the_same_state(filled, session, run, ending):
    def state():
        events = [(event.at_ms, event.node, event.kind) for event in session.world.journal.events]
        return keys_at(session, 7000), keys_at(session, 7001), slots_of(session, 7001), events

    session.begin(RESHARD + ending)
    if ending:
        session.advance(0)
        session.finish()
        session.begin(":wait")
    session.advance(150)
    then_ms, then = session.world.now_ms, state()
    assert 0 < then[0] < len(KEYS)
    session.advance(60_000)
    session.finish()
    run(":run 1s")
    end = state()

    session.seek(then_ms)
    assert state() == then
    session.seek(session.end_ms)
    assert state() == end
    session.seek(then_ms)
    assert "slots are open: 0." in run(":interrupt", CHECK)
