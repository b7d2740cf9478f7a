from contextlib import ExitStack

import pytest

from canonlog.engine.model.connect import connect
from canonlog.engine.model.settings import choose_model


@pytest.fixture
def reports():
    return []


@pytest.fixture
def connected(endpoint, reports):
    """Gives a client for a model of the scripted endpoint."""
    with ExitStack() as stack:
        yield lambda name="scripted": stack.enter_context(
            connect(choose_model(name, endpoint.url), reports.append)
        )
