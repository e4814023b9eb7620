"""The inspection verbs, checked against what the engine really holds and does."""

import pickle
import re

import pytest
from rich.cells import cell_len

from lab.console.history.session import Session
from lab.errors import LabError
from lab.explain import packet_names
from lab.explain.cells import clip
from lab.protocol import bus_codec
from lab.protocol.events import Kind
from lab.protocol.messages import Message
from lab.protocol.stream import Chunk
from lab.topology.setup import Setup
from lab.views import packet_summary
from lab.views.dissect import dissect, hex_words
from lab.views.sheet import CONSOLE_WIDTH
from lab.views.timers import timers_of

VIEWS = (":beliefs", ":timers", ":packets", ":packets load", ":sequence", ":sequence all", ":keys")
FAILOVER = (":kill 7000", ":until promoted", ":run 10ms")


def cells(text, label):
    return next(line.split()[1:] for line in text.splitlines() if line.startswith(f"{label} "))


def all_timers(session):
    world = session.world
    return [timer for server in world.servers.values() for timer in timers_of(world, server)]


def test_a_healthy_cluster_has_no_disagreement_and_no_countdown(run):
    grid = run(":run 3s", ":beliefs foo").split("\n\n")[0]
    assert "*" not in grid and "slot 12182" in grid
    assert cells(grid, "7004") == ["M", "M", "M", "R", "R", "R", "7002", "e3", "ok"]
    assert run(":timers").startswith("Nothing is counting down")


def test_a_rumour_spreads_through_the_matrix(session, run):
    first = session.run(":kill 7000") and session.run(":until pfail").events[-1].node[-4:]
    text = run(":beliefs")
    assert cells(text, first)[0] == "PFAIL*" and set(cells(text, "7000")) == {"✕"}
    assert f"{first} says: 7000 is PFAIL" in text and " say: nothing is wrong" in text

    hearer = session.run(":until report").events[-1].node[-4:]
    assert "+1" in cells(run(":beliefs"), hearer)[0]

    text = run(":until promoted", ":beliefs")
    assert cells(text, "7003") == ["FAIL", "M", "M", "M*", "R", "R", "7003", "e7*", "ok*"]
    assert cells(text, "7001")[-3:] == ["7000", "e1", "down"]


def test_handshakes_strangers_and_open_slots_show(run):
    text = run(":start 7006", "CLUSTER MEET 127.0.0.1 7006", ":beliefs")
    assert cells(text, "7000")[6] == "hs*" and cells(text, "7001")[6] == "?"
    text = run(":run 5s", "CLUSTER SETSLOT 7 MIGRATING <7001>", ":beliefs")
    assert "slot 7" in text and "→7001" in cells(text, "7000")
    text = run(":kill 7005", ":wipe 7005 all", ":start 7005", ":run 6s", ":beliefs")
    assert "7005†" in text and "lost" in cells(text, "7001")


def test_a_smart_clients_stale_cache_is_marked(run):
    text = run(":client smart", "GET bar", *FAILOVER, ":beliefs bar")
    assert cells(text, "client")[-1] == "7000*"
    assert cells(text, "7001")[-3:] == ["7003", "e7", "ok"]


def test_thirty_nodes_fold_into_a_few_lines():
    session = Session(Setup(masters=15))
    for line in (":kill 7002", ":until pfail"):
        session.run(line)
    text = session.run(":beliefs").output
    assert (
        text.split()[0] == "7002"
        and " say: nothing is wrong" in text
        and len(text.splitlines()) < 12
    )
    session.run(":until promoted")
    text = session.run(":sequence").output
    assert "7017" in text.splitlines()[0] and "8 of 30 nodes" in text


