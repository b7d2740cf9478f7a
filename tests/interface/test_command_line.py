"""The commands, options and JSON keys that users rely on, as listed in command_line.yaml."""

import json
import shlex
from pathlib import Path

import pytest

from tests.support.books import FILLER, key_plan, save, simulated
from tests.support.given import yaml
from tests.support.pages import all_commands
from tests.support.reader import moves, reading
from tests.support.transactions import KEY, LIN, MEI, SHEN, change, tx

PINNED = yaml(Path(__file__).with_name("command_line.yaml").read_text("utf-8"))
COMMANDS = all_commands()


@pytest.mark.parametrize("name", PINNED["options"])
def test_the_arguments_and_options(name):
    pinned = [*PINNED["options"][name].split(), "--json", "--debug"]
    parameters = COMMANDS[name].params
    flags = {flag for each in parameters for flag in each.opts + each.secondary_opts}
    arguments = [each for each in parameters if each.param_type_name == "argument"]
    assert {word for word in pinned if word.startswith("-")} - flags == set()
    assert len(arguments) >= sum(word.isupper() for word in pinned)


def has(answer, path):
    """Whether a dotted path leads anywhere. Through a list, it takes the last item."""
    for key in path.split("."):
        answer = answer[-1] if isinstance(answer, list) and answer else answer
        if not isinstance(answer, dict) or key not in answer:
            return False
        answer = answer[key]
    return True


@pytest.fixture
def files():
    save(tx(change(KEY, "holder", SHEN)), "to-shen.json")
    save(tx(change(KEY, "holder", MEI)), "to-mei.json")
    save(tx(change(KEY, "holder", LIN) | {"from": SHEN}), "back.json")
    save(key_plan())
    Path("draft.md").write_text("# Chapter 1\n\nMei came down to the ferry.\n")
    Path("beat.txt").write_text(FILLER)
    Path("plants.csv").write_text("id,price\nfern,2.50\n")
    Path("bad.csv").write_text("id,price\nmoss,cheap\nivy,dear\n")


@pytest.mark.parametrize("session", PINNED["json"])
def test_the_json_keys(cli, endpoint, files, session):
    reply = json.dumps(tx(change(KEY, "holder", MEI)))
    reader = reading({"came down": [moves(MEI, "location", "loc:ferry")]}, reply)
    endpoint.script(simulated if session == "book" else reader)
    for line, keys in PINNED["json"][session].items():
        words = shlex.split(line.replace("MODEL", shlex.join(endpoint.flags)))
        done = cli(*words, "--json", stdin="Mei takes the key.\n")
        is_lines = words[0] in ("apply", "log", "play")
        answer = done.lines[-1] if is_lines else done.json
        assert [key for key in keys.split() if not has(answer, key)] == [], (line, answer)
