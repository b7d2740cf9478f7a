# A game with no cast yet. Write `extends: adventure`, add entities, and name one as `play.player`.
name: adventure
description: A game of places, locks, fights, trade, secrets and quests against the clock.
prose: Write in the second person and the present tense, in 60 to 160 words. Be concrete, and let people speak.

types:
  char:
    description: A person, or any creature that acts.
    fields:
      location: {type: ref, to: loc, nullable: true, says: "{subject} is at {value}",
        description: "Where it is."}
      alive: {type: bool, default: true, says: "{subject} is alive: {value}",
        description: "False for a corpse."}
      hp: {type: int, default: 6, says: "{subject} has {value} hp",
        description: "Hit points."}
      max_hp: {type: int, default: 6, hidden: true,
        description: "The most that healing restores."}
      gold: {type: int, default: 0, says: "{subject} has {value} gold",
        description: "Its purse."}
      skill: {type: int, default: 0, hidden: true,
        description: "Added to every d20."}
      armour: {type: int, default: 10, hidden: true,
        description: "What an attack must reach."}
      damage: {type: text, default: 1d2, hidden: true,
        description: "Dice for a blow with no weapon."}
      hostile: {type: bool, default: false, says: "{subject} is hostile: {value}",
        description: "It strikes the player each turn."}
      lurking: {type: bool, default: false, hidden: true,
        description: "Unseen until it strikes."}
      knows: {type: set, of: ref, to: fact, says: "{subject} knows that {value}",
        description: "What it can tell."}
      notes: {type: text, nullable: true, hidden: true,
        description: "Wants and fears and plans. Only the referee sees them."}
      known_to: {type: set, of: ref, to: char, hidden: true}
      wronged_by: {type: set, of: ref, to: char, hidden: true}
      struck: {type: int, nullable: true, hidden: true}   # The turn of its last blow.
      failed: {type: int, nullable: true, hidden: true}   # That of its last failed check.
      news: {type: text, nullable: true}
  loc:
    description: A place.
    fields:
      exits: {type: set, of: ref, to: loc, hidden: true,
        description: "Open ways. They lead back too. Leave out those through a door."}
      ways:
        type: set
        of: ref
        to: loc
        says: "{subject} leads to {value}"
        derived: >
          exits + [p for p in loc if self in p.exits]
          + [p for d in obj if self in d.joins and not d.concealed for p in d.joins if p != self]
      notes: {type: text, nullable: true, hidden: true,
        description: "Only the referee sees them."}
      known_to: {type: set, of: ref, to: char, hidden: true}
      visited_by: {type: set, of: ref, to: char, hidden: true}
      news: {type: text, nullable: true}
  obj:
    description: A thing, a pile of like things, a container or a door.
    fields:
      holder: {type: ref, to: char, nullable: true, says: "{value} has {subject}",
        description: "Who has it."}
      left_at: {type: ref, to: loc, nullable: true, says: "{subject} lies at {value}",
        description: "Where it lies."}
      inside: {type: ref, to: obj, nullable: true, says: "{subject} is in {value}",
        description: "The container that it is in."}
      joins: {type: set, of: ref, to: loc, says: "{subject} is the way between {value}",
        description: "The two sides of a door."}
      count: {type: int, nullable: true, says: "{subject}: {value} left",
        description: "How many the pile has."}
      gold: {type: int, nullable: true, says: "{subject} is {value} gold",
        description: "Coins. They go to the purse of whoever takes it."}
      price: {type: int, nullable: true, says: "{subject} costs {value} gold",
        description: "Its holder sells one for this."}
      damage: {type: text, nullable: true, says: "{subject} does {value} damage",
        description: "Dice for a weapon."}
      heals: {type: text, nullable: true, says: "{subject} heals {value} hp",
        description: "Dice for what using one restores."}
      fixed: {type: bool, default: false, hidden: true,
        description: "It cannot be carried."}
      container: {type: bool, default: false, hidden: true,
        description: "Things can be put in it."}
      closed: {type: bool, default: false, says: "{subject} is closed: {value}",
        description: "Of a door or a container."}
      locked: {type: bool, default: false, says: "{subject} is locked: {value}",
        description: "It needs its key or its password."}
      key: {type: ref, to: obj, nullable: true, hidden: true,
        description: "What unlocks it."}
      password: {type: text, nullable: true, hidden: true,
        description: "A word in lower case that unlocks it."}
      concealed: {type: int, nullable: true, hidden: true,
        description: "What a d20 search must reach to find it."}
      tells: {type: set, of: ref, to: fact, hidden: true,
        description: "What is learned by examining it."}
      in_view_at:
        type: set
        of: ref
        to: loc
        derived: >
          [] if concealed else joins + [p for p in [
            left_at,
            holder.location if (price or holder.alive == False) and not holder.lurking else None,
            inside.left_at if not inside.closed and not inside.concealed else None] if p]
  trap:
    description: A danger that springs on whoever enters a place, unless a search has found it.
    fields:
      place: {type: ref, to: loc, says: "{subject} is at {value}",
        description: "Where it springs."}
      damage: {type: text, default: 1d6, hidden: true,
        description: "Dice."}
      difficulty: {type: int, default: 12, hidden: true,
        description: "To find it and to dodge it."}
      armed: {type: bool, default: true, hidden: true}
  fact:
    description: A secret or a piece of news. Its name is the statement.
    secret: {known_through: knows}
    fields:
      is_true: {type: bool, default: true, hidden: true,
        description: "False for a lie."}
      kept_until: {type: ref, to: fact, nullable: true, hidden: true,
        description: "Those who knew it from the start tell it only to one who knows this."}
      learned_by: {type: set, of: ref, to: char, hidden: true}
  quest:
    description: A task. Its name says what must be done.
    fields:
      status: {type: enum, values: [unoffered, open, done, failed], default: open, says: "{subject}: {value}",
        description: "An unoffered one is unseen."}
      giver: {type: ref, to: char, nullable: true, says: "{value} asks it",
        description: "Who offers it."}
      taker: {type: ref, to: char, nullable: true, hidden: true,
        description: "Who has it. Set it for an open one."}
      wants: {type: ref, to: obj, nullable: true, hidden: true,
        description: "The thing to bring. With none the referee settles it."}
      brought_to: {type: ref, to: [char, loc, obj], nullable: true, hidden: true,
        description: "Where that must be."}
      reward: {type: int, nullable: true, says: "{subject} pays {value} gold",
        description: "Gold for the taker."}
      deadline: {type: int, nullable: true, hidden: true,
        description: "The minute of the clock after which it fails."}
      minutes_left:
        type: int
        nullable: true
        says: "{value} minutes are left"
        derived: deadline - clock["story"].minute if status == "open" else None
      if_done: {type: text, nullable: true, hidden: true,
        description: "The ending of the story if it is done."}
      if_failed: {type: text, nullable: true, hidden: true,
        description: "The ending of the story if it fails."}
  clock:
    description: Story time.
    fields:
      minute: {type: int, default: 480, hidden: true,
        description: "Since the midnight before the first day. The one clock is clock:story."}
      pace: {type: int, default: 2, hidden: true,
        description: "Minutes to a turn."}
      turn: {type: int, default: 0, hidden: true}
      time:
        type: text
        says: "it is {value}"
        derived: 'f"{minute // 60 % 24}:{minute % 60 // 10}{minute % 10} on day {minute // 1440 + 1}"'
      ending: {type: text, nullable: true}

