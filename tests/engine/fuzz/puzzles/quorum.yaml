# shortest: 6. A payment needs two votes, which only trained members cast, once the poll is open.
types:
  member:
    fields:
      trained: {type: bool, default: false}
      backs:   {type: ref, to: payment, nullable: true}
      desk:    {type: int, default: 0}
  payment:
    fields:
      status: {type: enum, values: [draft, polling, paid, void], default: draft}
entities:
  {member:a: {}, member:b: {}, member:c: {}, member:d: {}, member:e: {}, member:f: {}, member:g: {}, member:h: {},
   payment:1: {}, payment:2: {}, payment:3: {status: void}, payment:4: {}}
constraints:
  - {id: nothing-comes-or-goes, check: {type: unchanged, object: "*", field: $id}}
  - id: flow
    check: {type: transition, object: "payment:*", field: status, allowed: {draft: [polling, void], polling: [paid, void]}}
  - id: voting
    when:  [{type: changed, field: backs}, {type: exists, field: backs}]
    check: {object: "member:*", all: [{type: equals, field: trained, value: true}, {type: equals, field: backs.status, value: polling}]}
  - id: quorum
    when:  {type: equals, field: status, value: paid}
    check: {type: range, object: "payment:*", field: {count: "member:*", by: backs}, min: 2}
never:
  - {type: equals, object: payment:2, field: status, value: paid}
