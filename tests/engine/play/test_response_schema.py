import jsonschema
import pytest

from canonlog import World
from canonlog.engine.text import shipped_domains
from tests.support.schemas import enum_values, strict_mode_faults
from tests.support.transactions import KEY, LIN, MEI, SHEN, change


def sent_schema(world, endpoint, instruction="Change something.", model="large", **options):
    endpoint.script({"decline": "no"})
    world.do(instruction, model=model, base_url=endpoint.url, role="owner", **options)
    wanted = endpoint.requests[-1]["response_format"]["json_schema"]
    assert wanted["strict"] is True
    return wanted["schema"]


@pytest.fixture
def verbless(world):
    assert world.evolve(world.domain() | {"actions": {}}).ok
    return world


@pytest.mark.parametrize(
    "domain", [*shipped_domains(), {"entities": {"a:b": {"c": 1}}}, {}], ids=str
)
def test_the_schema_is_valid_in_strict_mode(endpoint, domain):
    with World.create("w.db", domain) as world:
        assert strict_mode_faults(sent_schema(world, endpoint)) == []


def test_without_actions_a_small_model_may_give_only_fitting_values_to_those_named(
    verbless, endpoint
):
    sent = sent_schema(
        verbless, endpoint, "Shen Yan gets Lin's black key.", "small-1b", prose=False
    )
    assert strict_mode_faults(sent) == []

    def is_offered(*parts):
        changes = [change(*parts, op="set", from_="unstated")]
        reply = {"state_changes": changes, "creates": None, "deletes": [], "decline": None}
        return jsonschema.Draft202012Validator(sent).is_valid(reply)

    assert is_offered(KEY, "holder", SHEN)
    assert is_offered(LIN, "alive", False)
    assert not is_offered(MEI, "alive", False)
    assert not is_offered(KEY, "holder", "char:nobody")
    assert not is_offered(KEY, "holder", "loc:inn")
    assert not is_offered(LIN, "holder", SHEN)
    assert not is_offered(LIN, "alive", "yes")


@pytest.mark.parametrize("model", ["large", "small-1b"])
def test_the_schema_counts_towards_the_budget(cli, verbless, model):
    arguments = "context", "tale.db", "Lin gives Mei the black key.", "--model", model, "--json"
    budget = cli(*arguments).json["tokens"] - 50
    assert cli(*arguments, "--budget", budget).json["tokens"] <= budget


@pytest.mark.parametrize("model", ["large", "small-1b"])
def test_the_limit_on_enum_values_is_kept(endpoint, model):
    field = {"type": "enum", "values": [f"v{n}" for n in range(1200)]}
    domain = {"types": {"t": {"fields": {"f": field}}}, "entities": {"t:one": {}}}
    with World.create("w.db", domain) as world:
        assert enum_values(sent_schema(world, endpoint, model=model, budget=50_000)) <= 1000
