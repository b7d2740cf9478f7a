"""`models check`, against simulated services."""

import re
import tomllib
from pathlib import Path

from tests.support import services
from tests.support.endpoint import error


def test_what_it_advises_spares_the_requests_that_failed(cli, endpoint):
    flags = services.DeepSeek(endpoint).flags
    [checkup] = cli("models", "check", "--json", *flags).json["models"]
    room, form, table = re.findall("`(.*?)`", " ".join(checkup["advice"]))
    Path("canonlog.toml").write_text(f"{room}\n{table}\n{form}")
    assert tomllib.loads(form) == {"structured": "json"}

    endpoint.requests.clear()
    done = cli("models", "check", *flags)
    assert (done.status, len(endpoint.requests)) == (0, 3)
    assert "advice" not in done.out


def test_a_narrow_window_is_named(cli, endpoint):
    assert "4,096 is tight" in cli("models", "check", *services.LMStudio(endpoint).flags).out


def test_a_model_that_gives_no_json_fails(cli, endpoint):
    endpoint.script("I like trains.")
    done = cli("models", "check", *endpoint.flags)
    assert (done.status, "no JSON object" in done.out) == (1, True)


def test_a_refused_key_is_a_failure_of_the_endpoint(cli, endpoint):
    endpoint.script(error(401, "who are you?"))
    assert cli("models", "check", *endpoint.flags).status == 3


def test_each_tiers_model_is_tried_once(cli, endpoint):
    services.OpenAI(endpoint)
    tiers = '[tiers.frontier]\nmodel = "large"\n[tiers.mid]\nmodel = "usual"'
    Path("canonlog.toml").write_text(f'model = "usual"\nbase_url = "{endpoint.url}"\n{tiers}')
    tried = cli("models", "check", "--json").json["models"]
    assert [each["model"] for each in tried] == ["usual", "large"]


def test_with_no_model_it_gives_three_ways_to_get_one(cli):
    done = cli("models", "check")
    assert (done.status, len(re.findall(r"^ +--model ", done.err, re.M))) == (2, 3)
