import pytest

from canonlog.engine.store import scratch_world
from tests.support.books import begin, key_plan, run


@pytest.fixture
def ledger():
    """The worked narrative world, in memory."""
    with scratch_world("narrative-example") as ledger:
        yield ledger


@pytest.fixture
def planned(ledger):
    return begin(ledger, plan=key_plan())


@pytest.fixture
def written(planned):
    run(planned)
    return planned
