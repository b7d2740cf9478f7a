"""A small world in which every write touches every table, and half a write would show."""

from tests.support.transactions import change, tx

GOLD = 1_000_000

BANK = {
    "name": "bank",
    "types": {
        "purse": {"fields": {"gold": {"type": "int"}}},
        "obj": {"fields": {"holder": {"type": "ref", "to": "purse"}}},
    },
    "entities": {
        "purse:a": {"gold": GOLD},
        "purse:b": {"gold": 0},
        "obj:key": {"holder": "purse:a"},
    },
    "constraints": [
        {
            "id": "conserved",
            "rule": "Gold is conserved",
            "check": {
                "type": "equals",
                "field": {"total": "gold", "over": "purse:*"},
                "value": GOLD,
            },
        }
    ],
}


def payment(name, **rest):
    """One coin from a to b, with a token that records it. `id` makes it safe to repeat."""
    return tx(
        change("purse:a", "gold", -1, op="add"),
        change("purse:b", "gold", 1, op="add"),
        creates=[{"id": f"obj:{name}", "holder": "purse:b"}],
        **rest,
    )


def paid(bank):
    """The names of the payments made, once it is known that each is whole and is there once."""
    assert bank.verify().diagnostics == ()
    state = bank.state()
    names = {i.removeprefix("obj:") for i in state if i.startswith("obj:")} - {"key"}
    assert state["purse:b"]["gold"] == GOLD - state["purse:a"]["gold"] == len(names)
    assert state.seq == len(names) + 1
    return names
