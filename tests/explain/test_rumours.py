"""Following one piece of news, checked against what the nodes really believe."""

import pytest

from lab.cli.run import as_object
from lab.console.history.session import Session
from lab.errors import LabError
from lab.explain.story.rumour import Grasp, Topic, latest
from lab.topology.setup import Setup

JOIN = (":start 7100", "CLUSTER MEET 127.0.0.1 7100")


def play(*lines, **setup):
    session = Session(Setup(**setup))
    for line in lines:
        session.run(line)
    return session


def at(port):
    return f"127.0.0.1:{port}"


def test_those_who_know_of_a_new_node_are_those_who_list_it():
    session = play(*JOIN, masters=6)
    world, counts = session.world, set()
    newcomer = world.servers[at(7100)].node_id
    for _ in range(25):
        session.run(":run 200ms")
        listing = {name for name, s in world.servers.items() if newcomer in s.node.view.peers}
        rumour = latest(world)
        assert (rumour.about, rumour.topic) == (at(7100), Topic.NEW)
        assert {knower.node for knower in rumour.knows} == listing - {at(7100)}
        counts.add(len(rumour.knows))
    assert len(counts) > 3
    assert max(counts) == 12


def test_json_says_who_told_whom_and_a_teller_knew_first():
    rumour = as_object(play(*JOIN, ":round 5").run(":rumour 7100"))["rumour"]
    first, *others = rumour["knows"]
    assert (rumour["about"], first) == (at(7100), {"node": at(7000), "at_ms": 22, "from": None})
    since = {knower["node"]: knower["at_ms"] for knower in rumour["knows"]}
    assert [since[knower["from"]] < knower["at_ms"] for knower in others] == [True] * 5


def test_the_plot_shows_gossip_taking_rounds_and_fail_taking_none():
    session = play(*JOIN, ":round 5")
    assert "round 1  ●●●○○○ 3/6\nround 2  ●●●●○○ 4/6" in session.run(":rumour").output
    session = play(":kill 7000", ":run 10s")
    assert "at first ●○○○○ 1/5\n+1 ms    ●●●●● 5/5" in session.run(":rumour 7000").output


def test_hearsay_is_told_from_a_suspicion_of_ones_own():
    world = play(":cut 7000 7001", ":run 15s").world
    knows = {knower.node: knower for knower in latest(world, at(7000)).knows}
    assert (knows[at(7001)].grasp, knows[at(7001)].teller) == (Grasp.HOLDS, None)
    assert (knows[at(7002)].grasp, knows[at(7002)].teller) == (Grasp.HEARD, at(7001))


def test_a_second_outage_is_another_rumour():
    session = play(":kill 7003", ":run 10s", ":rumour 7003 silent", ":start 7003", ":run 5s")
    assert {knower.grasp for knower in session.rumour.knows} == {Grasp.DROPPED}
    first = session.rumour
    session.run(":kill 7003")
    session.run(":run 10s")
    assert session.rumour.began_ms == first.began_ms
    assert latest(session.world, at(7003), Topic.SILENT).began_ms > 15_000


def test_a_thawed_master_learns_of_its_successor_from_a_packet_that_waited():
    world = play(":freeze 7000", ":until promoted", ":run 1s", ":thaw 7000", ":run 1s").world
    last = latest(world, topic=Topic.OWNER).knows[-1]
    assert (last.node, last.teller) == (at(7000), at(7003))


def test_following_outlasts_a_rewind_and_starts_no_branch():
    session = play(*JOIN, ":round 5", ":rumour 7100", ":seek 1s")
    assert len(session.rumour.knows) == 3
    session.run(":rumour")
    session.run(":seek 2ms")
    assert session.rumour is None
    session.run(":seek end")
    assert (len(session.rumour.knows), session.branches, len(session.entries)) == (6, [], 3)


def test_stepping_shows_the_latest_until_one_is_chosen():
    session = play(":kill 7000", ":round 10")
    assert session.rumour.label == "7003 owns slots 0-5460"
    session.run(":rumour SILENT")
    assert session.rumour.label == "7000 is silent"
    session.run(":rumour off")
    assert session.rumour.topic is Topic.OWNER


def test_no_news_is_no_error_and_a_wrong_word_is():
    session = play()
    assert as_object(session.run(":rumour 7001"))["rumour"] == {"about": at(7001), "knows": []}
    for line, message in [(":rumour 9", "no node 9"), (":rumour 7000 sad", "one of: new, silent")]:
        with pytest.raises(LabError, match=message):
            session.run(line)
