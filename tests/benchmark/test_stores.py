import pytest


def test_both_stores_are_measured_and_nothing_is_left_in_the_database(postgres):
    stores = pytest.importorskip("canonlog.benchmark.stores")
    url = postgres.url().partition("?")[0]
    [result] = stores.run(url, writers=[2], commits=3, rounds=1)["results"]
    assert (result["writers"], list(result["per_second"])) == (2, ["sqlite", "postgres"])
    assert postgres.sql("SELECT 1 FROM pg_namespace WHERE nspname LIKE 'canonlog_bench%'") == []