@pytest.mark.parametrize(
    ("lines", "kind", "event"),
    [
        ([":freeze 7000", ":run 3500ms"], "ping", Kind.PFAIL),
        ([":kill 7000", ":until election_scheduled"], "election", Kind.ELECTION_STARTED),
        (
            [":cut 7000 7003", ":connect 7003", "CLUSTER FAILOVER"],
            "manual",
            Kind.FAILOVER_TIMED_OUT,
        ),
        (
            [":kill 7000", ":until election_scheduled", ":kill 7001", ":until election_started"],
            "voting",
            Kind.ELECTION_BLOCKED,
        ),
        (
            [":kill 7000", ":until election_scheduled", ":kill 7001", ":until election_blocked"],
            "retry",
            Kind.ELECTION_SCHEDULED,
        ),
    ],
)
def test_a_countdown_ends_when_the_node_acts(session, run, lines, kind, event):
    run(*lines)
    timer = next(timer for timer in all_timers(session) if timer.kind == kind)
    assert timer.label in run(f":timers {timer.node}")
    due_ms, watch = (
        session.world.now_ms + timer.left_ms,
        session.world.journal.watch(event, timer.node),
    )
    run(f":run {timer.left_ms + 101}ms")
    assert watch.has_seen() and due_ms <= watch.event.at_ms


def test_a_report_counts_down_until_it_no_longer_counts(session, run):
    run(":cut 7000 7001")
    report = session.run(":until report 7002").events[-1]
    run(f":kill {report.facts['reporter']}")
    (timer,) = (t for t in all_timers(session) if t.kind == "report" and t.node.endswith("7002"))
    assert timer.left_ms == timer.total_ms == 10_000
    assert "+1" in "".join(cells(run(":run 10s", ":beliefs"), "7002"))
    assert "+" not in "".join(cells(run(":run 1ms", ":beliefs"), "7002"))


def listed(text):
    return [line.split() for line in text.splitlines() if re.match(r" *\d+ +[\d.]+ ", line)]


def test_packets_are_filtered_and_keep_their_numbers(run):
    assert listed(run(":step", ":packets"))[0][0] == "1"
    votes = listed(run(*FAILOVER, ":packets vote"))
    assert [row[2:6] for row in votes] == [[n, "→", "7003", "VOTE"] for n in ("7001", "7002")]
    assert listed(run(":run 3m", ":packets FAILOVER_AUTH_ACK")) == votes
    assert "FAILOVER_AUTH_ACK from 7001 to 7003" in run(f":packet {votes[0][0]}")
    assert {(r[2], r[4]) for r in listed(run(":packets 7001 7002"))} == {
        ("7001", "7002"),
        ("7002", "7001"),
    }
    assert {row[5] for row in listed(run(":packets 7001 bus -pong"))} == {"PING"}
    assert {row[5] for row in listed(run(":packets replication"))} == {"ACK", "STREAM"}
    assert listed(run(":rewind 3m", ":packets vote")) == votes


def test_the_bus_rate_is_that_of_the_encoded_bytes(session, run):
    run(":run 5s")
    messages = [p for p in session.world.network.packets if isinstance(p.payload, Message)]
    total = sum(len(bus_codec.encode(packet.payload)) for packet in messages)
    sent = sum(len(bus_codec.encode(p.payload)) for p in messages if p.source.endswith("7001"))
    text = run(":packets load")
    assert f"Bus: {total / 5000:.1f} kB/s" in text
    assert cells(text, "7001")[0] == f"{sent / 5000:.1f}"


def unfolded(words):
    runs = (word.partition("×") for word in words)
    return b"".join(bytes.fromhex(byte) * int(count or 1) for byte, _times, count in runs)


def test_an_opened_packet_shows_every_byte(session, run):
    run("MULTI", "SET bar 1", "INCR bar", "EXEC", *FAILOVER)
    kinds = {
        packet_names.type_of(p.payload): (n, p.payload)
        for n, p in packet_summary.newest_first(session.world)
    }
    for name in ("PING", "FAIL", "VOTE?", "STREAM"):
        number, payload = kinds[name]
        rows = dissect(session.world, str(number), CONSOLE_WIDTH)
        data = unfolded(w for row in rows if len(row.spans) > 1 for w in row.spans[1].text.split())
        if isinstance(payload, Chunk):
            assert len(data) == payload.size_bytes
        else:
            assert data == bus_codec.encode(payload)
    assert list(hex_words(b"\1\1" + bytes(30))) == ["01", "01", "00×30"]


