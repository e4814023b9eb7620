"""Every line that a view suggests works on the cluster at hand."""

import re

import pytest

from lab.console.history.session import Session
from lab.protocol.events import Kind
from lab.topology.setup import Setup
from lab.tui.panels.tab_order import PANELS
from lab.views.examples import lines_that_lose_a_write


def built_on(pattern):
    addresses = [pattern.format(number) for number in range(1, 7)]
    session = Session(Setup(masters=0))
    session.run(":start " + ",".join(addresses))
    session.run(
        f"redis-cli --cluster create {' '.join(addresses)} --cluster-replicas 1 --cluster-yes"
    )
    session.run(":run 8s")
    return session


def failed_over():
    session = Session(Setup())
    session.run(":kill 7000")
    session.run(":run 10s")
    return session


CLUSTERS = {
    "default": lambda: Session(Setup()),
    "two replicas": lambda: Session(Setup(replicas=2)),
    "no replicas": lambda: Session(Setup(replicas=0)),
    "too few to vote": lambda: Session(Setup(masters=2)),
    "failed over": failed_over,
    "other hosts": lambda: built_on("10.0.0.{}:6379"),
    "long names": lambda: built_on("2001:db8:85a3:{}:aaaa:8a2e:370:7334:6379"),
}


@pytest.mark.parametrize("cluster", CLUSTERS)
def test_the_recipe_loses_a_write_and_keeps_its_next_line_meanwhile(cluster):
    session = CLUSTERS[cluster]()
    for line in lines_that_lose_a_write(session.world):
        assert line in lines_that_lose_a_write(session.world)
        session.run(line)
    assert session.world.ledger.lost == 1


@pytest.mark.parametrize("cluster", ["other hosts", "long names"])
def test_the_suggested_kill_leads_to_a_failover(cluster):
    session = CLUSTERS[cluster]()
    kill, run = re.findall(r":kill \S+|:run \w+", session.run(":sequence 1ms").output)
    assert kill in session.run(":timers").output
    session.run(kill)
    assert Kind.PROMOTED in [event.kind for event in session.run(run).events]
    session.run(":kill " + ",".join(s.name for s in session.world.servers.values() if s.node))
    assert kill.replace("kill", "start") in session.run(":beliefs").output


def test_no_help_or_placeholder_names_a_node_of_the_default_cluster():
    for panel in PANELS:
        if hasattr(panel, "PLACEHOLDER"):
            assert "700" not in panel.HELP + panel.PLACEHOLDER, panel.NAME
