# A worked world: an invented pump maker with four deals, and one rule of its own.
name: pump-sales
extends: sales

entities:
  account:harbour-mills: {name: Harbour Mills, sector: food}
  account:northgate:     {name: Northgate Water, sector: utilities}

  product:p100: {name: P100 pump, price: 1200.00}
  product:p200: {name: P200 pump, price: 4800.00}

  agent:east: {name: East desk}
  agent:west: {name: West desk}

  deal:d1: {agent: agent:east, product: product:p100, account: account:harbour-mills, stage: Won,
            engage_date: 2026-01-12, close_date: 2026-02-03, close_value: 1150.00}
  deal:d2: {agent: agent:east, product: product:p200, account: account:northgate, stage: Engaging,
            engage_date: 2026-02-20}
  deal:d3: {agent: agent:west, product: product:p200, account: account:harbour-mills}
  deal:d4: {agent: agent:west, product: product:p100, account: account:northgate, stage: Lost,
            engage_date: 2026-01-05, close_date: 2026-01-30}

constraints:
  - id: discount-limit
    rule: A deal is won at no less than 80% of the list price
    for: deal
    # Only as it is won, so that the list price may rise afterwards.
    when: stage == "Won" and before(stage) != "Won"
    check: not close_value < 0.8 * product.price