entities:
  clock:story: {name: the time}

# What a character perceives. The narrator is shown nothing else.
roles:
  character:
    sees:
      char: self == by or by in known_to or (location and location == by.location and not lurking)
      char.location: &present self == by or (location == by.location and not lurking)
      char.alive: *present
      char.hp: *present
      char.hostile: *present
      char.gold: self == by
      char.knows: self == by
      char.news: self == by
      loc: self == by.location or self in by.location.ways or by in known_to or by in visited_by
      loc.definition: self == by.location or by in visited_by
      loc.ways: self == by.location
      loc.news: self == by.location
      obj: holder == by or by.location in in_view_at or (inside.holder == by and not inside.closed and not concealed)
      trap: not armed and place == by.location
      fact: true
      quest: status != "unoffered"
      clock: true

play:
  role: character
  place: location
  report: news
  ending: clock:story.ending
  each_turn: end_turn
  journal: [quest, clock]
  quiet: [location, knows, holder, left_at, inside, ways, joins, closed, locked, time, minutes_left, status, alive, price]
  referee_only: [react, harm, offer, settle, find_way]
  internal: [end_turn, report, whisper, able, reach, hand, hurt, learn, remember, meet, hear_of, come_upon, note]
  newcomers: {char: meet, loc: hear_of, obj: come_upon, fact: note}
  from_prose: [alive]
  skeleton:
    char:hero:     {definition: hero, location: loc:start, hp: 12, max_hp: 12, gold: 10, skill: 2}
    loc:start:     {definition: place where it begins, exits: [loc:beyond]}
    loc:beyond:    {definition: dangerous place nearby}
    char:stranger: {definition: helpful stranger, location: loc:start}
    obj:prize:     {definition: precious object, left_at: loc:beyond}

