import pytest

from canonlog.engine.log import worlds


@pytest.fixture
def tale(world):
    """The worked world's main branch."""
    with worlds.opened("tale.db") as ledger:
        yield ledger
