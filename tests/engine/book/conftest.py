import pytest

from canonlog.engine.store import worlds
from tests.support.books import begin, key_plan, run


@pytest.fixture
def ledger():
    """The worked narrative world, in memory."""
    with worlds.scratch("narrative-example") as ledger:
        yield ledger


@pytest.fixture
def planned(ledger):
    return begin(ledger, plan=key_plan())


@pytest.fixture
def written(planned):
    run(planned)
    return planned
