def test_a_missing_item_counts_as_none(answer, make_cluster):
    cluster = make_cluster(masters=4, replicas=0)
    assert answer.stock_of(cluster.network(), "hello") == 0, "a missing item counts as 0"
