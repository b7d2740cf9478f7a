import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from canonlog.engine.errors import InputError, ModelError
from canonlog.engine.llm import (
    TIERS,
    Request,
    RetryBudget,
    Settings,
    choose_tiers,
    connect_tiers,
    failures,
    read_config,
)
from canonlog.engine.llm.failures import Failure, FailureKind
from tests.support.endpoint import Hang, error

CONFIG = """
model = "usual"
base_url = "http://127.0.0.1:1/v1"
[tiers.frontier]
model = "large"
base_url = "http://127.0.0.1:2/v1"
api_key_env = "LARGE_KEY"
thinking_tokens = 500
[tiers.fast]
model = "small"
base_url = "http://127.0.0.1:3/v1"
[prices.large]
input = 2
output = 10.0
"""
HELLO = Request([{"role": "user", "content": "Hello."}], max_tokens=10)


@pytest.fixture
def configured(monkeypatch):
    Path("canonlog.toml").write_text(CONFIG)
    monkeypatch.setenv("OPENAI_API_KEY", "usual-key")
    monkeypatch.setenv("LARGE_KEY", "large-key")


def chosen(model=None):
    tiers = choose_tiers(dict.fromkeys(TIERS, model))
    return [(each.model, each.base_url[-4], each.api_key) for each in tiers.values()]


def test_each_tier_has_its_own_endpoint_and_never_anothers_key(configured):
    assert chosen() == [
        ("large", "2", "large-key"),
        ("usual", "1", "usual-key"),
        ("small", "3", None),
    ]


def test_one_model_serves_all_three(configured):
    assert chosen("other") == [("other", "1", "usual-key")] * 3


def test_prices_are_for_a_million_tokens(configured):
    assert read_config().prices["large"].of(500_000, 100_000) == 2


def test_a_tier_without_a_model_is_named():
    with pytest.raises(InputError, match="mid tier"):
        choose_tiers({"mid": None})


def test_room_to_think_is_added_to_a_replys_limit(endpoint):
    endpoint.script("Hi.")
    with connect_tiers({"fast": Settings(**endpoint.settings, thinking_tokens=500)}) as models:
        models["fast"].complete(HELLO, RetryBudget())
    assert endpoint.requests[0]["max_tokens"] == 510


def test_a_rate_limit_that_never_lifts_ends_in_an_error(endpoint, monkeypatch):
    monkeypatch.setattr(failures, "GIVE_UP_SECONDS", 0.05)
    endpoint.script(error(429, "slow down", {"Retry-After": "0.01"}))
    with (
        connect_tiers({"fast": Settings(**endpoint.settings)}) as models,
        pytest.raises(ModelError, match="stays so"),
    ):
        models["fast"].complete(HELLO, RetryBudget())


def test_closing_a_client_ends_the_calls_under_way(endpoint):
    has_arrived = threading.Event()
    endpoint.script(lambda request: has_arrived.set() or Hang)
    with ThreadPoolExecutor(1) as pool:
        with connect_tiers({"fast": Settings(**endpoint.settings, timeout=30)}) as models:
            call = pool.submit(models["fast"].complete, HELLO, RetryBudget())
            assert has_arrived.wait(30)
        with pytest.raises(ModelError, match="connection failed"):
            call.result()


def test_calls_refused_together_halve_the_pool_once():
    reports, together = [], threading.Barrier(8, timeout=60)
    shared = failures.Throttle(reports.append)

    def call():
        with suppress(Failure), shared.turn():
            together.wait()
            raise Failure(FailureKind.RATE_LIMIT, "slow down", 0.01)

    threads = [threading.Thread(target=call) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [report.split(", ")[1] for report in reports] == ["then 4 at a time"]
