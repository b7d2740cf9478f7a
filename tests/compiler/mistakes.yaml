# What an author wrote; then the code, the place within it, the message and any help.
# Checks and operands are written against the town of tests/support/given.py.

checks:
  - wrote: {type: equal, object: "char:*"}
    gets: [schema, '.type', '"equal" is not a known type', 'did you mean "equals"?']
  - wrote: {type: exists, object: "char:*", feild: gold}
    gets: [schema, '.feild', 'unknown key "feild"', 'did you mean "field"?']
  - wrote: {object: "char:*", field: gold}
    gets: [schema, '', 'a check needs a "type", or one of any, all and not']
  - wrote: {type: exists, object: "char:*"}
    gets: [schema, '', 'exists needs "field"']
  - wrote: {type: range, object: "char:*", field: gold}
    gets: [schema, '', 'range needs "min" or "max"']
  - wrote: {type: in, object: "char:*", field: gold, value: [1]}
    gets: [schema, '.value', 'in takes no "value"', 'did you mean "values"?']
  - wrote: {type: count, max: 1}
    gets: [schema, '', 'count needs "object"']
  - wrote: {type: count, object: "char:*", field: tags, max: 1}
    gets: [schema, '.field', 'count takes no "field": it counts entities', 'for each entity, use type: range on {size: SET} or {count: GLOB, by: REF_FIELD}']
  - wrote: {type: count, object: "char:*", value: 1, max: 1}
    gets: [schema, '.max', 'a count with a value takes no "max"', 'choose from ["type", "object", "at", "where", "value"]']
  - wrote: {type: count, object: "chr:*", max: 1}
    gets: [unknown-type, '.object', '"chr:*" fits no type', 'did you mean "char:*"?']
  - wrote: {object: "char:*", field: gold, not: {type: exists, field: gold}}
    gets: [schema, '.field', '"not" takes no "field"', 'choose from ["not", "object", "at"]']
  - wrote: {type: exists, field: gold}
    gets: [schema, '.field', 'the check does not say of which entity', 'add "object": ID or glob']
  - wrote: {type: exists, object: char, field: gold}
    gets: [unknown-object, '.object', 'char is a type', 'write "char:*" for all of them']
  - wrote: {any: [{type: exists, object: Anne, field: gold}]}
    gets: [unknown-object, '.any[0].object', 'there is no entity "Anne"', 'did you mean char:ann?']
  - wrote: {not: {type: exists, object: "chr:ann", field: gold}}
    gets: [unknown-type, '.not.object', 'there is no type "chr"', 'did you mean "char"?']
  - wrote: {object: "char:*", all: [{type: exists, object: "obj:*", field: price}]}
    gets: [schema, '.all[0].object', 'obj:* is a second glob in one rule', 'to speak of other entities, use a path, or {count: GLOB, where: CHECK}']
  - wrote: {type: exists, object: "char:*", field: golds}
    gets: [unknown-field, '.field', 'char has no field "golds"', 'did you mean "gold"?']
  - wrote: {type: exists, object: "*o*:*", field: holdr}
    gets: [unknown-field, '.field', 'obj or loc or clock has no field "holdr"', 'did you mean "holder"?']
  - wrote: {type: exists, object: "char:*", field: location.capcity}
    gets: [unknown-field, '.field', 'loc has no field "capcity"', 'did you mean "capacity"?']
  - wrote: {type: exists, object: "char:*", field: $who}
    gets: [unknown-field, '.field', '"$who" cannot be a field']
  - wrote: {type: exists, object: "char:*", field: gold.name}
    gets: [wrong-type, '.field', 'gold is not a reference, so a path cannot go through it']
  - wrote: {type: exists, object: "char:*", field: "*"}
    gets: [schema, '.field', '"*" goes only with changed and unchanged']
  - wrote: {type: equals, object: "char:*", field: gold, value: {field: "*"}}
    gets: [schema, '.value.field', '"*" goes only with changed and unchanged']
  - wrote: {type: equals, object: "char:*", field: gold, value: "7"}
    gets: [wrong-type, '.value', 'gold takes a whole number of at most 64 bits, not "7"']
  - wrote: {type: equals, object: "char:*", field: gold, value: [1]}
    gets: [wrong-type, '.value', 'gold is not a set, so it is never a list', 'to allow several values, use type: in']
  - wrote: {type: equals, object: "char:*", field: tags, value: a}
    gets: [wrong-type, '.value', 'tags is a set, so it is never "a"', 'to test for one member, use type: contains']
  - wrote: {type: equals, object: "char:*", field: tags, value: [1]}
    gets: [wrong-type, '.value', 'tags takes text, not 1']
  - wrote: {type: equals, object: "char:*", field: location, value: "obj:key"}
    gets: [wrong-type, '.value', 'obj:key is not of type loc']
  - wrote: {type: equals, object: "char:*", field: $id, value: "obj:key"}
    gets: [wrong-type, '.value', 'obj:key is not of type char']
  - wrote: {type: equals, field: $by, value: 1}
    gets: [wrong-type, '.value', '$by takes text, not 1']
  - wrote: {type: in, object: "char:*", field: gold, values: [{a: 1}]}
    gets: [wrong-type, '.values', '{"a": 1} is not a value that a field can hold']
  - wrote: {type: in, object: "char:*", field: tags, values: [1]}
    gets: [wrong-type, '.values', 'tags takes text, not 1']
  - wrote: {type: contains, object: "char:*", field: title, value: a}
    gets: [wrong-type, '.field', 'title is not a set, so it has no members', 'text is never searched']
  - wrote: {type: contains, object: "char:*", field: tags, value: [a]}
    gets: [schema, '.value', 'contains takes one member, not a list', 'combine several with any or all']
  - wrote: {type: contains, object: "char:*", field: tags, value: 1}
    gets: [wrong-type, '.value', 'tags takes text, not 1']
  - wrote: {type: range, object: "char:*", field: tags, min: 1}
    gets: [wrong-type, '.field', 'range needs a number or a date, and tags is neither']
  - wrote: {type: range, object: "char:*", field: born, max: 1}
    gets: [wrong-type, '.max', 'born takes a date written YYYY-MM-DD, not 1']
  - wrote: {type: range, object: "char:*", field: gold, min: 2, max: 1}
    gets: [schema, '', 'nothing is from 2 to 1']
  - wrote: {type: monotonic, object: "char:*", field: mood}
    gets: [wrong-type, '.field', 'monotonic needs a number or a date, and mood is neither']
  - wrote: {type: changed, object: "char:*", field: gold, at: before}
    gets: [schema, '', 'changed reads both states, so it cannot be at: before']
  - wrote: {type: transition, object: "char:*", field: gold, allowed: {x: []}}
    gets: [wrong-type, '.allowed.x', 'gold takes a whole number of at most 64 bits, not "x"']
  - wrote: {type: transition, object: "char:*", field: title, allowed: {x: [1]}}
    gets: [wrong-type, '.allowed.x', 'title takes text, not 1']
  - wrote: {type: transition, object: "char:*", field: title, allowed: {}, initial: 1}
    gets: [wrong-type, '.initial', 'title takes text, not 1']
  - wrote: {type: unique, object: Bo, field: gold}
    gets: [schema, '', 'unique needs a glob as its "object"']
  - wrote: {type: unique, object: "char:*"}
    gets: [schema, '', 'unique needs "field"']
  - wrote: {type: unique, object: "char:*", field: gold, at: before}
    gets: [schema, '.field', 'unique needs a field or a path, read as it is now']
  - wrote: {type: unique, object: "char:*", field: {size: tags}}
    gets: [schema, '.field', 'unique needs a field or a path, read as it is now']
  - wrote: {type: unique, object: "char:*", field: golds}
    gets: [unknown-field, '.field', 'char has no field "golds"', 'did you mean "gold"?']

