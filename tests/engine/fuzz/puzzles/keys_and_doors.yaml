# shortest: 6. The hero must fetch a key from the cellar, come back, and unlock the vault.
types:
  room:
    fields:
      exits:  {type: set, of: ref, to: room}
      locked: {type: bool, default: false}
      key:    {type: ref, to: item, nullable: true}
      door_in: {type: ref, to: room, nullable: true}
  person:
    fields:
      at:   {type: ref, to: room}
      mood: {type: enum, values: [glad, glum, grim], default: glad}
  item:
    fields:
      lies:   {type: ref, to: room}
      holder: {type: ref, to: person, nullable: true}
entities:
  room:yard:    {exits: [hall, stable, garden]}
  room:stable:  {exits: [yard, loft]}
  room:loft:    {exits: [stable]}
  room:garden:  {exits: [yard, pond]}
  room:pond:    {exits: [garden]}
  room:hall:    {exits: [yard, cellar, vault, study]}
  room:study:   {exits: [hall], locked: true, key: item:quill, door_in: hall}
  room:cellar:  {exits: [hall]}
  room:vault:   {exits: [hall], locked: true, key: item:iron, door_in: hall}
  person:hero:  {at: yard}
  person:groom: {at: loft}
  person:maid:  {at: pond}
  person:cook:  {at: pond}
  item:iron:    {lies: cellar}
  item:quill:   {lies: study}
  item:rope:    {lies: loft}
  item:rake:    {lies: garden}
  item:lamp:    {lies: hall}
  item:boot:    {lies: pond}
constraints:
  - {id: nothing-comes-or-goes, check: {type: unchanged, object: "*", field: $id}}
  - id: fixed-map
    check:
      object: "room:*"
      all: [{not: {type: changed, field: exits}}, {not: {type: changed, field: key}}, {not: {type: changed, field: door_in}}]
  - {id: fixed-items, check: {not: {type: changed, object: "item:*", field: lies}}}
  - id: walk
    when: {type: changed, field: at}
    check:
      object: "person:*"
      all:
        - {type: contains, field: at.exits, at: before, value: {field: at, at: after}}
        - {type: equals, field: at.locked, value: false}
  - id: pick-up
    when: [{type: changed, field: holder}, {type: exists, field: holder}]
    check: {type: equals, object: "item:*", field: holder.at, value: {field: lies}}
  - id: unlock
    when: {type: changed, field: locked}
    check:
      object: "room:*"
      all: [{type: exists, field: key.holder}, {type: equals, field: key.holder.at, value: {field: door_in}}]
never:
  - {type: equals, object: person:hero, field: at, value: room:vault}
