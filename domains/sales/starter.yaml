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
      won_total:
        type: decimal
        derived: sum(d.close_value for d in deal if d.account == self and d.stage == "Won")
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

actions:
  open_deal:
    description: An agent starts to sell a product, perhaps to an account.
    words: [create, add, new, pitch]
    params:
      agent:   {type: ref, to: agent}
      product: {type: ref, to: product}
      account: {type: ref, to: account, nullable: true}
    do: create(deal, agent=agent, product=product, account=account)

  engage:
    description: Talks on a deal begin.
    words: [talk, negotiate, meet]
    params:
      deal: {type: ref, to: deal}
      on:   {type: date, nullable: true, description: "The day, if not today."}
    do: |
      assert deal.stage == "Prospecting", "Only a prospect can be engaged"
      deal.stage = "Engaging"
      deal.engage_date = on or date(now)

  win:
    description: A deal is won, for a value.
    words: [won, close, sign, buy]
    params:
      deal:  {type: ref, to: deal}
      value: {type: decimal}
      on:    {type: date, nullable: true, description: "The day, if not today."}
    do: |
      assert deal.stage == "Engaging", "Only a deal that is being engaged can be won"
      deal.stage = "Won"
      deal.close_value = value
      deal.close_date = on or date(now)

  lose:
    description: A deal is lost.
    words: [lost, fall, cancel, drop]
    params:
      deal: {type: ref, to: deal}
      on:   {type: date, nullable: true, description: "The day, if not today."}
    do: |
      assert deal.stage in ["Prospecting", "Engaging"], "Only an open deal can be lost"
      deal.stage = "Lost"
      deal.close_date = on or date(now)

  reassign:
    description: A deal goes to another agent.
    words: [assign, transfer, move, give, hand, take]
    params:
      deal:  {type: ref, to: deal}
      agent: {type: ref, to: agent}
    do: deal.agent = agent

constraints:
  # There is no `initial`, so that past deals can be entered as they ended. A step to null is a delete.
  - id: stage-order
    rule: A deal goes from Prospecting to Engaging to Won, or is Lost on the way
    for: deal
    check:
      type: transition
      field: stage
      allowed:
        Prospecting: [Engaging, Lost, null]
        Engaging:    [Won, Lost, null]

  - id: closed-is-frozen
    rule: A Won or Lost deal can be neither edited nor deleted
    for: deal
    when: before(stage) in ["Won", "Lost"]
    check: {type: unchanged, field: "*"}

  - id: deal-is-complete
    rule: A deal has an agent and a product
    for: deal
    check: agent and product

  - id: won-has-value
    rule: A Won deal has a close_value
    for: deal
    when: stage == "Won"
    check: close_value != None

  - id: no-negative-value
    rule: A close_value is never negative
    for: deal
    when: close_value
    check: close_value >= 0

  - id: closes-after-engaging
    rule: A deal does not close before it is engaged
    for: deal
    when: engage_date and close_date
    check: close_date >= engage_date

  - id: no-negative-price
    rule: A price is never negative
    for: product
    when: price
    check: price >= 0

# What these rules should make impossible. `canonlog fuzz` looks for a way.
never:
  # A Lost deal becomes Won.
  - rests_on: [stage-order, closed-is-frozen]
    claim: any(before(d.stage) == "Lost" and d.stage == "Won" for d in deal)
  # What a Won deal was worth is changed afterwards.
  - rests_on: closed-is-frozen
    claim: any(before(d.stage) == "Won" and d.close_value != before(d.close_value) for d in deal)
  # A deal is Won for no stated value.
  - rests_on: won-has-value
    claim: any(d.stage == "Won" and d.close_value == None for d in deal)
  # A deal goes back to Prospecting.
  - rests_on: stage-order
    claim: any(before(d.stage) == "Engaging" and d.stage == "Prospecting" for d in deal)
