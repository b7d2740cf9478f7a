import shlex

import pytest
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from canonlog import InputError, World
from canonlog.engine.fuzz import search
from canonlog.engine.fuzz.goals import sandbox_of
from canonlog.engine.fuzz.moves import MoveEdit, SearchMove
from canonlog.engine.fuzz.shrink import shrink
from canonlog.testing import WorldMachine
from tests.support.given import yaml

BANK = yaml("""
    types:
      client: {}
      account:
        fields:
          owner: {type: ref, to: client}
          funds: {type: int, default: 0}
          state: {type: enum, values: [open, frozen, closed], default: open}
      coupon:
        fields: {account: {type: ref, to: account}, used: {type: bool, default: false}}
      loan: {}
    entities:
      client:al: {}
      client:bo: {}
      account:a: {owner: client:al, funds: 40}
      account:b: {owner: client:bo, funds: 70}
      coupon:c:  {account: account:a}
    roles:
      client:
        may: [withdraw, redeem, close]
        sees: {account: owner == by, coupon: account.owner == by}
    actions:
      withdraw:
        params: {account: {type: ref, to: account}, amount: {type: int}}
        do: |
          assert 0 < amount <= account.funds, "No overdrafts"
          account.funds -= amount
      redeem:
        params: {coupons: {type: list, of: ref, to: coupon}}
        do: |
          assert all(not c.used for c in coupons), "Each coupon is good once"
          for c in coupons:
              c.used = True
              c.account.funds += 5
      close:
        params: {account: {type: ref, to: account}}
        do: account.state = "closed"
      mint:
        params: {account: {type: ref, to: account}}
        do: account.funds += 1000
""")
RICH = "any(a.funds > 99 for a in account)"
TWICE = 'account["a"].funds > 45'


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    monkeypatch.setattr(search, "_TRIES_FOR_SHORTER", 30)


def with_action(do, **params):
    client = BANK["roles"]["client"]
    return BANK | {
        "actions": BANK["actions"] | {"extra": {"params": params, "do": do}},
        "roles": {"client": client | {"may": [*client["may"], "extra"]}},
    }


def fuzzed(domain, *claims, **options):
    with World.scratch(domain) as world:
        return world.fuzz(*claims, **{"role": "client", "tries": 300, "seconds": 1e9} | options)


def calls(report):
    return [(c["name"], c["args"]) for each in report.counterexample for c in each["actions"]]


def test_a_role_does_only_what_it_may():
    report = fuzzed(BANK, 'account["b"].funds > 70')
    assert (report.ok, list(report.actions)) == (True, ["withdraw", "redeem", "close"])
    assert not fuzzed(BANK, RICH, role=None).ok


def test_a_repeated_member_is_tried_and_the_caller_is_chosen():
    report = fuzzed(BANK, TWICE)
    assert calls(report) == [("redeem", {"coupons": ["coupon:c", "coupon:c"]})]
    assert report.holes[0].by == ("client:al",)
    assert fuzzed(BANK, TWICE, by="client:bo").ok


def test_an_amount_is_taken_from_the_requirement():
    report = fuzzed(BANK, 'account["b"].funds == 0')
    assert calls(report) == [("withdraw", {"account": "account:b", "amount": 70})]


def test_two_calls_with_decimal_amounts_are_shrunk_to_one():
    do = "account.tips += amount"
    domain = with_action(do, account={"type": "ref", "to": "account"}, amount={"type": "decimal"})
    tips = {"tips": {"type": "decimal", "default": 0}}
    account = {"fields": BANK["types"]["account"]["fields"] | tips}
    with World.scratch(domain | {"types": BANK["types"] | {"account": account}}) as world:
        sandbox, [goal] = sandbox_of(world._ledger, ['account["b"].tips == 0.75'])
    tip = [MoveEdit.call("extra", {"account": "account:b", "amount": a}) for a in ("0.25", "0.5")]
    [move] = shrink(sandbox, goal, tuple(SearchMove((call,)) for call in tip))
    assert move.call.arguments["amount"] == "0.75"


