import pytest

from canonlog.engine.store import open_world


@pytest.fixture
def tale(world):
    """The worked world's main branch."""
    with open_world("tale.db") as ledger:
        yield ledger
