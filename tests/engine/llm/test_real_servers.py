"""The main commands against a real Ollama and a real llama.cpp server, with their default settings.

The model is the 135M one, which tests the protocol and says nothing of accuracy. So a command may
end in a rejection or a finding, and may not end in a failure of the endpoint.
"""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from canonlog.engine.store import open_world
from tests.support.services import SCENE

pytestmark = pytest.mark.real_model

MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def serving(command, environment, url):
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with suppress(OSError), build_opener(ProxyHandler({})).open(f"{url}/models"):
                    break
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


@pytest.fixture(scope="module", params=["ollama", "llama-server"])
def flags(request, tmp_path_factory):
    if not (program := shutil.which(request.param)):
        pytest.skip(f"{request.param} is not on PATH")
    from canonlog.engine.llm.embedded import weights_for

    weights, home = weights_for(MODEL, print), tmp_path_factory.mktemp("server")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        port = str(ours.getsockname()[1])
    url = f"http://127.0.0.1:{port}/v1"
    own = {"HOME": str(home), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    environment = {"PATH": os.environ["PATH"], **own}
    is_ollama = request.param == "ollama"
    arguments = ["serve"] if is_ollama else ["-m", weights, "--host", "127.0.0.1", "--port", port]
    with serving([program, *arguments], environment, url):
        if is_ollama:
            (home / "Modelfile").write_text(f"FROM {weights}")
            subprocess.run([program, "create", "unsized"], env=environment, cwd=home, check=True)
        yield ["--model", "unsized", "--base-url", url, "--json"]


def test_the_server_tells_what_the_models_name_does_not(cli, flags):
    [checkup] = cli("models", "check", *flags).json["models"]
    able = checkup["capabilities"]
    assert (checkup["ok"], able["is_small"], able["window"]) == (True, True, 8192)


def test_do_gets_a_transaction_to_judge(cli, world, flags):
    done = cli("do", "tale.db", SCENE, *flags)
    assert done.status in (0, 1), done.err
    assert "bad-reply" not in done.out


@pytest.mark.parametrize("command", ["lint", "ingest"])
def test_a_draft_is_read(cli, world, flags, command):
    Path("draft.md").write_text(SCENE)
    done = cli(command, "tale.db", "draft.md", *flags)
    assert done.status in (0, 1), done.err


def test_a_short_book_is_planned_and_written(cli, flags):
    cli("book", "new", "b.db", "--premise", "A ferryman inherits a key.", "--words", 100)
    done = cli("book", "run", "b.db", "--plan-check", "flag", "--prose-check", "flag", *flags)
    assert done.status in (0, 1), done.err
    with open_world("b.db") as ledger:
        assert "book:beat" in {note["purpose"] for note in ledger.notes("model_calls")}
