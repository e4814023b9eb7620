"""Rewinding, branching, saving and opening all come back to the same state."""

from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import LabError
from lab.console.history import checkpoints, session_file
from lab.console.history.scripts import open_session
from lab.console.history.session import Running, Session
from lab.sim.status import status_of
from lab.topology.setup import Setup

SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "session-1.lab"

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
    nodes = [server.node for server in world.servers.values() if server.node]
    return (
        world.now_ms,
        world.journal.events[:],
        [status_of(server) for server in world.servers.values()],
        [(dict(node.db.values), node.rng.getstate(), node.bus.sent[:]) for node in nodes],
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


def test_the_version_1_sample_opens_whole():
    session, _ = open_session(SAMPLE)
    assert [entry.line for entry in session.entries][:2] == ['SET foo "冲锋衣 # 1"', ":kill 7002"]
    assert (session.setup.seed, session.setup.config) == (7, {"min-replicas-max-lag": "3"})
    assert len(session.branches) == 1
    assert session.in_past
    session.run(":seek end")
    assert session.run("redis-cli -c -p 7000 STRLEN foo").output == "(integer) 13"


def test_a_session_that_replays_differently_opens_and_names_the_line(tmp_path):
    changed = SAMPLE.read_text(encoding="utf-8").replace(":kill 7002", ":kill 7999")
    (tmp_path / "s").write_text(changed, encoding="utf-8")
    session, warning = open_session(tmp_path / "s")
    assert warning.startswith("line 10: :kill 7999")
    assert len(session.entries) == len(open_session(SAMPLE)[0].entries)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed 7", "seed seven", "line 2: This line is damaged"),
        ("session 1", "session 2", "line 1: .* Upgrade"),
        ("\nend\n", "\n", "stops short"),
        ("masters 3\n", "", "`masters` is missing"),
    ],
)
def test_a_damaged_session_is_named_and_never_overwritten(tmp_path, run, old, new, message):
    path, damaged = tmp_path / "s", SAMPLE.read_text(encoding="utf-8").replace(old, new)
    path.write_text(damaged, encoding="utf-8")
    with pytest.raises(LabError, match=message):
        open_session(path)
    with pytest.raises(LabError, match="left alone"):
        run(f":save {path}")
    assert path.read_text(encoding="utf-8") == damaged


def test_opening_a_session_writes_no_file(tmp_path):
    target = tmp_path / "planted"
    text = SAMPLE.read_text(encoding="utf-8").replace(":kill 7002", f":save {target}")
    (tmp_path / "s").write_text(text, encoding="utf-8")
    open_session(tmp_path / "s")
    assert not target.exists()


@given(st.integers(0, 400), st.integers(0, 9), st.text(max_size=6))
def test_any_damage_is_read_or_refused(at, length, patch):
    text = SAMPLE.read_text(encoding="utf-8")
    try:
        recording = session_file.read(text[:at] + patch + text[at + length :])
    except LabError as error:
        assert str(error).startswith("line ")
    else:
        assert recording.entries
