"""The retail example keeps its policy, against a customer who tries not to."""

import shutil
from decimal import Decimal

import pytest

from canonlog import World
from tests.support.pages import blocks, run_console
from tests.support.retail import RETAIL

ADA = {"by": "user:ada_moss_1", "role": "customer"}
CARD, GIFT, PAYPAL, BENS = "credit_card_11", "gift_card_12", "paypal_13", "gift_card_21"
ADDRESS = dict.fromkeys(["address1", "address2", "city", "state", "country", "zip"], "x")


@pytest.fixture
def shop():
    with World.scratch(RETAIL / "domain.yaml") as world:
        assert world.import_tables(*RETAIL.glob("*.json")).ok
        yield world


def cancel(order):
    return "cancel_pending_order", {"order_id": order, "reason": "no longer needed"}


def repay(order, method):
    return "modify_pending_order_payment", {"order_id": order, "payment_method_id": method}


def give_back(order, items, method=CARD):
    return "return_delivered_order_items", repay(order, method)[1] | {"item_ids": items.split()}


def swap(order, items, new, method=CARD):
    arguments = give_back(order, items, method)[1] | {"new_item_ids": new.split()}
    return "modify_pending_order_items", arguments


def exchange(*arguments):
    return "exchange_delivered_order_items", swap(*arguments)[1]


def play(shop, *calls):
    return [shop.act(name, **arguments, **ADA) for name, arguments in calls]


def value(shop, entity, field):
    return shop.state(entity)[entity][field]


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ([cancel("#W5")], "there is no"),
        ([cancel("#W2")], "must be pending"),
        ([cancel("#W3"), cancel("#W3")], "must be pending"),
        ([swap("#W1", "101", "102"), cancel("#W1")], "must be pending"),
        ([repay("#W1", CARD)], "must differ"),
        ([repay("#W1", GIFT)], "does not cover"),
        ([repay("#W1", BENS)], "there is no"),
        ([repay("#W1", PAYPAL), repay("#W1", CARD)], "only once"),
        ([swap("#W1", "101 101", "102 102")], "no variant:101 left"),
        ([swap("#W1", "101 102", "102 103")], "no variant:102 left"),
        ([swap("#W1", "101 201", "102")], "needs one new item"),
        ([swap("#W1", "101", "102 103")], "needs one new item"),
        ([swap("#W1", "101", "201")], "of the same product"),
        ([swap("#W1", "101", "101")], "another variant"),
        ([swap("#W1", "101", "104")], "must be available"),
        ([swap("#W1", "101", "103", GIFT)], "does not cover"),
        ([swap("#W1", "101", "102", BENS)], "there is no"),
        ([swap("#W1", "", "")], "item"),
        ([give_back("#W2", "")], "item"),
        ([give_back("#W2", "103 103")], "no variant:103 left"),
        ([give_back("#W2", "103", PAYPAL)], "original payment method or a gift card"),
        ([give_back("#W2", "103", GIFT), exchange("#W2", "103", "102")], "must be delivered"),
        ([exchange("#W2", "202", "103")], "of the same product"),
        ([("modify_user_address", ADDRESS | {"user_id": "ben_okoro_2"})], "there is no"),
        ([("charge", {"order": "#W1", "method": GIFT, "amount": -500})], "customer"),
    ],
)
def test_the_last_call_is_refused(shop, calls, words):
    *earlier, last = play(shop, *calls)
    assert all(receipt.ok for receipt in earlier)
    assert not last.ok
    assert words in last.diagnostics[0].message


@pytest.mark.parametrize(("name", "arguments"), [cancel("#W5"), repay("#W1", BENS)])
def test_the_actions_check_the_caller_even_with_no_role(shop, name, arguments):
    [fault] = shop.act(name, **arguments, by=ADA["by"]).diagnostics
    assert "only their own" in fault.message


@pytest.mark.parametrize(
    ("calls", "balance"),
    [
        ([cancel("#W3")], "36.49"),
        ([repay("#W3", CARD), cancel("#W3")], "36.49"),
        ([swap("#W1", "201 201", "202 202", GIFT)], "22.00"),
        ([swap("#W1", "101 201", "102 203", GIFT)], "32.50"),
        ([give_back("#W2", "103", GIFT)], "25"),
    ],
)
def test_a_gift_card_moves_by_what_is_owed(shop, calls, balance):
    assert all(receipt.ok for receipt in play(shop, *calls))
    assert Decimal(value(shop, f"payment_method:{GIFT}", "balance")) == Decimal(balance)


def test_the_original_method_is_the_one_that_paid_in_the_end(shop):
    play(shop, repay("#W1", PAYPAL))
    assert shop.correct("order:#W1.status", "delivered").ok
    receipts = play(shop, give_back("#W1", "101", CARD), give_back("#W1", "101", PAYPAL))
    assert [receipt.ok for receipt in receipts] == [False, True]


def test_the_domain_is_short():
    assert len((RETAIL / "domain.yaml").read_text("utf-8").splitlines()) < 200


def test_the_guide_runs_and_quotes_the_domain(cli):
    shutil.copytree(RETAIL, ".", dirs_exist_ok=True)
    run_console("docs/agents.md", cli)
    domain = (RETAIL / "domain.yaml").read_text("utf-8")
    assert [part for part in blocks("docs/agents.md", "yaml") if part not in domain] == []
