import pytest


@pytest.mark.points(3)
def test_the_replica_takes_over(answer, cluster):
    cluster.console("SET hello world", ":workload rate=20")
    cluster.run_script(answer)
    assert cluster.owner(866).address.endswith("7003"), f"no failover by {cluster.now_ms} ms"
    cluster.assert_healthy()
    cluster.assert_holds({"hello": "world"})
    cluster.assert_no_lost_writes()