operands:
  - wrote: {at: before}
    gets: [schema, '', 'an operand needs one of field, size, sum, product, count, total']
  - wrote: {size: tags, by: holder}
    gets: [schema, '.by', 'the operand size takes no "by"', 'choose from ["size", "at", "object"]']
  - wrote: {size: title}
    gets: [wrong-type, '.size', 'title is not a set, so it has no size']
  - wrote: {sum: [1, title]}
    gets: [wrong-type, '.sum[1]', 'title is not a number']
  - wrote: {product: [scores]}
    gets: [wrong-type, '.product[0]', 'scores is not a number']
  - wrote: {sum: [true]}
    gets: [wrong-type, '.sum[0]', 'a sum or a count takes a decimal such as "19.99", of at most 60 digits, not true']
  - wrote: {total: gold}
    gets: [schema, '.over', 'a total needs "over", a glob']
  - wrote: {total: title, over: "char:*"}
    gets: [wrong-type, '.total', 'title is not a number']
  - wrote: {count: "ob:*"}
    gets: [unknown-type, '.count', '"ob:*" fits no type', 'did you mean "obj:*"?']
  - wrote: {count: "obj:*", by: price}
    gets: [wrong-type, '.by', 'price is not a reference, so a path cannot go through it']
  - wrote: {count: "obj:*", object: Bo}
    gets: [schema, '.object', 'a count or total takes "object" only with "by"']
  - wrote: {count: "obj:*", where: {type: changed, field: price}}
    gets: [schema, '.where', 'the inside of a count or total reads one state alone', 'put at: before on the count or total itself']
  - wrote: {count: "obj:*", where: [{type: exists, field: price, at: before}]}
    gets: [schema, '.where[0].at', 'the inside of a count or total reads one state alone', 'put at: before on the count or total itself']
  - wrote: {count: "obj:*", where: {type: exists, field: $by}}
    gets: [unknown-field, '.where.field', '"$by" cannot be a field']

