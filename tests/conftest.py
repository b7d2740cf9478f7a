import io
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from canonlog import World
from canonlog.cli import run
from tests.support.endpoint import Endpoint

pytest_plugins = ["tests.support.stores"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The benchmarks' tests each run a small benchmark."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent / "benchmark"):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has a folder of its own, and none of the developer's model settings."""
    monkeypatch.chdir(tmp_path)
    for name in ("CANONLOG_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def world():
    """The worked narrative world, in tale.db."""
    with World.create("tale.db", "narrative-example") as world:
        yield world


@pytest.fixture
def endpoint():
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()


@pytest.fixture
def public_data():
    folder = Path(os.environ.get("CANONLOG_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; CANONLOG_DATA names their folder")
    return folder


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process. `stdin` is bytes, text, or data to send as JSON."""

    def cli(*arguments, stdin=b""):
        text = stdin if isinstance(stdin, str | bytes) else json.dumps(stdin)
        data = text.encode() if isinstance(text, str) else text
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "utf-8"))
        capsys.readouterr()
        result = Run(run(list(map(str, arguments))), *capsys.readouterr())
        assert "--debug shows where" not in result.err, result.err
        return result

    return cli
