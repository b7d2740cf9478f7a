"""The package, installed outside the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.retail import retail_cases
from tests.support.transactions import KEY, LIN, MEI, SHEN, handover

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
UV = os.environ.get("UV", "uv")


def run(*command, stdin=None):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def from_a_wheel():
    run("git", "clone", "--quiet", ROOT, "clone")
    run(UV, "build", "--quiet", "--python", sys.executable, "--out-dir", "dist", "clone")
    [wheel] = Path("dist").glob("*.whl")
    return wheel


def from_git():
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_init_apply_and_do_work_when_installed(source, endpoint):
    run(UV, "venv", "--quiet", "--python", sys.executable, "env")
    run(UV, "pip", "install", "--quiet", "--python", "env", source())
    canonlog = Path("env/bin/canonlog").absolute()
    endpoint.script(handover(SHEN, MEI))

    run(canonlog, "init", "tale.db", "--domain", "narrative-example")
    run(canonlog, "apply", "tale.db", "-", stdin=json.dumps(handover(LIN, SHEN)))
    run(canonlog, "do", "tale.db", "Mei gets the key.", *endpoint.flags)
    state = json.loads(run(canonlog, "state", "tale.db", "--json"))
    assert state["entities"][KEY]["holder"] == MEI
    assert "lost track" in run(canonlog, "explain", "stale-from")
    assert json.loads(run(canonlog, "bench", "policy", retail_cases(), "--json"))["agree"] == 1
