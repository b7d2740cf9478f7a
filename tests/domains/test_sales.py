import pytest

from tests.support.given import Given, shipped, to

DEAL = {"id": "deal:d5", "agent": "East desk", "product": "P100 pump"}


@pytest.fixture
def sales():
    return Given(shipped("sales-example"))


def test_a_deal_goes_through_its_stages(sales):
    sales.accepts(creates=[DEAL])
    sales.accepts(to("d5.stage", "Engaging"), to("d5.engage_date", "2026-03-01"))
    sales.accepts(
        to("d5.stage", "Won"), to("d5.close_value", 960), to("d5.close_date", "2026-03-01")
    )


def test_a_past_deal_is_entered_as_it_ended(sales):
    sales.accepts(creates=[DEAL | {"stage": "Won", "close_value": "1200"}])


def test_an_open_deal_may_be_lost_reassigned_or_deleted(sales):
    sales.accepts(to("d2.agent", "West desk"), to("d2.stage", "Lost"), deletes=["d3"])


def test_a_list_price_may_rise_after_a_deal_is_won(sales):
    sales.accepts(to("p100.price", 2000))


@pytest.mark.parametrize(
    ("changes", "rest", "rule"),
    [
        ([to("d2.stage", "Prospecting")], {}, "stage-order"),
        ([to("d3.stage", "Won"), to("d3.close_value", 4800)], {}, "stage-order"),
        ([to("d1.close_value", 1200)], {}, "closed-is-frozen"),
        ([], {"creates": ["deal:d5"]}, "deal-is-complete"),
        ([to("d2.stage", "Won")], {}, "won-has-value"),
        ([to("d2.close_value", -1)], {}, "no-negative-value"),
        ([to("d2.close_date", "2026-02-19")], {}, "closes-after-engaging"),
        ([to("p200.price", -1)], {}, "no-negative-price"),
        ([to("d2.stage", "Won"), to("d2.close_value", "3839.99")], {}, "discount-limit"),
    ],
)
def test_a_bad_edit_is_stopped(sales, changes, rest, rule):
    assert sales.rejects(*changes, **rest).constraint == rule


def test_a_closed_deal_cannot_be_deleted(sales):
    found = sales.when(deletes=["d4"]).diagnostics
    assert [d.constraint for d in found] == ["stage-order", "closed-is-frozen"]
