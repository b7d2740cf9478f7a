import pytest

from canonlog.engine.log import worlds
from canonlog.engine.model.connect import connect
from canonlog.engine.model.settings import Settings
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.stage import stage_for
from tests.support.reader import CAPABLE, answering


@pytest.fixture
def read(endpoint):
    def read(text, *script, domain="narrative-example", model=CAPABLE, before=""):
        endpoint.script(*(script or [answering({})]))
        with worlds.scratch(domain) as ledger, ledger.view() as (_, bound, state):
            stage = stage_for(before + text, bound, state)
        with connect(Settings(model, endpoint.url)) as client:
            return Reader(client).read(text, stage, before=before)

    return read
