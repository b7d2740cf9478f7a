"""A shop with a field of every type, for tests of expressions, actions and triggers."""

from tests.support.given import Given, call, yaml

SHOP = yaml("""
    types:
      customer:
        fields:
          rank:    {type: int, default: 1}
          friends: {type: set, of: ref, to: customer}
          tags:    {type: set, of: text}
          scores:  {type: list, of: int}
          first-name: {type: text, nullable: true}
      order:
        fields:
          customer: {type: ref, to: customer, nullable: true}
          status:   {type: enum, values: [pending, shipped, cancelled], default: pending}
          placed:   {type: datetime, nullable: true}
          due:      {type: date, nullable: true}
      line:
        fields:
          order: {type: ref, to: order, nullable: true}
          price: {type: decimal, nullable: true}
          count: {type: int, default: 1}
    entities:
      customer:ann: {name: Ann, rank: 3, friends: [customer:bo], scores: [3, 1, 3], first-name: A}
      customer:bo:  {name: Bo, tags: [new]}
      order:1: {customer: customer:ann, placed: "2026-02-28T18:00:00+02:00", due: 2026-03-05}
      order:2: {}
      line:1:  {order: order:1, price: 0.10, count: 2}
      line:2:  {order: order:1, price: 0.20}
      line:3:  {order: order:2}
""")


def shop(fields=None, **rest):
    """`fields` are added to the types, as in `{"order.total": {...}}`."""
    types = {name: {"fields": dict(spec["fields"])} for name, spec in SHOP["types"].items()}
    for place, spec in (fields or {}).items():
        type_name, name = place.split(".")
        types[type_name]["fields"][name] = spec
    return SHOP | {"types": types} | rest


def ruled(check, when=None, of=None, **rest):
    rule = {"id": "r", "for": of, "when": when, "check": check}
    return Given(shop(constraints=[{k: v for k, v in rule.items() if v}], **rest))


def doing(do, fields=None, **params):
    """A shop with one action, called `it`."""
    return Given(shop(fields, actions={"it": {"params": params, "do": do}}))


def it(**args):
    return {"actions": [call("it", **args)]}
