import pytest


def test_both_stores_are_measured_and_nothing_is_left_in_the_database(postgres):
    stores = pytest.importorskip("canonlog.benchmark.stores")
    url = postgres.url().partition("?")[0]
    results = stores.run(url, crowds=[(2, 1), (2, 2)], commits=3, rounds=1)["results"]
    assert [(each["writers"], each["worlds"]) for each in results] == [(2, 1), (2, 2)]
    assert all(list(each["per_second"]) == ["sqlite", "postgres"] for each in results)
    assert postgres.sql("SELECT 1 FROM pg_namespace WHERE nspname LIKE 'canonlog_bench%'") == []
