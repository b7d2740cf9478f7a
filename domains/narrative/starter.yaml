# A story world with no cast yet. Copy this file, or write `extends: narrative` in your own.
name: narrative
description: People, places, things, facts and plot threads, with the verbs and rules that a novelist expects.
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
    fields:
      inside: {type: ref, to: loc, nullable: true, says: "{subject} is inside {value}", reading: false}
      # Every place that it is inside. Someone who is only said to be at the inn may well be in its cellar.
      within: {type: set, of: ref, to: loc, reading: false,
               derived: "[p for p in [inside, inside.inside, inside.inside.inside, inside.inside.inside.inside] if p]"}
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

actions:
  go:
    description: Someone goes to a place.
    words: [come, arrive, enter, return, move, walk, run, ride, climb, flee, travel, follow, join, carry, bring]
    example: Ben shows up at the barn.
    params:
      who: {type: ref, to: char}
      to:  {type: ref, to: loc}
    do: who.location = to

  give:
    description: Someone hands a thing to another.
    words: [hand, pass, lend, sell, return, deliver, receive]
    example: Ada hands Ben the kettle.
    params:
      giver:    {type: ref, to: char}
      thing:    {type: ref, to: obj}
      receiver: {type: ref, to: char}
    do: |
      assert giver.alive, "The dead give nothing"
      if not thing.holder:
          take(giver, thing)
      assert thing.holder == giver, "Nobody can give what they do not have"
      thing.holder = receiver

  take:
    description: Someone picks up a thing, or takes it from another.
    words: [pick, lift, grab, seize, snatch, steal, rob, get, accept, receive]
    example: Cole seized Ada's kettle.
    params:
      who:   {type: ref, to: char}
      thing: {type: ref, to: obj}
    do: |
      thing.holder = who
      thing.left_at = None

  drop:
    description: Someone puts a thing down, and leaves it there.
    words: [put, place, set, lay, leave, hang, hide, abandon, discard]
    example: Cole leaves the kettle on a shelf.
    params:
      who:   {type: ref, to: char}
      thing: {type: ref, to: obj}
    do: |
      assert thing.holder == who, "Nobody can put down what they do not have"
      thing.holder = None
      thing.left_at = who.location

  tell:
    description: Someone tells another a fact, or a lie.
    words: [say, inform, reveal, confide, confess, warn, convince, persuade, lie]
    example: Ben warns Ada that the bridge is out.
    params:
      speaker:  {type: ref, to: char}
      listener: {type: ref, to: char}
      fact:     {type: ref, to: fact}
    do: |
      assert speaker.alive, "The dead tell nothing"
      here = speaker.location
      there = listener.location
      if here and there and here not in there.within and there not in here.within:
          assert listener.location == speaker.location, "A listener must be there to hear"
      if fact.is_true:
          if not before(fact.id):   # It is new to the story, so the speaker must have known it.
              learn(speaker, fact)
          assert fact in speaker.knows, "Nobody can tell a truth that they do not know"
      learn(listener, fact)

  learn:
    description: Someone finds out a fact, or comes to believe it.
    words: [find, discover, hear, overhear, read, realize, realise, believe]
    example: Ben realizes that the well is dry.
    params:
      who:  {type: ref, to: char}
      fact: {type: ref, to: fact}
    do: |
      if fact.is_true:
          who.knows += fact
      else:
          who.believes += fact

  wound:
    description: Someone is hurt.
    words: [hurt, injure, cut, break]
    params:
      who:    {type: ref, to: char, description: The one hurt.}
      injury: {type: text}
    do: who.injuries += injury

  heal:
    description: Someone's injuries mend.
    words: [recover, cure]
    params:
      who: {type: ref, to: char}
    do: who.injuries = []

  die:
    description: Someone dies, or is killed.
    words: [kill, murder, slay, execute, dead]
    example: Ada murders Cole.
    params:
      who: {type: ref, to: char}
    do: |
      assert who.alive, "Nobody dies twice"
      who.alive = False

  destroy:
    description: A thing is broken, burned or otherwise destroyed.
    words: [break, burn, tear, smash, shatter, crush, melt, rip, snap]
    example: Ada hurls the kettle into a furnace.
    params:
      thing: {type: ref, to: obj}
    do: |
      thing.destroyed = True
      thing.holder = None
      thing.left_at = None

  time_passes:
    description: Days go by.
    words: [day, night, morning, week, fortnight, month, year]
    example: A night goes by.
    params:
      days: {type: int, default: 1}
    do: clock["story"].day += days

triggers:
  - id: picked-up
    rule: What someone picks up no longer lies where it was left
    for: obj
    when: changed(holder) and holder and left_at and not changed(left_at)
    do: left_at = None

