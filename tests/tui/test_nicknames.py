import pytest

from lab.console.history.session import Session
from lab.sim.names import find_server, short_name
from lab.topology.setup import Setup
from lab.tui.console.completion import completions
from lab.tui.picture.portraits import portraits
from lab.tui.playback.driver import Driver


def started(addresses):
    session = Session(Setup(masters=0))
    session.run(":start " + ",".join(addresses))
    return session


@pytest.mark.parametrize(
    ("pattern", "first"),
    [
        ("prod-sessions-000{}-00{}.prod.use1.cache.example.com:6379", "…0001-001…"),
        ("redis-{}{}.redis-headless.production.svc.cluster.local:6379", "redis-11…"),
        ("2001:db8:85a3:{}{}:aaaa:8a2e:370:7334:6379", "…85a3:11…"),
        ("redis.production.example.com:70{}{}", "redis…:7011"),
        ("sessions-cache-{}.example.com:700{}", "…cache-1…:7001"),
    ],
)
def test_long_hosts_get_short_distinct_names_that_can_be_typed_back(pattern, first):
    addresses = [pattern.format(shard, copy) for shard in (1, 2, 3) for copy in (1, 2)]
    session = started(addresses)
    labels = [node.name for node in portraits(session.world).values()]
    assert labels[0] == first
    assert labels == [short_name(session.world, address) for address in addresses]
    assert [find_server(session.world, label).name for label in labels] == addresses
    assert sorted(completions(session.world, ":kill ")) == addresses
    session.run(f":connect {first}")
    assert Driver(session).prompt == f"{first}> "


def test_hosts_that_no_excerpt_tells_apart_keep_their_names():
    addresses = [f"{a}.one.two.three.four.{b}:6379" for a in "ab" for b in "xy"]
    world = started(addresses).world
    assert [short_name(world, address) for address in addresses] == addresses
