"""Rewinding, branching, saving and opening all come back to the same state."""

from random import Random

import pytest

from lab import LabError
from lab.console.history import checkpoints
from lab.console.history.replay import open_session
from lab.console.history.session import Running, Session
from lab.sim.status import status_of
from lab.topology.setup import Setup

ACTIONS = [
    *("SET k{n} {n}", "INCR b", "SET {{b}}{n} v PX 900", "GET k{n}", "WAIT 1 50", "BLPOP {{b}}q 1"),
    *(":kill {port}", ":start {port}", ":freeze {port}", ":thaw {port}", ":connect {port}"),
    *(":partition {port}", ":lag 7000 7003 80ms", ":heal", ":client smart", ":workload rate=20"),
    *(":step", ":step 7", ":run 700ms", ":run 3s", ":round", "play"),
    "redis-cli -p {port} CLUSTER FAILOVER",
    "redis-cli --cluster reshard 127.0.0.1:7001 --cluster-from <7001> --cluster-to <7002> "
    "--cluster-slots 40 --cluster-yes",
]


def state(session):
    world = session.world
    nodes = [s.process.program.server for s in world.servers.values() if s.process]
    return (
        world.now_ms,
        world.journal.events[:],
        [status_of(server) for server in world.servers.values()],
        [(dict(node.db.values), node.rng.getstate(), node.cluster.links.sent[:]) for node in nodes],
        [(packet.arrived_ms, packet.source) for packet in world.network.packets],
        session.console.prompt,
    )


def act(session, rng):
    """One random action, which the user sometimes stops waiting for."""
    line = rng.choice(ACTIONS).format(n=rng.randrange(50), port=rng.randrange(7000, 7006))
    if line == "play":
        session.play(130)
        session.play(270)
        return
    try:
        started = session.begin(line)
    except LabError:
        return
    if isinstance(started, Running):
        session.advance(rng.choice([0, 90, 20_000, 20_000]))
        session.finish()


@pytest.fixture
def many_checkpoints(monkeypatch):
    monkeypatch.setattr(checkpoints, "MIN_STEPS_BETWEEN", 100)
    monkeypatch.setattr(checkpoints, "STEPS_PER_KILOBYTE", 2)


@pytest.mark.parametrize("seed", range(12))
def test_travelling_and_reopening_change_nothing(seed, tmp_path, many_checkpoints):
    straight, travelled = (Session(Setup(seed=seed, node_timeout_ms=1000)) for _ in range(2))
    first_rng, second_rng, travel = Random(seed), Random(seed), Random(seed)
    for _ in range(20):
        act(straight, first_rng)
        act(travelled, second_rng)
        if travel.random() < 0.4:
            for _ in range(3):
                travelled.seek(travel.randint(-1, travelled.end_ms))
            travelled.run(":seek end")
    assert state(travelled) == state(straight)

    travelled.seek(travelled.end_ms // 2)
    travelled.run(f":save {tmp_path / 's'}")
    reopened, warning = open_session(tmp_path / "s")
    assert (state(reopened), warning) == (state(travelled), "")

    for session in (travelled, reopened):
        for line in (":heal", ":run 2s"):
            session.run(line)
    assert state(reopened) == state(travelled)
    travelled.run(f":save {tmp_path / 's'}")
    assert state(open_session(tmp_path / "s")[0]) == state(travelled)

    travelled.run(":branch 1")
    assert state(travelled) == state(straight)


def test_rewinding_a_run_returns_to_just_before_it(session, run):
    run("SET foo bar", ":kill 7000")
    before = state(session)
    run(":run 15s", ":rewind 15s")
    assert state(session) == before
    run(":undo")
    assert session.world.servers["127.0.0.1:7000"].state == "running"
    run(":redo")
    assert state(session) == before


def test_playing_in_the_past_follows_the_recorded_future(session, run):
    run(":run 1s", ":kill 7000", ":run 15s")
    end = state(session)
    run(":rewind 1h")
    while session.in_past:
        session.play(400)
    assert (state(session), session.branches) == (end, [])


def test_a_mistake_in_the_past_starts_no_branch(session, run):
    run(":run 5s", ":rewind 2s")
    before = state(session)
    with pytest.raises(LabError):
        run(":kill 7999")
    assert (state(session), session.end_ms, session.branches) == (before, 5000, [])


def test_a_script_takes_checkpoints_only_once_it_has_gone_back(session, run, monkeypatch):
    taken, take = [], checkpoints.Checkpoints.take
    monkeypatch.setattr(
        checkpoints.Checkpoints, "take", lambda *given: (taken.append(given), take(*given))
    )
    session.expects_rewinds = False
    run("SET foo bar", ":kill 7000", ":run 10s")
    before = state(session)
    run(":run 5s")
    assert not taken
    run(":undo")
    assert taken and state(session) == before


def test_asking_for_news_while_time_plays_changes_no_history():
    asked, unasked = Session(Setup()), Session(Setup())
    for session in (asked, unasked):
        session.run("redis-cli -p 7000 BLPOP {b}q 1 &")
        session.run("redis-cli -p 7000 -r 15 -i 0.1 CLIENT LIST &")
        for _ in range(20):
            session.play(100)
            if session is asked:
                session.console.news()
        session.finish()
        session.run("CLIENT LIST")
    assert state(asked) == state(unasked)
    assert [entry.check for entry in asked.entries] == [entry.check for entry in unasked.entries]