constraints:
  # These two bind only where both places are known, so a story need not say where everyone stands.
  - id: hand-to-hand
    rule: Things change hands only between people in one place
    for: obj
    when:
      - changed(holder) and holder.location and before(holder).location
      - holder.location not in before(holder).location.within
      - before(holder).location not in holder.location.within
    check: holder.location == before(holder).location

  - id: within-reach
    rule: A thing is picked up only where it lies
    for: obj
    when:
      - changed(holder) and holder.location and not before(holder) and (left_at or at_start(left_at))
      - holder.location not in (left_at or at_start(left_at)).within
      - (left_at or at_start(left_at)) not in holder.location.within
    check: holder.location == (left_at or at_start(left_at))

  - id: held-or-left
    rule: A thing is never both held and left somewhere
    for: obj
    when: holder
    check: left_at == None

  - id: places-nest
    rule: No place is inside itself, or inside more than four others
    for: loc
    check: inside.inside.inside.inside.inside == None

  # The dead keep what they held, and it can be taken from them.
  - id: dead-take-nothing
    rule: The dead are given nothing
    for: obj
    when: changed(holder) and before(self)
    check: holder.alive != False

  - id: death-is-final
    rule: The dead stay dead
    for: char
    when: before(alive) == False
    check: not changed(alive)

  # A body is carried by a transaction whose `operation` is move_body.
  - id: dead-stay-put
    rule: The dead do not travel
    for: char
    when: before(alive) == False and before(location) and operation != "move_body"
    check: not changed(location)

  - id: dead-learn-nothing
    rule: The dead learn nothing
    for: char
    when: (changed(knows) or changed(believes)) and self.id
    check: before(alive) != False

  - id: knowledge-is-true
    rule: What is false can be believed, not known
    for: char
    check: all(fact.is_true for fact in knows)

  - id: no-forgetting
    rule: What is known stays known
    severity: warning
    for: char
    when: self.id
    check: {type: monotonic, field: knows}

  - id: destroyed-stays-so
    rule: What is destroyed is gone for good
    for: obj
    when: before(destroyed)
    check: not changed(destroyed) and not (changed(holder) and holder)

  - id: thread-status
    rule: A thread is planted, may develop, and is resolved or abandoned
    for: thread
    check:
      type: transition
      field: status
      initial: planted
      allowed:
        planted:    [developing, resolved, abandoned, null]
        developing: [resolved, abandoned]
        abandoned:  [developing, null]

  - id: time-moves-on
    rule: Time only moves forward
    for: clock
    when: before(self)
    check: chapter >= before(chapter) and day >= before(day)

# What these rules should make impossible. `canonlog fuzz` looks for a way.
never:
  # A dead character is handed something.
  - rests_on: dead-take-nothing
    claim: any(before(o.id) and changed(o.holder) and o.holder.alive == False for o in obj)
  # Something passes straight between two places, neither of which is inside another.
  - rests_on: hand-to-hand
    claim: >
      any(changed(o.holder) and o.holder.location != before(o.holder).location for o in obj
          if o.holder.location and not o.holder.location.inside
          if before(o.holder).location and not before(o.holder).location.inside)
  # The dead rise.
  - rests_on: death-is-final
    claim: any(before(c.alive) == False and c.alive for c in char)
  # Someone knows what is false.
  - rests_on: knowledge-is-true
    claim: any(any(not fact.is_true for fact in c.knows) for c in char)
  # A resolved thread is taken up again, or dropped.
  - rests_on: thread-status
    claim: any(before(t.status) == "resolved" and changed(t.status) for t in thread)
  # Something is both held and left somewhere.
  - rests_on: held-or-left
    claim: any(o.holder and o.left_at for o in obj)

# How `canonlog book` plans and writes in this domain.
book:
  form: a work of fiction
  planning: >-
    Give each person a proper name, and make each secret a fact. Give each part a want, an obstacle and a turn that
    follows from someone's choice and costs them something. Plant early what the end needs, reveal nothing twice, and
    resolve every thread. Say on what day and where each part happens. A beat is one scene, unlike its neighbours in
    kind and mood.
  writing: >-
    Write a scene in the past tense, close to its viewpoint, with action and dialogue. Give each speaker a want and a
    voice of their own, and let them leave things unsaid. Show feeling through what is done and noticed. Choose the
    particular and the unexpected, and let there be wit. Do not recap, describe anyone a second time, or reuse an
    earlier image or gesture. Avoid stock turns such as "not this, but that". End on a deed or a line, never on a moral.
  cast: {char: 3, loc: 2, obj: 2, fact: 2, clock: 0}
  # `loc.inside` is both, and so left to the author: a small model would nest places at random.
  fixed: [char.pronouns, fact.is_true, loc.inside]
  earned: [char.alive, char.believes, char.injuries, loc.inside, obj.left_at, obj.destroyed, thread.status]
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
      actions: [{name: give, args: {giver: char:orla, thing: obj:deeds, receiver: char:bede}}]
