# A story world with no cast yet. Copy this file, or write `extends: narrative` in your own.
name: narrative
description: People, places, things, facts and plot threads, with the rules that a novelist expects.
prose: Write it as a short scene in the past tense, and add no event of your own.

types:
  char:
    description: A person, or any creature that acts.
    fields:
      alive:    {type: bool, default: true, ask: "Is {subject} alive?", says: "{subject} is alive: {value}",
                 reading: {happens: "Does {subject} die?", ends: "Does {subject} speak or act?", sure: 0.9}}
      location: {type: ref, to: loc, nullable: true, ask: "Where is {subject}?", says: "{subject} is at {value}",
                 reading: {happens: "Has {subject} gone to {value}?", holds: "Is {subject} at {value}?", offstage: true}}
      # What someone knows is true. What they believe need not be.
      knows:    {type: set, of: ref, to: fact, ask: "What has {subject} learned?", says: "{subject} knows that {value}",
                 reading: {happens: "Does {subject} learn that {value}?", holds: "Does {subject} already know that {value}?", among: {is_true: true}, sure: 0.66}}
      believes: {type: set, of: ref, to: fact, ask: "What does {subject} believe?", says: "{subject} believes that {value}",
                 reading: {happens: "Does {subject} come to believe that {value}?", among: {is_true: false}, offstage: true}}
      injuries: {type: set, of: text, ask: "What is {subject}'s injury?", says: "{subject} has {value}",
                 reading: {happens: "Is {subject} wounded?", sure: 0.95}}
      pronouns: {type: text, nullable: true}
  loc:
    description: A place.
  obj:
    description: A thing that can be held. While it is held, it is wherever its holder is.
    fields:
      holder:    {type: ref, to: char, nullable: true, ask: "Who has {subject}?", says: "{value} has {subject}",
                  reading: {happens: "Does {value} take or receive {subject}?", ends: "Is {subject} left lying somewhere?", holds: "Does {value} have {subject}?", sure: 0.63}}
      left_at:   {type: ref, to: loc, nullable: true, ask: "Where was {subject} left?", says: "{subject} was left at {value}",
                  reading: false}
      destroyed: {type: bool, ask: "Is {subject} destroyed?", says: "{subject} is destroyed: {value}",
                  reading: {happens: "Is {subject} destroyed?", ends: "Is {subject} whole and in use?", sure: 0.9}}
  fact:
    description: A statement that someone may know or believe. Its name is the statement.
    secret: {known_through: [knows, believes]}
    fields:
      is_true: {type: bool, default: true, hidden: true}
  thread:
    description: A promise to the reader, from its planting to its payoff.
    fields:
      status: {type: enum, values: [planted, developing, resolved, abandoned], default: planted, reading: false}
  clock:
    description: Story time, which rules may read.
    fields:
      chapter: {type: int, default: 1, reading: false}
      day:     {type: int, default: 1, reading: false}

entities:
  clock:story: {}

