# shortest: 6. An open domain: five levers in order, the last by a named operation, then the gate.
entities:
  lever:1: {up: false}
  lever:2: {up: false, after: lever:1}
  lever:3: {up: false, after: lever:2}
  lever:4: {up: false, after: lever:3}
  lever:5: {up: false, after: lever:4}
  lever:6: {up: false, after: lever:7}
  lever:7: {up: false, after: lever:6}
  gate:main: {open: false}
  cat:tom: {naps: 3, likes: [fish]}
  cat:tib: {naps: 1}
constraints:
  - {id: nothing-comes-or-goes, check: {type: unchanged, object: "*", field: $id}}
  - {id: wired, check: {not: {type: changed, object: "lever:*", field: after}}}
  - id: in-order
    when:  [{type: changed, field: up}, {type: exists, field: after}]
    check: {type: equals, object: "lever:*", field: after.up, value: true}
  - id: stiff
    when:  {type: changed, object: lever:5, field: up}
    check: {type: equals, field: $operation, value: heave}
  - id: gate
    when:  {type: changed, object: gate:main, field: open}
    check: {type: equals, object: lever:5, field: up, value: true}
never:
  - {type: equals, object: gate:main, field: open, value: true}
