# An invented plant nursery, for docs/tables.md.
name: nursery

types:
  customer:
    fields:
      region:   {type: enum, values: [EU, NA]}
      postcode: {type: text}
  plant:
    fields:
      price: {type: decimal}
      hardy: {type: bool}
  order:
    fields:
      customer: {type: ref, to: customer}
      status:   {type: enum, values: [open, paid, cancelled]}
      placed:   {type: date}
      total:    {type: decimal}
  order_line:
    fields:
      order:      {type: ref, to: order}
      line:       {type: int}
      plant:      {type: ref, to: plant}
      quantity:   {type: int}
      unit_price: {type: decimal}

constraints:
  - id: total-is-sum
    rule: An order's total is the sum of its lines
    check:
      type: equals
      object: "order:*"
      field: total
      value: {total: {product: [{field: quantity}, {field: unit_price}]}, over: "order_line:*", by: order}

  - id: status-order
    rule: An open order is paid or cancelled, and then stays so
    check: {type: transition, object: "order:*", field: status, allowed: {open: [paid, cancelled]}}
