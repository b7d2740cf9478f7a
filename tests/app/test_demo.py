"""The demo, with a scripted endpoint in the model's place."""

import pytest

from tests.support.books import simulated
from tests.support.given import call

GIVES = {"actions": [call("give", giver="Lin", thing="black-key", receiver="Shen Yan")]}
DECLINES = {"decline": "Not today."}


@pytest.mark.parametrize(("last", "is_canned"), [([GIVES] * 3, False), ([DECLINES], True)])
def test_it_shows_a_bounce_says_whose_it_is_and_ends_with_why(cli, endpoint, last, is_canned):
    endpoint.script(GIVES, DECLINES, DECLINES, *last, simulated)
    done = cli("demo", *endpoint.flags)
    world, _, rest = done.out.partition("book run")
    book, _, why = rest.partition("why obj:black-key.holder")
    assert (done.status, "a canned call" in world) == (0, is_canned)
    assert "error[requirement]" in world
    assert "char:shen-yan confirmed" in book
    assert "action give" in why.splitlines()[-1]