def test_a_held_link_lets_one_packet_through_at_a_time(run):
    run(":hold 7000 7003 replication", "SET bar 1", "SET bar 2", ":run 2ms")
    assert "SET bar 1" in run(":packets held") and "behind" in run(":keys")
    assert re.match(r"Released #\d+ STREAM SET bar 1 from 7000 to 7003", run(":release"))
    assert cells(run(":keys bar"), "└") == ["7003", '"1"']
    assert "Waiting: 0" in run(":release 7003 7000")
    with pytest.raises(LabError, match="No packet is held"):
        run(":release")
    assert cells(run("SET bar 3", ":heal", ":run 5ms", ":keys bar"), "└") == ["7003", '"3"']


def test_a_failover_reads_in_order_long_after_it(run):
    text = run(*FAILOVER, ":run 3m", ":sequence")
    story = ["You kill 7000", "suspects 7000", "marks 7000 FAIL", "VOTE?", "replaces 7000", "PONG"]
    assert [text.index(step) for step in story] == sorted(text.index(step) for step in story)
    title, *lines = text.splitlines()
    request = next(line for line in lines if "VOTE?" in line)
    assert request.index("●") == title.index("7003") + 1
    assert request.count("◀") + request.count("▶") == 4
    assert len(lines) < 35 and all(cell_len(line) <= CONSOLE_WIDTH for line in lines)
    assert "routine" in run(":sequence 1m")
    assert "PING" in run(":sequence 7001 7002 10s all")


def test_keys_load_and_both_sides_of_a_migration(run):
    run(":connect 7002", "MSET {a}1 x {a}2 x {a}3 x", "GET {a}1", "SET foo 1 EX 10")
    run("redis-cli -p 7001 CLUSTER SETSLOT 15495 IMPORTING <7002>")
    run("CLUSTER SETSLOT 15495 MIGRATING <7001>", "MIGRATE 127.0.0.1 7001 {a}1 0 1000", ":run 5ms")
    text = run(":keys 15495")
    assert cells(text, "7001") == ["1", "1", "importing", "from", "7002"]
    assert cells(text, "7002") == ["2", "3", "migrating", "to", "7001"]
    assert cells(text, "{a}1") == ["15495", "7001", "7004"]
    assert "Fullest slots" in run(":keys") and "migrating to 7001" in run(":keys")
    assert "foo" not in run(":keys {a}*") and "{a}3" in run(":keys {a}*")
    assert '"1", for 10.0 s more' in run(":keys foo")
    assert cells(run(":kill 7002", ":wipe 7002", ":keys"), "7002")[0] == "0"


def test_users_keys_stay_text_and_in_line(run):
    run(r'SET "\x1b[31m" 1', "SET [bold] 2", "SET 用户:甲 3", "SET 123 4", f"SET {'长' * 99} 5")
    text = run(":run 5ms", ":keys *")
    rows = text.splitlines()[2:]
    assert len(rows) == 5 and len({cell_len(row) for row in rows}) == 1
    assert (
        '"1"' in run(r":keys \x1b[31m")
        and '"2"' in run(":keys [bold]")
        and '"4"' in run(":keys 123")
    )
    for line in (*VIEWS, ":packet"):
        assert "\x1b" not in run(line)
    assert clip("用户用户", 6) == "用户…"


@pytest.mark.parametrize("masters", [0, 3])
def test_looking_changes_nothing(masters):
    session = Session(Setup(masters=masters))
    for line in ("SET foo 1 PX 5", ":kill 7000", ":until report") if masters else ():
        session.run(line)
    before = pickle.dumps(session.world)
    for line in (*VIEWS, ":keys foo", ":keys 5", ":keys *", ":beliefs foo"):
        assert session.run(line).output
    assert pickle.dumps(session.world) == before


@pytest.mark.parametrize(
    ("line", "says"),
    [
        (":beliefs 16384", "0 to 16383"),
        (":keys " + "9" * 5000, "0 to 16383"),
        (":timers 7009", "no node 7009"),
        (":packets pnig", "not a filter"),
        (":packets -", "not a filter"),
        (":packet x", "by its number"),
        (":packet 99999", "no packet 99999"),
        (":packet 1", "no longer kept"),
        (":sequence 5x", "length of time"),
        (":hold 7000 7000", "two different ends"),
        (":release 7000", "Write it as"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(run, line, says):
    run(":run 80s" if "kept" in says else ":round")
    with pytest.raises(LabError, match=says):
        run(line)
