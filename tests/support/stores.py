"""Fixtures that run a test once on each kind of store."""

import itertools
from contextlib import closing

import pytest

from canonlog.engine.store import new_store
from canonlog.engine.store.worlds import open_store
from tests.support.postgres import find_binaries, private_server

# For many cases of code that the stores share: a world in PostgreSQL is slow to create.
postgres_in_soak = pytest.mark.parametrize(
    "new_place", ["sqlite", pytest.param("postgres", marks=pytest.mark.soak)], indirect=True
)


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="the PostgreSQL tests need the extra `postgres`")
    if not (binaries := find_binaries()):
        pytest.skip("the PostgreSQL tests need its server programs, and initdb was not found")
    with private_server(binaries) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def new_place(request, tmp_path):
    """A function that gives an unused WORLD argument each time, as a property test needs."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").url
    numbers = itertools.count(1)
    return lambda: str(tmp_path / f"world-{next(numbers)}.db")


@pytest.fixture
def place(new_place):
    return new_place()


@pytest.fixture
def store(place):
    """An open store with nothing in it, not even a branch."""
    with new_store(place):
        pass
    with closing(open_store(place)) as store:
        yield store
