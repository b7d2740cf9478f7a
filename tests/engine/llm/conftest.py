from contextlib import ExitStack

import pytest

from canonlog.engine.llm import choose_model, connect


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
