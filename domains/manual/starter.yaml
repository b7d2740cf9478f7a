# A technical manuscript with no subject yet. Copy this file, or write `extends: manual` in your own.
name: manual
description: Terms, variables and arguments, each defined once and introduced before it is used.
prose: Write it as a short paragraph of exposition, and define nothing else.

types:
  term:
    description: A word or phrase of the subject. Its definition is the one that the text keeps to.
    fields:
      introduced: {type: bool, default: false, says: "the text defines {subject}", reading: {happens: "Does the text define {subject}?"}}
      builds_on:  {type: set, of: ref, to: [term, var], says: "{subject} builds on {value}", reading: false}
  var:
    description: A quantity or a setting.
    fields:
      introduced: {type: bool, default: false, says: "the text defines {subject}", reading: {happens: "Does the text define {subject}?"}}
      builds_on:  {type: set, of: ref, to: [term, var], says: "{subject} builds on {value}", reading: false}
      symbol:     {type: text, nullable: true, ask: "What symbol stands for {subject}?", says: "{subject} is written {value}"}
      unit:       {type: text, nullable: true, ask: "What is the unit of {subject}?", says: "{subject} is measured in {value}"}
  arg:
    description: A claim that the text argues for. Its name is the claim.
    fields:
      introduced:  {type: bool, default: false, says: "the text claims that {subject}", reading: {happens: "Does the text claim that {subject}?"}}
      builds_on:   {type: set, of: ref, to: [term, var, arg], says: "the claim that {subject} builds on {value}", reading: false}
      established: {type: bool, default: false, says: "the text gives reasons why {subject}", reading: {happens: "Does the text give reasons why {subject}?"}}

constraints:
  - id: introduced-before-use
    rule: Whatever something builds on is introduced first
    for: "*"
    when: introduced
    check: all(base.introduced for base in builds_on)

  - id: introduced-once
    rule: What is introduced stays so
    for: "*"
    when: before(introduced)
    check: introduced

  - id: one-definition
    rule: A definition does not change once it is introduced
    for: "*"
    when: before(introduced)
    check: definition == before(definition)

  - id: one-notation
    rule: A variable keeps the symbol and unit that it was introduced with
    for: var
    when: before(introduced)
    check: symbol == before(symbol) and unit == before(unit)

  - id: one-meaning-per-symbol
    rule: No two variables share a symbol
    for: var
    check: {type: unique, field: symbol}

  - id: claimed-before-established
    rule: An argument is introduced before it is established
    for: arg
    when: established
    check: introduced

  - id: premises-first
    rule: An argument is established only after the arguments that it builds on
    for: arg
    when: established
    check: all(base.established != False for base in builds_on)

# What these rules should make impossible. `canonlog fuzz` looks for a way.
never:
  # A term is introduced before what it builds on.
  - rests_on: introduced-before-use
    claim: any(t.introduced and any(not base.introduced for base in t.builds_on) for t in term)
  # A term is redefined.
  - rests_on: one-definition
    claim: any(before(t.introduced) and t.definition != before(t.definition) for t in term)
  # Two variables share a symbol.
  - rests_on: one-meaning-per-symbol
    claim: {not: {type: unique, object: "var:*", field: symbol}}

# How `canonlog book` plans and writes in this domain.
book:
  form: a technical book
  planning: >-
    Go from the simple to the hard. List every term that the reader would not know, introduce each once, and establish
    every argument by the end. Choose one running example, and repeat its names and values in each part that uses it.
  writing: >-
    Explain in the present tense, with a concrete example, and with working code if the subject has any. Keep to the
    definitions given. Define a term where it first comes, and never again. Use no other jargon without explaining it.
  markdown: true
  cast: {term: 6, var: 2}
  fixed: [term.builds_on, var.builds_on, var.symbol, var.unit, arg.builds_on]
  earned: [term.introduced, var.introduced, arg.introduced, arg.established]
  first_use: introduced
  loose_ends: {term.introduced: [false], var.introduced: [false], arg.established: [false]}
  example:
    premise: How to bake a plain loaf, for beginners.
    title: A First Loaf
    entities:
      term:yeast:    {name: yeast, definition: A fungus that turns sugar into gas.}
      term:proving:  {name: proving, definition: Leaving shaped dough to rise.}
      var:hydration: {name: hydration, definition: The weight of water for each weight of flour., symbol: h, unit: percent}
      arg:slow:      {name: a slow rise gives more flavour, definition: Acids need hours to form.}
    beat:
      opening: A flat loaf has usually met water that was too hot.
      instruction: Define yeast, and show with one loaf how warmth speeds it up and heat kills it.
      closing: Warmth is not enough, for yeast also needs time.
      entities: [term:yeast]
      state_changes: [{field: introduced, object: term:yeast, to: true}]
