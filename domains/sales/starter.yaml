# A sales pipeline with no rows yet. Copy this file, or write `extends: sales` in your own.
name: sales
description: Accounts, products, agents, and deals that move through stages.

types:
  account:
    fields:
      sector:           {type: text, nullable: true}
      year_established: {type: int, nullable: true}
      revenue:          {type: decimal, nullable: true}
      employees:        {type: int, nullable: true}
      office_location:  {type: text, nullable: true}
      subsidiary_of:    {type: ref, to: account, nullable: true}
  product:
    fields:
      series: {type: text, nullable: true}
      price:  {type: decimal, nullable: true}
  agent:
    fields:
      manager: {type: text, nullable: true}
      office:  {type: text, nullable: true}
  deal:
    fields:
      agent:       {type: ref, to: agent}
      product:     {type: ref, to: product}
      account:     {type: ref, to: account, nullable: true}
      stage:       {type: enum, values: [Prospecting, Engaging, Won, Lost], default: Prospecting}
      engage_date: {type: date, nullable: true}
      close_date:  {type: date, nullable: true}
      close_value: {type: decimal, nullable: true}

constraints:
  # There is no `initial`, so that past deals can be entered as they ended. A step to null is a delete.
  - id: stage-order
    rule: A deal goes from Prospecting to Engaging to Won, or is Lost on the way
    check:
      type: transition
      object: "deal:*"
      field: stage
      allowed:
        Prospecting: [Engaging, Lost, null]
        Engaging:    [Won, Lost, null]

  - id: closed-is-frozen
    rule: A Won or Lost deal can be neither edited nor deleted
    when:
      - {type: exists, field: stage, at: before}
      - {type: in, field: stage, values: [Won, Lost], at: before}
    check: {type: unchanged, object: "deal:*", field: "*"}

  - id: deal-is-complete
    rule: A deal has an agent and a product
    check: {object: "deal:*", all: [{type: exists, field: agent}, {type: exists, field: product}]}

  - id: won-has-value
    rule: A Won deal has a close_value
    when:  {type: equals, field: stage, value: Won}
    check: {type: exists, object: "deal:*", field: close_value}

  - id: no-negative-value
    rule: A close_value is never negative
    check: {type: range, object: "deal:*", field: close_value, min: 0}

  - id: closes-after-engaging
    rule: A deal does not close before it is engaged
    check: {type: range, object: "deal:*", field: close_date, min: {field: engage_date}}

  - id: no-negative-price
    rule: A price is never negative
    check: {type: range, object: "product:*", field: price, min: 0}

# What these rules should make impossible. `canonlog fuzz` looks for a way.
never:
  # A Lost deal becomes Won.
  - [{type: equals, object: "deal:*", field: stage, value: Lost, at: before}, {type: equals, field: stage, value: Won}]
  # What a Won deal was worth is changed afterwards.
  - - {type: equals, object: "deal:*", field: stage, value: Won, at: before}
    - {not: {type: unchanged, field: close_value}}
  # A deal is Won for no stated value.
  - [{type: equals, object: "deal:*", field: stage, value: Won}, {not: {type: exists, field: close_value}}]
  # A deal goes back to Prospecting.
  - - {type: equals, object: "deal:*", field: stage, value: Engaging, at: before}
    - {type: equals, field: stage, value: Prospecting}
