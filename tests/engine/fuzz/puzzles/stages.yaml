# shortest: 6. One side road through the stages skips the review.
types:
  ticket:
    fields:
      stage:    {type: enum, values: [new, triaged, parked, urgent, patched, review, approved, staged, shipped, dropped], default: new}
      reviewed: {type: bool, default: false}
      priority: {type: int, default: 3}
      owner:    {type: ref, to: dev, nullable: true}
  dev:
    fields:
      on_call: {type: bool, default: false}
entities:
  {ticket:1: {}, ticket:2: {}, ticket:3: {}, ticket:4: {stage: dropped}, ticket:5: {stage: review}, ticket:6: {},
   dev:a: {}, dev:b: {}, dev:c: {}, dev:d: {}}
constraints:
  - id: stages
    check:
      type: transition
      object: "ticket:*"
      field: stage
      initial: new
      allowed:
        new:      [triaged, dropped]
        triaged:  [review, parked, dropped]
        parked:   [triaged, urgent]
        urgent:   [review, patched]
        patched:  [staged]
        review:   [approved, dropped]
        approved: [staged]
        staged:   [shipped]
  - id: approval-needs-review
    when:  {type: equals, field: stage, value: approved}
    check: {type: equals, object: "ticket:*", field: reviewed, value: true}
  - id: one-stage-at-a-time
    when:  [{type: changed, field: stage}, {type: equals, field: stage, value: approved}]
    check: {type: equals, object: "ticket:*", field: reviewed, value: true}
  - id: review-stands
    when:  {type: equals, field: reviewed, value: true, at: before}
    check: {not: {type: changed, object: "ticket:*", field: reviewed}}
never:
  - [{type: equals, object: "ticket:*", field: stage, value: shipped}, {type: equals, field: reviewed, value: false}]
