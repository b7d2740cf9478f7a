"""Short ways to write transactions, and to read what came of them."""

KEY = "obj:black-key"
LIN, SHEN, ZHAO, MEI = "char:lin-zheng", "char:shen-yan", "char:zhao-qi", "char:mei"


def change(entity, field, to, **rest):
    """Write `from_` for `from`."""
    keys = {key.rstrip("_"): value for key, value in rest.items()}
    return {"object": entity, "field": field, "to": to, **keys}


def tx(*changes, **rest):
    return {"state_changes": list(changes), **rest}


def call(name, /, **args):
    return {"name": name, "args": args}


def act(name, /, **args):
    return {"actions": [call(name, **args)]}


def handover(giver, taker, **rest):
    return tx(change(KEY, "holder", taker, from_=giver), **rest)


def codes(result):
    return [diagnostic.code for diagnostic in result.diagnostics]