def test_the_search_starts_at_an_entity_that_the_claim_names():
    crowd = {f"client:c{n}": {} for n in range(300)}
    crowd |= {f"account:n{n}": {"owner": f"client:c{n}"} for n in range(300)}
    report = fuzzed(BANK | {"entities": crowd}, 'account["n217"].state == "closed"', tries=60)
    assert calls(report) == [("close", {"account": "account:n217"})]


def test_a_claim_in_two_parts_may_be_met_by_two_callers():
    claim = [
        'any(a.state == "closed" and a.id != "account:a" for a in account)',
        'coupon["c"].used',
    ]
    assert sorted(fuzzed(BANK, claim, tries=1000).holes[0].by) == ["client:al", "client:bo"]


def test_dice_and_triggers_lead_to_a_hole():
    domain = with_action('account.funds -= roll("d6")', account={"type": "ref", "to": "account"})
    freeze = {"id": "f", "for": "account", "when": "funds < 0", "do": 'state = "frozen"'}
    report = fuzzed(domain | {"triggers": [freeze]}, 'account["a"].state == "frozen"', tries=1000)
    assert calls(report)[-1] == ("extra", {"account": "account:a"})
    assert report.to_json()["holes"][0]["rolls"][-1][0]["dice"] == "d6"


@pytest.mark.parametrize(
    ("do", "to", "code", "said"),
    [
        ('assert it.state == "frozen"', "account", "impossible", 'only be ["closed", "open"]'),
        ('assert it.state == "open"\nassert it.state != "open"', "account", "impossible", "!="),
        ("pass", "loan", "impossible", "there is none, and nothing makes one"),
        ('assert it.funds == 46, "Just so"', "account", "unreached", "stopped by: Just so"),
        ('it.state = "frozen"\nassert it.state == "frozen"', "account", None, ""),
        ('assert it.state == "closed"', "account", None, ""),
    ],
)
def test_only_a_proof_says_that_an_action_can_never_succeed(do, to, code, said):
    domain = with_action(do, it={"type": "ref", "to": to})
    domain["roles"]["client"]["may"].remove("redeem")
    found = fuzzed(domain).diagnostics
    assert [(d.code, d.action) for d in found] == ([(f"{code}-action", "extra")] if code else [])
    assert all(said in d.message for d in found)


def test_an_unknown_role_is_refused():
    with pytest.raises(InputError, match=r'no role "clint".*client'):
        fuzzed(BANK, role="clint")


def test_the_printed_commands_break_the_claim(cli):
    World.create("my bank.db", BANK).close()
    shown = cli("fuzz", "my bank.db", "--role", "client", "--never", TWICE).out
    [command] = [line for line in shown.splitlines() if "canonlog act" in line]
    assert cli(*shlex.split(command)[2:]).status == 0
    with World.open("my bank.db") as world:
        assert world.state()["account:a"]["funds"] == 50


def test_the_machine_has_a_rule_for_each_action_that_its_role_may_call():
    seen = set()

    class Bank(WorldMachine):
        domain, role = BANK | {"never": ['account["b"].funds > 70']}, "client"

        def teardown(self):
            seen.update(call.name for event in self.world.log() for call in event.actions)
            super().teardown()

    few = settings(max_examples=15, stateful_step_count=8, derandomize=True)
    run_state_machine_as_test(Bank, settings=few)
    assert seen == {"withdraw", "redeem", "close"}

    class Careless(Bank):
        domain = BANK | {"never": ['any(a.state == "closed" for a in account)']}

    with pytest.raises(AssertionError, match="the rules allow") as raised:
        run_state_machine_as_test(Careless, settings=few)
    assert "state.act_close(" in "\n".join(raised.value.__notes__)