constraints:
  # It binds only where both places are known, so a story need not say where everyone stands.
  - id: hand-to-hand
    rule: Things change hands only between people in one place
    when:
      - {type: changed, field: holder}
      - {type: exists, field: holder.location}
      - {type: exists, field: holder.location, at: before}
    check: {type: equals, object: "obj:*", field: holder.location, value: {field: holder.location, at: before}}

  # The dead keep what they held, and it can be taken from them.
  - id: dead-take-nothing
    rule: The dead are given nothing
    when: [{type: changed, field: holder}, {type: exists, field: $id, at: before}]
    check: {type: not_equals, object: "obj:*", field: holder.alive, value: false}

  - id: death-is-final
    rule: The dead stay dead
    when: {type: equals, field: alive, value: false, at: before}
    check: {not: {type: changed, object: "char:*", field: alive}}

  # A body is carried by a transaction whose `operation` is move_body.
  - id: dead-stay-put
    rule: The dead do not travel
    when:
      - {type: equals, field: alive, value: false, at: before}
      - {type: exists, field: location, at: before}
      - {type: not_equals, field: $operation, value: move_body}
    check: {not: {type: changed, object: "char:*", field: location}}

  - id: dead-learn-nothing
    rule: The dead learn nothing
    when:
      - {any: [{type: changed, field: knows}, {type: changed, field: believes}]}
      - {type: exists, field: $id}
    check: {type: not_equals, object: "char:*", field: alive, value: false, at: before}

  - id: knowledge-is-true
    rule: What is false can be believed, not known
    check: {type: not_equals, object: "char:*", field: knows.is_true, value: false}

  - id: no-forgetting
    rule: What is known stays known
    severity: warning
    when: {type: exists, field: $id}
    check: {type: monotonic, object: "char:*", field: knows}

  - id: destroyed-stays-so
    rule: What is destroyed is gone for good
    when: {type: equals, field: destroyed, value: true, at: before}
    check:
      object: "obj:*"
      all:
        - {not: {type: changed, field: destroyed}}
        - {any: [{type: unchanged, field: holder}, {not: {type: exists, field: holder}}]}

  - id: thread-status
    rule: A thread is planted, may develop, and is resolved or abandoned
    check:
      type: transition
      object: "thread:*"
      field: status
      initial: planted
      allowed:
        planted:    [developing, resolved, abandoned, null]
        developing: [resolved, abandoned]
        abandoned:  [developing, null]

  - id: time-moves-on
    rule: Time only moves forward
    check: {object: "clock:*", all: [{type: monotonic, field: chapter}, {type: monotonic, field: day}]}

# What these rules should make impossible. `canonlog fuzz` looks for a way.
never:
  # A dead character is handed something.
  - - {type: changed, object: "obj:*", field: holder}
    - {type: exists, field: $id, at: before}
    - {type: equals, field: holder.alive, value: false}
  # Something passes straight from one place to another.
  - - {type: changed, object: "obj:*", field: holder}
    - {type: exists, field: holder.location}
    - {type: exists, field: holder.location, at: before}
    - {type: not_equals, field: holder.location, value: {field: holder.location, at: before}}
  # The dead rise.
  - [{type: equals, object: "char:*", field: alive, value: false, at: before}, {type: equals, field: alive, value: true}]
  # Someone knows what is false.
  - {object: "char:*", not: {type: not_equals, field: knows.is_true, value: false}}
  # A resolved thread is taken up again, or dropped.
  - [{type: equals, object: "thread:*", field: status, value: resolved, at: before}, {type: changed, field: status}]

# How `canonlog book` plans and writes in this domain.
book:
  form: a work of fiction
  planning: Give each person a proper name, and each part a want, an obstacle and a turn. Resolve every thread by the end.
  writing: Write a scene in the past tense, with action and dialogue.
  cast: {char: 3, loc: 2, clock: 0}
  fixed: [char.pronouns, fact.is_true]
  earned: [char.alive, char.believes, char.injuries, obj.left_at, obj.destroyed, thread.status]
  viewpoint: char
  chapter: clock:story.chapter
  loose_ends: {thread.status: [planted, developing]}
  example:
    premise: A bookseller is pressed by her nephew to give up the deeds of her shop.
    title: Paper Walls
    entities:
      char:orla:  {name: Orla, definition: A stooped bookseller of sixty with ink on her cuffs., pronouns: she/her}
      char:bede:  {name: Bede, definition: "Her nephew, a thin man who cannot keep still.", pronouns: he/him}
      loc:shop:   {name: the bookshop, definition: One damp room with a ladder and a stove.}
      obj:deeds:  {name: the deeds, definition: Three yellow sheets tied with tape.}
      fact:debt:  {name: Bede is deep in debt, definition: He has lost a fortune at cards.}
      thread:aid: {name: whether Orla will help Bede, definition: She swore never to pay for him again.}
    beat:
      opening: Orla is locking up the bookshop.
      instruction: Bede begs Orla for the deeds. She refuses, until he weeps, and then she hands them over.
      closing: Bede leaves with the deeds under his coat.
      entities: [char:orla, char:bede, loc:shop, obj:deeds]
      viewpoint: char:orla
      state_changes: [{field: holder, object: obj:deeds, to: char:bede}]
