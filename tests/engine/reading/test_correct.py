"""`correct`, on a field."""

import pytest

from tests.support.transactions import MEI, change, tx


@pytest.mark.parametrize(
    ("target", "typed", "value"),
    [
        ("black-key.holder", "Mei", MEI),
        ("black-key.holder", "null", None),
        ("mei.alive", "false", False),
        ("mei.name", "7", "7"),
        ("story.day", "7", 7),
        ("mei.injuries", "a cut", ["a cut"]),
    ],
)
def test_a_value_is_corrected_as_it_is_typed_and_why_shows_it(cli, world, target, typed, value):
    assert cli("correct", "tale.db", target, typed, "--by", "author").status == 0
    last = world.why(*target.split("."))[-1]
    assert (last.seq, last.new, last.by) == (2, value, "author")


def test_a_correction_meets_the_rules_unless_it_is_told_to_overrule_them(cli, world):
    world.apply(tx(change(MEI, "alive", False)))
    refused = cli("correct", "tale.db", "mei.alive", "true")
    assert (refused.status, "--allow-violations" in refused.err) == (1, True)
    assert cli("correct", "tale.db", "mei.alive", "true", "--allow-violations").status == 0
