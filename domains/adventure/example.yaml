# A small adventure, of half an hour. To keep its secret, play it before you read on.
name: The Dark Lamp
description: A storm, a dark lighthouse, and a ship that is due at midnight.
extends: adventure

play:
  player: char:wren
  opening: >
    The lamp on Gull Rock has burned every night for sixty years, and tonight it is dark. You saw it
    from the coast road, and ran the last mile. Your brother is aboard the Petrel, which rounds the
    reef at midnight. Now you stand dripping in the Drowned Man, the only door in Saltby with a light
    behind it, and the landlady has stopped wiping her glass to look at you.

entities:
  clock:story: {minute: 1260}

  loc:inn:
    name: the Drowned Man
    aliases: [inn]
    definition: A low taproom with a peat fire. Every table is laid, and nobody has come.
    exits: [loc:quay]
  loc:quay:
    name: the quay
    definition: Black water slaps the stones. The boats are all in, but for one that is ready to go out.
    exits: [loc:chapel]
  loc:chapel:
    name: the chapel
    definition: Model ships hang from the rafters. Something heavy was lately dragged past the altar.
  loc:crypt:
    name: the crypt
    definition: Shelves of drowned sailors, and among them new crates with the marks of lost ships.
  loc:stair:
    name: the lighthouse stair
    definition: Ninety wooden steps wind up into the dark. There is fresh sawdust on the lowest.
    exits: [loc:lantern]
  loc:lantern:
    name: the lantern room
    definition: Glass on all sides, and the storm beyond. Far out, a ship's light rises and falls.

  char:wren:
    name: Wren
    definition: A carter from inland, soaked to the skin.
    location: loc:inn
    hp: 14
    max_hp: 14
    gold: 12
    skill: 3
    armour: 12
  char:marta:
    name: Marta
    definition: The landlady, broad and grey, kind in a hurried way. She keeps looking at the clock.
    location: loc:inn
    gold: 30
    knows: [fact:last-seen, fact:wreckers, fact:son]
    notes: She wants the lamp to stay dark and hates herself for it. She urges Wren to stay by the fire. Faced with the letter, she breaks.
  char:odo:
    name: Odo
    aliases: [sexton]
    definition: The sexton, very old and rather deaf, who answers most things with a proverb.
    location: loc:chapel
    knows: [fact:spare-key, fact:word]
    notes: His own key was stolen. He was Tobin's friend, and trusts only someone who has read Tobin's letter.
  char:pip:
    name: Pip
    definition: The keeper's daughter, ten years old, with a boathook twice her height.
    location: loc:stair
    knows: [fact:word, fact:prism]
    notes: She barred the door as her father told her to, and does not know that he is dead.
  char:tobin:
    name: Tobin
    aliases: [keeper]
    definition: The keeper of the lamp, a long man in a blue jersey.
    location: loc:crypt
    alive: false
    hp: 0
    known_to: [char:wren]
  char:hound:
    name: the wreckers' hound
    definition: A brindled brute on a long chain.
    location: loc:crypt
    hp: 5
    max_hp: 5
    damage: 1d3
    hostile: true

  obj:cudgel:  {name: the cudgel, holder: char:wren, damage: 1d6}
  obj:brandy:  {name: brandy, definition: Sold by the flask., holder: char:marta, count: 3, price: 4, heals: 1d4+2}
  obj:key:     {name: the iron key, left_at: loc:chapel, concealed: 7}
  obj:grate:   {name: the crypt gate, joins: [loc:chapel, loc:crypt], closed: true, locked: true, key: obj:key}
  obj:letter:
    name: the letter
    definition: Pencil on the back of a tide table, addressed to the magistrate and never sent.
    holder: char:tobin
    tells: [fact:wreckers]
  obj:crate:   {name: the crate, left_at: loc:crypt, container: true, closed: true, fixed: true}
  obj:prism:   {name: the prism, definition: A cut glass as big as a loaf., inside: obj:crate}
  obj:purse:   {name: the wreckers' purse, inside: obj:crate, gold: 15}
  obj:door:
    name: the lighthouse door
    definition: Oak, and barred from within. Someone small is breathing behind it, waiting for a word.
    joins: [loc:quay, loc:stair]
    closed: true
    locked: true
    password: kittiwake
  obj:lamp:
    name: the great lamp
    definition: Its wick is lit, but the brass cradle in front of it is empty, and it throws no beam.
    left_at: loc:lantern
    container: true
    fixed: true

  trap:step: {name: a sawn step, place: loc:lantern, damage: 1d4, difficulty: 13}

  fact:last-seen: {name: Tobin the keeper went to the chapel at dusk and has not come back}
  fact:spare-key: {name: a spare key to the crypt is hidden somewhere in the chapel}
  fact:prism:     {name: men came at dusk and carried off the prism of the lamp}
  fact:wreckers:  {name: Marta sells the sailing times of ships to the wreckers, kept_until: fact:wreckers}
  fact:son:       {name: the wreckers hold Marta's son and will drown him if she stops, kept_until: fact:wreckers}
  fact:word:      {name: the lighthouse door is opened to the word "kittiwake", kept_until: fact:wreckers}

  quest:lamp:
    name: Make the lamp shine before midnight
    taker: char:wren
    wants: obj:prism
    brought_to: obj:lamp
    deadline: 1440
    if_done: >-
      The beam leaps out across the reef, and the Petrel comes about with a length to spare. By dawn
      your brother is ashore, and what becomes of Saltby's secret is for you to say.
    if_failed: >-
      At midnight, under the noise of the storm, you hear the Petrel strike. Down at the quay, one
      boat is already putting out.