documents:
  - wrote: {constraint: []}
    gets: [schema, 'constraint', 'unknown key "constraint"', 'did you mean "constraints"?']
  - wrote: {types: {a.b: }}
    gets: [schema, 'types.a.b', '"a.b" cannot be the name of a type or a field', 'use no spaces and none of . : * ?, and do not start with $']
  - wrote: {types: {a: {fields: {$x: {type: int}}}}}
    gets: [schema, 'types.a.fields.$x', '"$x" cannot be the name of a type or a field', 'use no spaces and none of . : * ?, and do not start with $']
  - wrote: {types: {a: {fields: {id: {type: int}}}}}
    gets: [schema, 'types.a.fields.id', 'a field cannot be called "id"', 'that key is taken in "creates"']
  - wrote: {types: {a: {fields: {f: {type: int, of: int}}}}}
    gets: [schema, 'types.a.fields.f.of', '"of" goes only with type: set or list']
  - wrote: {types: {a: {fields: {f: {type: int, to: a}}}}}
    gets: [schema, 'types.a.fields.f.to', '"to" goes only with a ref, or a set of them']
  - wrote: {types: {a: {fields: {f: {type: enum}}}}}
    gets: [schema, 'types.a.fields.f.values', 'an enum, and nothing else, has "values"']
  - wrote: {types: {a: {fields: {f: {type: enum, values: [null]}}}}}
    gets: [wrong-type, 'types.a.fields.f.values', 'an enum takes text, a number, true, false, or a list of these, not null']
  - wrote: {types: {car: {fields: {f: {type: ref, to: cart}}}}}
    gets: [unknown-type, 'types.car.fields.f.to', 'there is no type "cart"', 'did you mean "car"?']
  - wrote: {types: {a: {fields: {f: {type: bool, default: no}}}}}
    gets: [wrong-type, 'types.a.fields.f.default', 'f takes true or false, not "no"']
  - wrote: {types: {a: {secret: {known_through: know}, fields: {knows: {type: ref}}}}}
    gets: [unknown-field, 'types.a.secret.known_through', 'no type has a reference field "know"', 'did you mean "knows"?']
  - wrote: {constraints: [{id: a}, {id: a}]}
    gets: [duplicate-id, 'constraints[1].id', 'two constraints are called "a"']
  - wrote: {constraints: [{id: a, when: {type: exists, field: f}}]}
    gets: [schema, 'constraints[0].when', 'a constraint with "when" needs a "check"']
  - wrote: {constraints: [{id: a, check: {type: range, object: a:1, field: f, min: x}}]}
    gets: [schema, 'constraints[0].check', 'the bound "x" is neither a number nor a date']
  - wrote: {constraints: [{id: a, when: [{type: exists}], check: {type: count, object: "*", max: 1}}]}
    gets: [schema, 'constraints[0].when[0]', 'exists needs "field"']
  - wrote: {assertions: {a: {type: exists}}}
    gets: [schema, 'assertions.a', 'exists needs "field"']
  - wrote: {never: [[{type: exists, object: a:1, field: f}, {type: exists}]]}
    gets: [schema, 'never[0][1]', 'exists needs "field"']
  - wrote: {never: [[]]}
    gets: [schema, 'never[0]', 'a claim needs at least one check']
  - wrote: {severity: {stale-form: warning}}
    gets: [schema, 'severity.stale-form', 'the severity of "stale-form" cannot be set here', 'did you mean "stale-from"?']
  - wrote: {entities: {ann: }}
    gets: [schema, 'entities.ann', '"ann" is not an ID', 'write type:name, without * or ?, in at most 200 characters']
