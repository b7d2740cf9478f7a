import pytest

from canonlog.engine.errors import InputError
from canonlog.engine.store import Respelling, rename_entity, scratch_world
from tests.support.revising import given, state
from tests.support.transactions import LIN, MEI, SHEN, change, codes, tx


def test_the_old_name_is_in_no_later_prompt(tale, world):
    debt = {"id": "fact:debt", "name": "Shen Yan owes Mei", "definition": "Shen Yan's debt"}
    given(tale, tx(change(SHEN, "definition", "Shen Yan keeps the inn"), creates=[debt]))

    assert rename_entity(tale, "Shen Yan", "Wei Lan", "user").rules == ("shen-yan-in-the-dark",)

    prompt = "\n".join(message["content"] for message in world.context("Wei Lan owes Mei."))
    assert "Shen Yan" not in prompt
    for words in ("Wei Lan owes Mei", "Wei Lan's debt", "Wei Lan keeps", "Wei Lan does not learn"):
        assert words in prompt


@pytest.mark.parametrize(("name", "aliases"), [("Bo Han", ["Fox"]), ("Lin Bo", ["Lin", "Fox"])])
def test_an_alias_that_was_part_of_the_name_goes_with_it(tale, name, aliases):
    given(tale, tx(change(LIN, "aliases", "Fox", op="append")))
    rename_entity(tale, LIN, name, "user")
    assert state(tale)[LIN]["aliases"] == aliases


def test_a_longer_name_of_the_same_type_is_spared(tale):
    cup = {"id": "obj:cup", "name": "Mei's gift to Mei Ling"}
    given(tale, tx(creates=[{"id": "char:ling", "name": "Mei Ling"}, cup]))
    rename_entity(tale, MEI, "Yun", "user")
    assert state(tale)["char:ling"]["name"] == "Mei Ling"
    assert state(tale)["obj:cup"]["name"] == "Yun's gift to Mei Ling"


@pytest.mark.parametrize(
    ("old", "new", "text", "respelled"),
    [
        ("Al", "Bo", "Al, Alan, McAl and al. (Al)", "Bo, Alan, McAl and al. (Bo)"),
        ("林正", "韩波", "林正的剑", "韩波的剑"),
        ("Zoë", "Ann", "Zoe\u0308's", "Ann's"),
        ("A.", r"\1", "A. and AB", r"\1 and AB"),
        ("Mei", "Mei Ling", "Mei and Mei Ling", "Mei Ling and Mei Ling"),
    ],
)
def test_only_whole_words_are_respelled(old, new, text, respelled):
    assert Respelling({old: new})(text) == respelled


def test_only_and_dry_run_leave_the_rest_alone(tale):
    assert rename_entity(tale, SHEN, "Wei", "user", dry_run=True).rules
    assert tale.head().seq == 1
    assert not rename_entity(tale, SHEN, "Wei", "user", only=True).rules
    assert tale.head().seq == 2


def test_a_name_that_another_has_is_a_warning(tale):
    renamed = rename_entity(tale, SHEN, "mei", "user")
    assert (renamed.ok, codes(renamed)) == (True, ["ambiguous-object"])


def test_a_rename_that_a_rule_forbids_rewords_nothing():
    check = {"type": "unchanged", "object": "a:*", "field": "name"}
    rule = {"id": "r", "rule": "Ann keeps her name", "check": check}
    with scratch_world({"entities": {"a:a": {"name": "Ann"}}, "constraints": [rule]}) as ledger:
        assert codes(rename_entity(ledger, "Ann", "Bo", "user")) == ["constraint"]
        assert ledger.head().seq == 1


def test_a_domain_that_requires_quotes_allows_it():
    with scratch_world({"entities": {"a:a": {}}, "require_quotes": True}) as ledger:
        assert rename_entity(ledger, "a:a", "Bo", "user").ok


@pytest.mark.parametrize(
    ("entity", "name", "cause"), [("Shen Yen", "A", "char:shen-yan"), (SHEN, " ", "empty")]
)
def test_bad_input_names_its_cause(tale, entity, name, cause):
    with pytest.raises(InputError, match=cause):
        rename_entity(tale, entity, name, "user")
