# shortest: 5. A secret passes only from someone's confidant, in the same place.
types:
  spy:
    fields:
      city:      {type: ref, to: city}
      confidant: {type: ref, to: spy, nullable: true}
      knows:     {type: set, of: ref, to: fact}
  city: {}
  fact: {secret: {known_through: knows}}
entities:
  {city:rome: {}, city:oslo: {}, city:lima: {}, city:baku: {}, fact:code: {}, fact:gossip: {}, fact:rumour: {}, fact:plan: {},
   spy:chief: {city: rome, knows: [code, plan]},
   spy:aide:  {city: rome, confidant: chief},
   spy:clerk: {city: oslo, confidant: aide},
   spy:mole:  {city: lima, confidant: clerk},
   spy:x: {city: baku, confidant: y, knows: [gossip]}, spy:y: {city: baku, confidant: x},
   spy:z: {city: lima, confidant: mole}, spy:w: {city: oslo, confidant: chief}}
constraints:
  - {id: nobody-new, check: {type: unchanged, object: "spy:*", field: $id}}
  - {id: loyal, check: {not: {type: changed, object: "spy:*", field: confidant}}}
  - id: told-in-person
    when:
      - {type: changed, field: knows}
      - {type: not_contains, field: knows, value: fact:code, at: before}
      - {type: contains, field: knows, value: fact:code}
    check:
      object: "spy:*"
      all:
        - {type: contains, field: confidant.knows, value: fact:code}
        - {type: equals, field: city, value: {field: confidant.city}}
never:
  - {type: contains, object: spy:mole, field: knows, value: fact:code}
