"""A small shop with roles, in which each customer has things that the others may not see."""

from tests.support.given import yaml

MARKET = """
types:
  customer:
    fields:
      address: {type: text, nullable: true}
      friends: {type: set, of: ref, to: customer}
      risk: {type: int, default: 0, hidden: true}
  product:
    fields:
      price: {type: int}
      cost: {type: int, default: 1}
      last_buyer: {type: ref, to: customer, nullable: true}
  order:
    fields:
      customer: {type: ref, to: customer}
      status: {type: enum, values: [pending, shipped, cancelled], default: pending}
  line:
    fields: {order: {type: ref, to: order}, product: {type: ref, to: product}}
  refund:
    fields: {order: {type: ref, to: order}}
  ledger:
    fields: {cancelled: {type: int, default: 0}}
entities:
  customer:ann: {address: 1 Ash Road}
  customer:bob: {address: 2 Birch Lane}
  product:pen: {price: 3}
  product:ink: {price: 5}
  order:a1: {customer: customer:ann}
  order:a2: {customer: customer:ann, status: shipped}
  order:b1: {customer: customer:bob}
  line:a1-1: {order: order:a1, product: product:pen}
  line:b1-1: {order: order:b1, product: product:pen}
  ledger:main: {}
constraints:
  - id: one-each
    rule: No two customers share an address
    check: {type: unique, object: "customer:*", field: address}
actions:
  cancel:
    description: Cancel an order that has not shipped.
    params: {order: {type: ref, to: order}}
    confirm: true
    do: |
      assert order.status == "pending", "Only a pending order can be cancelled"
      order.status = "cancelled"
      create(refund, order=order)
      ledger["main"].cancelled += 1
  move:
    description: Change your address.
    params: {address: {type: text}}
    do: |
      assert by.risk < 5, "This account is under review"
      by.address = address
  ship:
    params: {order: {type: ref, to: order}}
    do: order.status = "shipped"
roles:
  shopper:
    may: [cancel, move]
    sees:
      customer: self == by
      order: customer == by
      line: order.customer == by
      refund: order.customer == by
      product: true
      product.cost: false
  regular:
    may: [edit]
    sees: {customer: self == by or by in friends}
"""


def market():
    return yaml(MARKET)
