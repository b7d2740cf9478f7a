# Claims about the town of tests/support/given.py, and the most edits that each should take.
- edits: 1
  claim: {type: range, object: "char:*", field: gold, max: -1}
- edits: 1
  claim: {type: range, object: Bo, field: born, min: 2040-01-01}
- edits: 2
  claim: {type: equals, object: Bo, field: tags, value: [a, b]}
- edits: 3
  claim: {type: range, object: Bo, field: {size: scores}, min: 3}
- edits: 1
  claim: {type: equals, object: key, field: holder.location.capacity, value: 7}
- edits: 1
  claim: {not: {type: unique, object: "char:*", field: gold}}
- edits: 2
  claim: {type: count, object: "obj:*", min: 3}
- edits: 3
  claim: {type: count, object: "loc:*", max: 1}
- edits: 4
  claim: {type: count, object: "char:*", min: 2, where: [{type: equals, field: mood, value: angry}, {type: equals, field: alive, value: false}]}
- edits: 1
  claim: {type: range, object: inn, field: {count: "char:*", by: location}, min: 3}
- edits: 2
  claim: {type: exists, object: "char:dee", field: title}
- edits: 2
  claim: [{type: equals, object: "char:*", field: mood, value: wary}, {type: exists, field: title}]
- edits: 2
  claim: [{type: equals, object: "char:*", field: mood, value: wary}, {type: exists, object: "obj:*", field: name}]
- edits: 1
  claim: [{type: changed, object: Bo, field: gold}, {type: equals, field: $operation, value: rob}]
