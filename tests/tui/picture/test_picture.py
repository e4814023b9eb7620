from itertools import combinations

import pytest
from textual.geometry import Region, Size

from lab.console.history.session import Session
from lab.protocol.slots import key_slot
from lab.topology.setup import Setup
from lab.tui.console.completion import completions
from lab.tui.palette import shard_colours
from lab.tui.picture import seating
from lab.tui.picture.canvas import Canvas
from lab.tui.picture.chips import legend
from lab.tui.picture.portraits import portraits
from lab.tui.picture.slot_bar import slot_bar
from lab.views.route import with_shared_tag


@pytest.mark.parametrize("room", [Size(40, 11), Size(61, 20), Size(78, 14), Size(200, 60)])
def test_cards_stay_inside_and_apart(room):
    for count in range(1, seating.MAX_IN_RING + 1):
        seats = seating.ring(count, room)
        assert seats or count > 8
        if seats:
            assert len(seats) == count
            assert all(Region(0, 0, *room).contains_region(seat) for seat in seats)
            assert not any(a.overlaps(b) for a, b in combinations(seats, 2))


def test_places_and_colours_outlast_a_failover(session, run):
    before = seating.first_shards(session.world), shard_colours(session.world)
    assert len(set(before[1].values())) == 3
    for lines in ([":kill 7000", ":until promoted"], [":start 7000", ":run 5s"]):
        run(*lines)
        assert (seating.first_shards(session.world), shard_colours(session.world)) == before


def test_the_slot_bar_shows_a_dead_owner_its_successor_and_a_gap(session, run):
    def bar():
        return slot_bar(portraits(session.world).values(), 60).plain

    run(":kill 7000")
    assert "░ 7000 ░" in bar()
    run(":until promoted")
    assert "7003" in bar() and "░" not in bar()
    run(":connect 7001", "CLUSTER DELSLOTS 8000")
    assert bar().count("·") == 1 and len(bar()) == 60


def test_addresses_lose_only_what_they_share():
    session = Session(Setup(masters=0))
    session.run(":start 10.0.1.11:6379,10.0.1.12:6379")
    assert [node.name for node in portraits(session.world).values()] == ["…11:6379", "…12:6379"]


def test_the_legend_names_the_marks_in_use(session, run):
    run(":kill 7000,7001", ":freeze 7003", ":run 1s")
    assert legend(portraits(session.world).values()) == "●master ○replica ✕crashed *frozen"


def test_a_lone_master_can_be_seated():
    shards = seating.first_shards(Session(Setup(masters=1, replicas=0)).world)
    assert shards == [["127.0.0.1:7000"]]


def test_wide_characters_take_two_cells():
    canvas = Canvas(6, 1)
    canvas.write(1, 0, "主节")
    assert [(strip.text, strip.cell_length) for strip in canvas.strips()] == [(" 主节 ", 6)]


@pytest.mark.parametrize(
    "keys", [[b"a", b"b"], [b"u:1:a", b"u:1"], [b"{a}x", b"{b}x"], [b"{}a", b":b"], [b"{a}", b"a"]]
)
def test_the_suggested_tag_works(keys):
    renamed = with_shared_tag(keys)
    assert len(set(renamed)) == len(keys) and len(set(map(key_slot, renamed))) == 1


@pytest.mark.parametrize(
    ("line", "first"),
    [
        (":fre", ":freeze"),
        ("hgeta", "hgetall"),
        ("CLUSTER KEYS", "KEYSLOT"),
        (":until prom", "promoted"),
        (":partition 7000,7", "7000"),
        (":cut 7000 7001 one", "oneway"),
        ("CLUSTER FORGET <", "<7000>"),
        ("SET a b KEE", "KEEPTTL"),
    ],
)
def test_completion(session, line, first):
    assert completions(session.world, line)[0] == first
