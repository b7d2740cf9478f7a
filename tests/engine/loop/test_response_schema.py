import jsonschema
import pytest

from canonlog import World
from canonlog.engine.files.domains import shipped
from tests.support.schemas import enum_values, strict_mode_faults
from tests.support.transactions import KEY, LIN, SHEN, change


def sent_schema(world, endpoint, instruction="Change something.", **options):
    endpoint.script({"decline": "no"})
    world.do(instruction, **endpoint.settings, **options)
    wanted = endpoint.requests[-1]["response_format"]["json_schema"]
    assert wanted["strict"] is True
    return wanted["schema"]


@pytest.mark.parametrize("domain", [*shipped(), {"entities": {"a:b": {"c": 1}}}, {}], ids=str)
def test_the_schema_is_valid_in_strict_mode(endpoint, domain):
    with World.create("w.db", domain) as world:
        assert strict_mode_faults(sent_schema(world, endpoint)) == []


def test_only_real_ids_and_fitting_values_are_offered(world, endpoint):
    schema = jsonschema.Draft202012Validator(sent_schema(world, endpoint, prose=False))

    def is_offered(*parts):
        changes = [change(*parts, op="set", from_="unstated")]
        reply = {"state_changes": changes, "creates": None, "deletes": [], "decline": None}
        return schema.is_valid(reply)

    assert is_offered(KEY, "holder", SHEN)
    assert not is_offered(KEY, "holder", "char:nobody")
    assert not is_offered(KEY, "holder", "loc:inn")
    assert not is_offered(LIN, "holder", SHEN)
    assert not is_offered(LIN, "alive", "yes")


def test_the_limit_on_enum_values_is_kept(endpoint):
    field = {"type": "enum", "values": [f"v{n}" for n in range(600)]}
    domain = {"types": {"t": {"fields": {"f": field}}}, "entities": {"t:one": {}}}
    with World.create("w.db", domain) as world:
        assert enum_values(sent_schema(world, endpoint)) <= 1000
