"""The grading of `bench instructions`. The endpoint is scripted, so this measures no model."""

from collections import Counter
from pathlib import Path

import pytest

from canonlog.benchmark.instructions import SETS
from canonlog.engine.text import parse_yaml

OWN = """\
extends: narrative-example
cases:
  - {kind: one, says: Mei goes to the ferry., changes: {char:mei.location: loc:ferry}}
  - {kind: one, says: Mei goes to the vault., changes: {char:mei.location: loc:vault}}
  - {kind: none, says: Mei sighs., changes: {}}
  - {kind: none, says: Mei waits., changes: {}}
"""


def test_only_exactly_the_labelled_change_is_right(cli, endpoint):
    Path("own.yaml").write_text(OWN)
    to_ferry, to_vault = ({"name": "go", "args": ["Mei", place]} for place in ("ferry", "vault"))
    death = {"name": "die", "args": ["Lin"]}
    replies = [{"actions": calls} for calls in ([to_ferry], [to_vault, death], [])]
    endpoint.script(*replies, {"decline": "no"})
    result = cli("bench", "instructions", "--set", "own.yaml", "--json", *endpoint.flags).json
    assert result["kinds"] == {"one": {"right": 1, "total": 2}, "none": {"right": 1, "total": 2}}
    assert [miss["says"] for miss in result["misses"]] == ["Mei goes to the vault.", "Mei waits."]
    assert result["per_instruction"]["calls"] == 1


@pytest.mark.parametrize("file", sorted(SETS.glob("*.yaml")), ids=lambda file: file.stem)
def test_a_quarter_of_a_set_changes_nothing_and_a_quarter_has_several_steps(file):
    cases = parse_yaml(file.read_text())[0]["cases"]
    assert Counter(case["kind"] for case in cases) == {"one": 30, "none": 15, "several": 15}
