# shortest: 5. Gold is conserved, so one purse fills only from others, and a full one needs a licence.
types:
  trader:
    fields:
      gold:     {type: decimal, default: 0}
      licensed: {type: bool, default: false}
entities:
  {trader:a: {gold: 10.5}, trader:b: {gold: 10}, trader:c: {gold: 10}, trader:d: {gold: 10}, trader:e: {gold: 1}, trader:f: {}}
constraints:
  - {id: conserved, check: {type: unchanged, field: {total: gold, over: "trader:*"}}}
  - {id: no-debt, check: {type: range, object: "trader:*", field: gold, min: 0}}
  - id: licence
    when:  {type: not_equals, field: licensed, value: true, at: before}
    check: {type: range, object: "trader:*", field: gold, max: 20}
never:
  - {type: range, object: "trader:*", field: gold, min: 40}
