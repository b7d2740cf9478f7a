"""Under a viewpoint, a scripted model makes again a secret that it was not shown."""

import pytest

from tests.support.transactions import SHEN, change, codes, tx


@pytest.fixture
def do(world, endpoint):
    def do(reply, viewpoint=SHEN):
        endpoint.script(reply)
        options = {"viewpoint": viewpoint, "prose": False, "attempts": 2}
        return world.do("Shen Yan looks inside.", **options, **endpoint.settings)

    return do


def learning(name, **more):
    new = {"id": "fact:new1", "name": name, **more}
    return tx(change(SHEN, "knows", "fact:new1", op="append"), creates=[new])


@pytest.mark.parametrize(
    "reply",
    [
        learning("the vault is empty"),
        learning("The Vault stands EMPTY now"),
        learning("nothing is in the vaults"),
        learning("a discovery", aliases=["an empty room"]),
        tx(change("fact:vault-of-gold", "name", "that vault has been emptied")),
    ],
)
def test_a_twin_is_rejected_and_the_secret_is_not_told(do, world, endpoint, reply):
    assert (do(reply).ok, world.seq) == (False, 1)
    assert "vault-empty" not in endpoint.said()


def test_only_the_owner_is_told_which_secret_it_is_like(do, world):
    outcome = do(learning("the vault holds nothing"))
    assert codes(outcome) == ["twin-of-a-secret"]
    assert "vault-empty" not in str(outcome)
    assert world.rejections()[0]["diagnostics"][0]["object"] == "fact:vault-empty"


def test_a_fact_about_something_else_is_made(do):
    assert do(learning("Mei has a sister")).ok


def test_one_who_sees_the_secret_is_trusted_to_tell_them_apart(do):
    assert do(learning("the vault has a second door"), viewpoint=None).ok
