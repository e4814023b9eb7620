import pytest

from lab import key_slot


@pytest.mark.points(2)
@pytest.mark.parametrize("item", ["hello", "foo"])
def test_a_stored_number_is_read(answer, cluster, rng, item):
    count = rng.randrange(1, 1000)
    cluster.command("SET", item, count)
    network = cluster.network()
    found = answer.stock_of(network, item)
    assert found == count, f"slot {key_slot(item)} holds {count}, after {len(network.requests)}"
