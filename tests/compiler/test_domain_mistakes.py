from pathlib import Path

import pytest

from canonlog import InputError, World
from tests.support.given import mistakes, ruled, yaml

EXAMPLES = yaml(Path(__file__).with_name("mistakes.yaml").read_text("utf-8"))


def examples(kind):
    return pytest.mark.parametrize(("wrote", "gets"), [[*e.values()] for e in EXAMPLES[kind]])


def the_mistake(document, within=""):
    [found] = mistakes(document)
    assert found.path.startswith(within)
    said = [found.code, found.path.removeprefix(within), found.message]
    return [*said, found.help] if found.help else said


@examples("checks")
def test_a_mistake_in_a_check(wrote, gets):
    assert the_mistake(ruled(wrote), "constraints[0].check") == gets


@examples("operands")
def test_a_mistake_in_an_operand(wrote, gets):
    check = {"type": "exists", "object": "char:*", "field": wrote}
    assert the_mistake(ruled(check), "constraints[0].check.field") == gets


@examples("documents")
def test_a_mistake_elsewhere(wrote, gets):
    assert the_mistake(wrote) == gets


def test_types_that_share_the_name_of_a_field_pool_what_it_can_hold():
    types = yaml("""
        a: {fields: {size: {type: enum, values: [1]}, link: {type: ref, to: a}, odd: {type: int}}}
        b: {fields: {size: {type: enum, values: [2]}, link: {type: ref, to: b}, odd: {type: text}}}
        c: {}
    """)
    checks = yaml("""
        - {type: range, object: "*", field: size, min: 1}
        - {type: in, object: "*", field: size, values: [1, 2]}
        - {type: in, object: "*", field: link, values: [a:1, b:1]}
        - {type: in, object: "*", field: odd, values: [1, x]}
        - {type: in, object: "*", field: size, values: [3]}
        - {type: in, object: "*", field: link, values: [c:1]}
    """)
    found = mistakes({"types": types, "never": checks})
    assert [d.path for d in found] == ["never[4].values", "never[5].values"]


def test_every_mistake_is_reported_with_its_file_and_line(tmp_path):
    file, world = tmp_path / "d.yaml", tmp_path / "w.db"
    file.write_text("""\
types:
  char:
    fields:
      gold: {type: int}
constraints:
  - id: a
    check:
      type: range
      object: "char:*"
      field: golds
      min: 0
  - id: b
    check: {type: exists, object: "char:*"}
""")
    with pytest.raises(InputError) as raised:
        World.create(world, file)
    found = [(d.file, d.line, d.help) for d in raised.value.diagnostics]
    assert found == [(str(file), 10, 'did you mean "gold"?'), (str(file), 13, None)]
    assert not world.exists()
