import pytest

from canonlog.engine.llm import Settings, connect
from canonlog.engine.reading import Reader, stage_for
from canonlog.engine.store import scratch_world
from tests.support.reader import CAPABLE, answering


@pytest.fixture
def read(endpoint):
    def read(text, *script, domain="narrative-example", model=CAPABLE, before=""):
        endpoint.script(*(script or [answering({})]))
        with scratch_world(domain) as ledger, ledger.view() as (_, bound, state):
            stage = stage_for(before + text, bound, state)
        with connect(Settings(model, endpoint.url)) as client:
            return Reader(client).read(text, stage, before=before)

    return read
