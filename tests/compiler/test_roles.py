"""A role may do only what it lists, name only what it sees, and is told no more."""

import pytest

from canonlog import InputError, World
from canonlog.compiler import Empty, Layer, Observer, Viewpoint, bind_domain, extend_domain
from tests.support.given import to
from tests.support.market import market

ANN = {"role": "shopper", "by": "customer:ann"}


@pytest.fixture
def shop():
    with World.scratch(market()) as world:
        yield world


def test_a_permitted_action_does_all_and_tells_what_is_seen(shop):
    receipt = shop.act("cancel", order="a1", **ANN)
    assert (receipt.ok, receipt.seq) == (True, None)
    assert [(c.object, c.new) for c in receipt.effect.changes] == [("order:a1", "cancelled")]
    assert list(receipt.effect.creates.values()) == [{"order": "order:a1"}]
    assert shop.state()["ledger:main"] == {"cancelled": 1}
    assert list(shop.log())[-1].to_json()["role"] == "shopper"


@pytest.mark.parametrize(
    "transaction",
    [
        {"actions": [{"name": "ship", "args": {"order": "a1"}}]},
        {"actions": [{"name": "no-such"}]},
        {"state_changes": [to("order:a1.status", "cancelled")]},
        {"creates": ["customer:eve"]},
        {"deletes": ["line:a1-1"]},
        {"details": [{"statement": "Ann is owed gold"}]},
        {"operation": "import"},
        {"as_of": 99},
    ],
)
def test_what_is_not_listed_is_forbidden(shop, transaction):
    assert [d.code for d in shop.apply(transaction, **ANN).diagnostics] == ["forbidden"]


def test_a_role_cannot_allow_violations_or_be_made_up(shop):
    call = {"actions": [{"name": "move", "args": {"address": "2 Birch Lane"}}]}
    for options in (ANN | {"allow_violations": True}, {"role": "admin"}):
        assert [d.code for d in shop.apply(call, **options).diagnostics] == ["forbidden"]


def test_an_unseen_argument_is_a_missing_one(shop):
    unseen = shop.act("cancel", order="order:b1", **ANN).to_json()
    assert shop.apply({"deletes": ["line:b1-1", "order:b1"]}).ok
    assert unseen == shop.act("cancel", order="order:b1", **ANN).to_json()
    assert unseen["diagnostics"][0]["code"] == "unknown-object"


def test_evidence_is_told_only_if_it_is_seen(shop):
    [own] = shop.act("cancel", order="a2", **ANN).diagnostics
    assert (own.values["order.status"], own.set_by) == ("shipped", None)
    [clash] = shop.act("move", address="2 Birch Lane", **ANN).diagnostics
    assert clash.message == "No two customers share an address"
    assert "bob" not in str(clash.to_json())
    assert "customer:bob" in str(shop.rejections()[-1])
    shop.apply({"state_changes": [to("ann.risk", 77)]})
    [hidden] = shop.act("move", address="3 Cedar Way", **ANN).diagnostics
    assert (hidden.message, hidden.values) == ("This account is under review", None)


def test_a_new_id_does_not_count_what_others_made(shop):
    alone = shop.act("cancel", order="a1", dry_run=True, **ANN).effect.creates
    assert shop.act("cancel", order="b1", role="shopper", by="customer:bob").ok
    assert shop.act("cancel", order="a1", **ANN).effect.creates == alone


def test_an_edit_keeps_unseen_members_and_cannot_reach_what_is_unseen(shop):
    shop.apply({"state_changes": [to("ann.friends", ["bob"])]})

    def edit(**transaction):
        receipt = shop.apply(transaction, role="regular", by="customer:ann")
        return [found.code for found in receipt.diagnostics]

    assert edit(state_changes=[to("ann.friends", ["ann"]) | {"from": []}]) == []
    assert shop.state()["customer:ann"]["friends"] == ["customer:ann", "customer:bob"]
    assert edit(state_changes=[to("bob.address", "x")]) == ["unknown-object"]
    assert edit(state_changes=[to("ann.risk", 0)]) == ["forbidden"]
    assert edit(creates=[{"id": "order:x", "customer": "ann"}]) == ["forbidden"]
    assert edit(creates=[{"id": "customer:x", "friends": ["bob"]}]) == ["unknown-object"]


@pytest.mark.parametrize(
    ("role", "words"),
    [
        ({"may": ["cancle"]}, 'there is no action "cancle"'),
        ({"sees": {"ordr": True}}, 'there is no type "ordr"'),
        ({"sees": {"order.colour": True}}, 'no field "colour"'),
        ({"sees": {"order": "changed(status)"}}, "changed cannot be used here"),
    ],
)
def test_a_mistake_in_a_role(role, words):
    with pytest.raises(InputError) as raised:
        World.scratch(market() | {"roles": {"clerk": role}})
    assert words in raised.value.diagnostics[0].message


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("customer == by", ["order:a1", "order:a2"]),
        ("status == 'pending' and by == self.customer", ["order:a1"]),
        ("customer == by or customer in by.friends", ["order:a1", "order:a2", "order:b1"]),
    ],
)
def test_a_test_on_a_reference_lists_by_the_index(test, expected):
    document = market() | {"roles": {"clerk": {"sees": {"order": test}}}}
    document["entities"]["customer:ann"]["friends"] = ["customer:bob"]
    domain = bind_domain(document)
    state = Layer(
        Empty(),
        domain.index,
        {i: {"status": "pending"} | e for i, e in document["entities"].items()},
    )
    state.ids = None  # A scan would fail.
    assert list(Viewpoint(domain, state, Observer("clerk", "customer:ann")).ids()) == expected


def test_a_role_is_inherited():
    own = {
        "extends": "market",
        "without": ["move", "regular"],
        "roles": {"shopper": {"sees": {"line": False}}},
    }
    [(name, role)] = extend_domain(market(), own)["roles"].items()
    assert (name, role["may"]) == ("shopper", ["cancel"])
    assert (role["sees"]["line"], role["sees"]["product"]) == (False, True)


def test_a_revision_judges_an_event_in_its_role_again(shop):
    shop.apply({"state_changes": [to("order:b1.customer", "ann")]})
    assert shop.act("cancel", order="b1", **ANN).ok
    assert len(shop.revise(2).broken) == 1
