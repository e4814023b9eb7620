"""The Python API refuses a bad argument at once, and changes nothing."""

import pytest

from lab import Cluster, LabError


@pytest.mark.parametrize(
    "mistake",
    [
        lambda cluster: cluster.lag(7000, 7003, "5"),
        lambda cluster: cluster.lag(7000, 7003, None),
        lambda cluster: cluster.run("1s"),
        lambda cluster: cluster.run(float("inf")),
        lambda cluster: cluster.run_until("promoted", within_ms="soon"),
        lambda cluster: cluster.cut(7000, 7003, only="gossip"),
        lambda cluster: cluster.connect(7000).command("PING", timeout_ms="1"),
    ],
)
def test_a_bad_argument_is_refused(mistake):
    cluster = Cluster()
    with pytest.raises(LabError, match="is not a"):
        mistake(cluster)
    assert (cluster.now_ms, cluster.events) == (0, ())


def test_a_number_serves_where_its_text_or_its_whole_part_would():
    cluster = Cluster(config={"min-replicas-to-write": 2})
    cluster.run(1.5 * 1000)
    assert (type(cluster.now_ms), cluster.now_ms) == (int, 1500)
    assert cluster.command("SET", "b", 1).code == "NOREPLICAS"
    cluster.kill(7000)
    assert cluster.run_until("pfail", within_ms=float("inf")).kind == "pfail"
