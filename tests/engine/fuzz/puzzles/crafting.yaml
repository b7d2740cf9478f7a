# shortest: 6. Each thing is made from others, and the forge must be lit by someone who has flint.
types:
  smith:
    fields:
      has:   {type: set, values: [wood, ore, flint, wool, fish, coal, ingot, sword, net, cloak, crown]}
      title: {type: text, nullable: true}
  forge:
    fields:
      lit:    {type: bool, default: false}
      keeper: {type: ref, to: smith}
entities:
  {smith:a: {}, smith:b: {}, smith:c: {}, smith:d: {}, smith:e: {}, forge:1: {keeper: smith:c}}
constraints:
  - {id: nothing-comes-or-goes, check: {type: unchanged, object: "*", field: $id}}
  - {id: one-keeper, check: {type: unchanged, object: "forge:*", field: keeper}}
  - id: lighting
    when:  {type: changed, field: lit}
    check: {type: contains, object: "forge:*", field: keeper.has, value: flint}
  - id: ingot
    when:  {type: contains, field: has, value: ingot}
    check: {object: "smith:*", all: [{type: contains, field: has, value: ore}, {type: equals, object: forge:1, field: lit, value: true}]}
  - id: sword
    when:  {type: contains, field: has, value: sword}
    check: {object: "smith:*", at: before, all: [{type: contains, field: has, value: ingot}, {type: contains, field: has, value: wood}]}
never:
  - {type: contains, object: smith:a, field: has, value: sword}