actions:
  go:
    description: Someone goes to a place that adjoins theirs, opening any unlocked door.
    words: [come, enter, return, walk, run, climb, flee, head, descend]
    example: Ben walks to the barn.
    params:
      who: &char {type: ref, to: char}
      to:  &loc {type: ref, to: loc}
    do: |
      able(who)
      here = who.location
      assert to != here, "That is where you are"
      assert to in here.ways, "No way leads straight there from here"
      if to not in here.exits and here not in to.exits:
          doors = [d for d in obj if here in d.joins and to in d.joins and not d.concealed and not d.locked]
          assert doors, "The way is locked"
          door = doors[0]
          door.closed = False
      remember(who)
      report(who, f"{who.name} goes to {to.name}.")
      who.location = to
      remember(who)
      for other in [c for c in char if c.location == to and c != who and not who.lurking]:
          whisper(other, f"{who.name} arrives.")
      for snare in [t for t in trap if t.place == to and t.armed]:
          snare.armed = False
          total = roll("d20") + who.skill
          if total >= snare.difficulty:
              report(who, f"{who.name} just escapes {snare.name}: {total} against {snare.difficulty}.")
          else:
              report(who, f"{who.name} is caught by {snare.name}: {total} against {snare.difficulty}.")
              hurt(who, roll(snare.damage))

  take:
    description: Someone picks up a thing that is lying in view, or on a body.
    words: [pick, lift, grab, get, loot, collect]
    example: Cole picks up the kettle.
    params:
      who:   *char
      thing: &obj {type: ref, to: obj}
      count: &count {type: int, nullable: true}
    do: |
      reach(who, thing)
      assert thing.holder != who, "You have that already"
      assert not thing.holder.alive, "That belongs to someone"
      assert not thing.fixed and not thing.joins, "That cannot be carried"
      report(who, f"{who.name} takes {thing.name}.")
      hand(thing, who, count)

  drop:
    description: Someone puts down a thing.
    words: [leave, discard, abandon]
    params: {who: *char, thing: *obj}
    do: |
      able(who)
      assert thing.holder == who, "You do not have that"
      thing.holder = None
      thing.left_at = who.location
      report(who, f"{who.name} puts down {thing.name}.")

  put:
    description: Someone puts a thing into a container.
    words: [place, set, fit, insert, stow]
    example: Ada puts the kettle in the chest.
    params: {who: *char, thing: *obj, into: *obj}
    do: |
      reach(who, into)
      assert thing.holder == who, "You do not have that"
      assert into.container and not thing.container, "It does not go in there"
      assert not into.closed, "That is closed"
      thing.holder = None
      thing.inside = into
      report(who, f"{who.name} puts {thing.name} in {into.name}.")

  give:
    description: Someone hands another a thing, or some of a pile.
    words: [hand, pass, lend, deliver]
    example: Ada hands Ben the kettle.
    params: {who: *char, thing: *obj, to: *char, count: *count}
    do: |
      able(who, to)
      assert thing.holder == who, "You do not have that"
      report(who, f"{who.name} gives {thing.name} to {to.name}.")
      hand(thing, to, count)

  pay:
    description: Someone pays another gold.
    words: [tip, bribe, give, hand]
    example: Ada pays Ben two gold.
    params: {who: *char, to: *char, gold: {type: int}}
    do: |
      able(who, to)
      assert gold > 0, "A payment is more than nothing"
      assert who.gold >= gold, "You do not have that much gold"
      who.gold -= gold
      to.gold += gold
      report(who, f"{who.name} pays {to.name} {gold} gold.")

  buy:
    description: Someone buys a thing that has a price, and pays it.
    words: [purchase]
    example: Ben buys a kettle.
    params: {who: *char, thing: *obj, count: {type: int, default: 1}}
    do: |
      reach(who, thing)
      assert thing.price and thing.holder.alive and thing.holder != who, "That is not for sale"
      assert not thing.holder.hostile, "They will not trade with you"
      assert count > 0 and count <= (thing.count or 1), "There are not that many"
      pay(who, thing.holder, thing.price * count)
      report(who, f"{who.name} buys {thing.name}{f' ({count})' if count > 1 else ''}.")
      hand(thing, who, count)

  use:
    description: Someone eats, drinks or uses up one of a thing that they hold.
    words: [eat, drink, consume, swallow]
    params: {who: *char, thing: *obj}
    do: |
      able(who)
      assert thing.holder == who, "You do not have that"
      assert thing.heals or thing.count, "That is not a thing to use up"
      report(who, f"{who.name} uses {thing.name}.")
      if thing.heals:
          who.hp = max(who.hp, min(who.max_hp, who.hp + roll(thing.heals)))
      thing.count = (thing.count or 1) - 1
      if thing.count == 0:
          thing.holder = None

  open:
    description: Someone opens a door or a container, with its key if they hold that.
    words: [unlock]
    example: Ben unlocks the chest.
    params: {who: *char, thing: *obj}
    do: |
      reach(who, thing)
      assert thing.closed or thing.locked, "That is not closed"
      if thing.locked:
          assert thing.key and thing.key.holder == who, "It is locked, and you have nothing that opens it"
          thing.locked = False
          report(who, f"{who.name} unlocks {thing.name} with {thing.key.name}.")
      thing.closed = False
      report(who, f"{who.name} opens {thing.name}.")

  close:
    description: Someone closes a door or a container, and locks it if they hold its key.
    words: [shut, lock]
    params: {who: *char, thing: *obj}
    do: |
      reach(who, thing)
      assert thing.container or thing.joins, "That does not close"
      thing.closed = True
      thing.locked = thing.locked or (thing.key != None and thing.key.holder == who)
      report(who, f"{who.name} {'locks' if thing.locked else 'closes'} {thing.name}.")

  say:
    description: Someone says a password aloud, in lower case and with no other word.
    words: [shout, whisper, call]
    params: {who: *char, password: {type: text}}
    do: |
      able(who)
      report(who, f"{who.name} says \"{password}\".")
      for door in [o for o in obj if who.location in o.in_view_at and o.locked and o.password == password]:
          door.locked = False
          door.closed = False
          report(who, f"At that word, {door.name} opens.")

  examine:
    description: Someone reads a thing, or looks at it closely.
    words: [read, inspect, study]
    example: Ada reads the note.
    params: {who: *char, thing: *obj}
    do: |
      reach(who, thing)
      whisper(who, f"{who.name} examines {thing.name}. {thing.definition or ''}")
      for told in thing.tells:
          learn(who, told)

  search:
    description: Someone searches the place for hidden things, and its ways out for traps.
    words: [rummage, hunt]
    example: Cole searches the room.
    params: {who: *char}
    do: |
      able(who)
      here = who.location
      total = roll("d20") + who.skill
      things = [o for o in obj if o.left_at == here] + [o for o in obj if here in o.joins]
      things = things + [o for box in things if not box.closed and not box.concealed for o in obj if o.inside == box]
      found = [o for o in things if o.concealed <= total]
      snares = [t for p in here.ways for t in trap if t.place == p and t.armed and t.difficulty <= total]
      for thing in found:
          thing.concealed = None
          report(who, f"{who.name} searches, and finds {thing.name}.")
      for snare in snares:
          snare.armed = False
          report(who, f"{who.name} searches, and spots {snare.name} ahead in time to avoid it.")
      if not found and not snares:
          report(who, f"{who.name} searches, and finds nothing.")

  ask:
    description: Someone asks another for news, and hears the next thing that they will tell.
    words: [talk, speak, question, chat]
    example: Ada talks to Ben.
    params: {who: *char, whom: *char}
    do: |
      able(who, whom)
      tasks = [q for q in quest if q.giver == whom and q.status == "unoffered"]
      untold = [f for f in whom.knows if f not in who.knows and (not f.kept_until or f.kept_until in who.knows)]
      if whom.hostile or not (tasks or untold):
          whisper(who, f"{whom.name} has nothing more to tell.")
      elif untold:
          tell(whom, who, untold[0])
      else:
          offer(tasks[0], who)

  tell:
    description: Someone tells a fact that they know. The listener must know its kept_until, if it has one.
    words: [inform, reveal, confide, confess, warn]
    params: {who: *char, whom: *char, fact: &fact {type: ref, to: fact}}
    do: |
      able(who, whom)
      assert fact in who.knows, "You know no such thing"
      if fact.kept_until and who not in fact.learned_by:
          assert fact.kept_until in whom.knows, "That is kept from them for now"
      if fact not in whom.knows:
          fact.learned_by += whom
      whom.knows += fact
      for each in [who, whom]:
          whisper(each, f"{who.name} tells {whom.name} that {fact.name}.")

  attack:
    description: Someone strikes at another, with their best weapon. The hostile strike by themselves.
    words: [hit, strike, fight, kill, stab, punch, slash]
    example: Ada strikes Cole.
    params: {who: *char, target: *char}
    do: |
      able(who, target)
      assert who.struck != clock["story"].turn, "One blow is all there is time for"
      who.struck = clock["story"].turn
      who.lurking = False
      target.wronged_by += who
      arms = [o for o in obj if o.holder == who and o.damage and not o.price]
      total = roll("d20") + who.skill
      if total >= target.armour:
          report(who, f"{who.name} hits {target.name}: {total} against {target.armour}.")
          hurt(target, roll(arms[-1].damage if arms else who.damage))
      else:
          report(who, f"{who.name} misses {target.name}: {total} against {target.armour}.")

  check:
    description: >-
      Someone tries a risky feat that no other action covers, where 10 is easy and 18 very hard. If it
      fails they suffer any risk, and the later actions by or with them do not happen.
    params:
      who:        *char
      feat:       {type: enum, values: [strength, agility, stealth, wits, charm]}
      difficulty: {type: int, default: 12}
      risk:       {type: enum, values: [1d4, 1d6, 2d6], nullable: true}
    do: |
      able(who)
      total = roll("d20") + who.skill
      result = "passes" if total >= difficulty else "fails"
      report(who, f"{who.name} {result} a test of {feat}: {total} against {difficulty}.")
      if total < difficulty:
          who.failed = clock["story"].turn
          if risk:
              hurt(who, roll(risk))

  wait:
    description: Someone waits or rests. Each full hour heals 1 hp.
    words: [rest, sleep]
    params: {who: *char, minutes: {type: int, default: 10}}
    do: |
      able(who)
      assert minutes > 0 and minutes <= 1440, "Wait from a minute to a day"
      assert not any(c.hostile and c.alive and not c.lurking for c in char if c.location == who.location and c != who), "There is no rest beside an enemy"
      clock["story"].minute += minutes
      who.hp = max(who.hp, min(who.max_hp, who.hp + minutes // 60))
      whisper(who, f"{minutes} minutes pass.")

  # Only the referee calls these.
  react:
    description: How someone takes what the player says or does. `hostile` starts a fight, and `calm` ends one.
    params:
      who:    *char
      manner: {type: enum, values: [agreeing, refusing, warm, wary, evasive, puzzled, afraid, angry, hostile, calm]}
    do: |
      able(who)
      if manner in ["hostile", "calm"]:
          who.hostile = manner == "hostile"
          who.wronged_by = []
      report(who, f"{who.name} is {manner}.")

  harm:
    description: Someone is hurt by a fall, a fire or the like.
    params: {who: *char, dice: {type: enum, values: [1d4, 1d6, 2d6, 4d6]}}
    do: |
      able(who)
      hurt(who, roll(dice))

  offer:
    description: The giver of an unoffered quest offers it to someone.
    params: {task: &quest {type: ref, to: quest}, to: *char}
    do: |
      assert task.status == "unoffered", "That has been offered"
      if task.giver:
          able(task.giver, to)
      task.status = "open"
      task.taker = to
      whisper(to, f"A new quest: {task.name}.")

  settle:
    description: A quest that wants no thing has been done, or has failed.
    params: {task: *quest, status: {type: enum, values: [done, failed]}}
    do: |
      assert task.status == "open" and not task.wants, "That is not for the referee to settle"
      task.status = status

  find_way:
    description: A place that was spoken of, and has no ways yet, turns out to adjoin where someone is.
    params: {who: *char, to: *loc}
    do: |
      assert not to.ways and not [d for d in obj if to in d.joins], "That place has its ways"
      to.exits += who.location

  # The rest are called by other actions, and by the game.
  end_turn:
    params: {player: *char}
    do: |
      for foe in [c for c in char if c.location == player.location and c != player]:
          if player in foe.wronged_by and foe.alive:
              foe.hostile = True
          if foe.hostile and foe.alive and player.alive and foe.struck != clock["story"].turn:
              attack(foe, player)
      clock["story"].turn += 1
      clock["story"].minute += clock["story"].pace
      if not player.alive:
          clock["story"].ending = f"{player.name} is dead."

  # Each value that `news` takes is a sentence of the story, for those who see that field.
  report:
    params: {who: *char, words: {type: text}}
    do: |
      if who.location and not who.lurking:
          who.location.news = words
          who.location.news = None

  whisper:
    params: {to: *char, words: {type: text}}
    do: |
      to.news = words
      to.news = None

  able:
    params: {who: *char, other: {type: ref, to: char, nullable: true}}
    do: |
      assert who.alive, "The dead do nothing"
      assert who.hostile or clock["story"].turn not in [who.failed, other.failed], "That fails with it"
      if other:
          assert other != who, "That takes two"
          assert other.location == who.location and not other.lurking, "They are not here"
          assert other.alive, "They are dead"

  reach:
    params: {who: *char, thing: *obj}
    do: |
      able(who)
      is_packed = thing.inside.holder == who and not thing.inside.closed and not thing.concealed
      assert thing.holder == who or who.location in thing.in_view_at or is_packed, "Nothing like that is within reach"

  hand:
    params: {thing: *obj, to: *char, count: *count}
    do: |
      whole = thing.count or 1
      some = whole if count == None else count
      assert some > 0 and some <= whole, "There are not that many"
      piles = [o for o in obj if o.holder == to and o.name == thing.name and o.count and thing.count]
      if thing.gold:
          to.gold += thing.gold * some
      elif piles:
          pile = piles[0]
          pile.count += some
      elif some < whole:
          create(obj, name=thing.name, aliases=thing.aliases, definition=thing.definition, holder=to, count=some, damage=thing.damage, heals=thing.heals)
      if some < whole:
          thing.count -= some
      else:
          thing.left_at = None
          thing.inside = None
          thing.price = None
          thing.concealed = None
          thing.holder = None if thing.gold or piles else to

  hurt:
    params: {who: *char, points: {type: int}}
    do: |
      who.hp = max(who.hp - max(points, 0), 0)
      if who.hp == 0 and who.alive:
          who.alive = False
          who.hostile = False
          report(who, f"{who.name} dies.")

  learn:
    params: {who: *char, fact: *fact}
    do: |
      fact.learned_by += who
      who.knows += fact
      whisper(who, f"{who.name} learns that {fact.name}.")

  remember:
    params: {who: *char}
    do: |
      who.location.visited_by += who
      for place in who.location.ways:
          place.known_to += who
      for other in [c for c in char if c.location == who.location and c != who]:
          if not other.lurking:
              other.known_to += who
          if not who.lurking:
              who.known_to += other

  # What the narrator brings in.
  meet:
    params: {player: *char, new: *char, present: &present_flag {type: bool}}
    do: |
      new.known_to += player
      new.location = player.location if present else None

  hear_of:
    params: {player: *char, new: *loc, present: *present_flag}
    do: new.known_to += player

  come_upon:
    params: {player: *char, new: *obj, present: *present_flag}
    do: new.left_at = player.location if present else None

  note:
    params: {player: *char, new: *fact, present: *present_flag}
    do: player.knows += new

triggers:
  - id: quest-done
    rule: A quest is done when what it wants is brought where it should be
    for: quest
    when: status == "open" and brought_to and brought_to.id in [wants.holder.id, wants.left_at.id, wants.inside.id]
    do: status = "done"

  - id: quest-late
    rule: A quest fails at its deadline
    for: quest
    when: status == "open" and clock["story"].minute > deadline
    do: status = "failed"

  - id: quest-settled
    for: quest
    when: changed(status) and status in ["done", "failed"]
    do: |
      if taker:
          whisper(taker, f"The quest is {'done' if status == 'done' else 'lost'}: {name}.")
          if status == "done" and reward:
              taker.gold += reward
      clock["story"].ending = clock["story"].ending or (if_done if status == "done" else if_failed)

constraints:
  - id: death-is-final
    rule: The dead stay dead
    for: char
    when: before(alive) == False
    check: not changed(alive)

  - id: no-debt
    rule: Nobody spends what they do not have
    for: char
    check: gold >= 0

  - id: one-place
    rule: A thing is held, lies somewhere or is inside another, and never two of these
    for: obj
    check: len([p for p in [holder.id, left_at.id, inside.id] if p]) <= 1

  - id: time-moves-on
    rule: Time only moves forward
    for: clock
    when: before(self)
    check: minute >= before(minute)

# What these rules should make impossible. `canonlog fuzz` looks for a way.
never:
  # The dead rise.
  - rests_on: death-is-final
    claim: any(before(c.alive) == False and c.alive for c in char)
  # Someone has spent more gold than they had.
  - rests_on: no-debt
    claim: any(c.gold < 0 for c in char)
  # A thing is in two places.
  - rests_on: one-place
    claim: any((o.holder and (o.left_at or o.inside)) or (o.left_at and o.inside) for o in obj)
  # The clock is turned back, and with it a deadline.
  - rests_on: time-moves-on
    claim: any(c.minute < before(c.minute) for c in clock)
