import pytest

from canonlog.engine.store import worlds


@pytest.fixture
def tale(world):
    """The worked world's main branch."""
    with worlds.opened("tale.db") as ledger:
        yield ledger
