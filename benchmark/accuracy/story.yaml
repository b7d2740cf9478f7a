domain:
  name: tale
  extends: narrative
  types:
    char:
      fields:
        coins: {type: int, default: 10, ask: "How many coins does {subject} have?",
                reading: {happens: "Does {subject} gain or lose coins?", passes: true,
                          rises: "Does {subject} receive {value} coins?", falls: "Does {subject} pay {value} coins?"}}
    thread:
      fields:
        status: {type: enum, values: [planted, developing, resolved, abandoned], default: planted,
                 reading: {happens: {developing: "Is a clue to {subject} found?",
                                     resolved: "Is the mystery of {subject} explained?",
                                     abandoned: "Is the mystery of {subject} given up?"}}}
  constraints:
    - id: no-debt
      rule: Nobody pays more coins than they have
      check: {type: range, object: "char:*", field: coins, min: 0}

notes: >-
  Everyone starts alive, with 10 coins. A mystery starts as planted; it is developing once there is
  a clue, resolved once it is explained, and abandoned if it is given up.

graded:
  char.location: {question: "Where is {subject}?"}
  char.coins:    {question: "How many coins does {subject} have?"}
  char.alive:    {question: "Is {subject} alive?"}
  char.knows:    {question: "Does {subject} know that {value}?"}
  obj.holder:    {question: "Who has {subject}?", blank: nobody}
  thread.status: {question: "How does the mystery of {subject} stand?"}

headings: {char: People, obj: Things, loc: Places, fact: Secrets, thread: Mysteries}

names:
  given: {Mara: she, Tobias: he, Ines: she, Corwin: he, Hedda: she, Rafael: he,
          Oona: she, Anselm: he, Petra: she, Idris: he, Lucia: she, Bram: he}
  family: [Voss, Ashby, Okafor, Pellow, Lindqvist, Duarte, Keane, Roth, Novak, Haddad, Ferrant, Tully]
  materials: [brass, silver, copper, ivory, iron, pewter, jade, bone, amber, oak, glass, ebony]
  things: [key, compass, flask, whistle, dagger, locket, ring, comb, seal, flute, lens, box]
  quarters: [old, river, hill, north, market, south, low, east, west, high, new, far]
  places: [mill, inn, chapel, forge, granary, quay, orchard, stable, library, tower, bakery, tannery]
  threads: [the missing ledger, the midnight bell, the unsigned letter, the empty grave,
            the burnt barn, the stray horse, the forged deed, the locked cellar]
  # Each secret, and other ways to say it.
  said_as:
    the well is poisoned: [someone had poisoned the well, there was poison in the well]
    the mayor takes bribes: [the mayor had been taking bribes, the mayor could be bribed]
    the dam is cracked: [a crack had opened in the dam, the dam had cracked]
    the heir is an impostor: [the heir was an impostor, an impostor was posing as the heir]
    the mine is worked out: [nothing was left in the mine, the mine had been worked out]
    the treaty is a sham: [the treaty was only a sham, the whole treaty had been a sham]

phrases:
  is_at:
    - "{a} [was|sat|stood waiting] at {p} [that morning|when it all began|at first light]."
    - "[Dawn|The day] found {a} at {p}."
    - "At {p}, {a} [was already awake|had been up for hours]."
  has:
    - "{a} [carried|had|kept] {o} [in a pocket|on a cord|wrapped in a rag]."
    - "{o} was [with|in the keeping of] {a}."
    - "{a} had {o}, and [seldom looked at it|thought little of it]."
  knows:
    - "[Only|Nobody but] {a} knew that {f}."
    - "{a} alone had found out that {f}."
  planted:
    - "Nobody could [explain|account for] {t}."
    - "The town had begun to [wonder|whisper] about {t}."
  go:
    - "{a} [walked|hurried|rode|trudged|made {a.his} way] to {p}[| and shook off the dust|, arriving out of breath]."
    - "[An hour later|By noon|Before long], {a} [had reached|was standing in|turned up at] {p}."
    - "{a} [could not sit still|had had enough of waiting]. {a.he} [crossed the town|took the back lane] to {p}."
    - "It was a long walk, but it brought {a} to {p}."
    - "{p} was [quiet|cold|half dark] when {a} [came in|got there]."
  give:
    - "{a} [handed|passed|slipped|gave|tossed] {o} to {b}[|, who put it away|, who nodded]."
    - "{b} [took|accepted|got] {o} from {a}[| without a word| and weighed it in one palm]."
    - '"[Keep it|It is safer with you]," said {a}, [pressing|putting] {o} into the hand of {b}.'
    - "{a} [brought out|held out] {o}. [After a moment|In the end], {b} [pocketed|took] it."
    - "{o} [passed|went] from {a} to {b}[| under the table| while nobody watched]."
    - "{b} [snatched|wheedled|won] {o} from {a}, and kept it."
  drop:
    - "{a} [set|laid|put] {o} [on a ledge|on the ground|behind a barrel] and left it there."
    - "{o} [slipped|fell] from the pocket of {a}, who never noticed."
    - "{a} was tired of carrying {o}. {a.he} [threw it in a corner|let it fall and stepped over it]."
  find:
    - "{a} [noticed|came upon|spotted] {o} lying there, and [picked it up|pocketed it]."
    - "Something caught the eye of {a}. It was {o}, and {a.he} [took it|tucked it into {a.his} coat]."
    - "{o} was [picked up|gathered up] by {a}."
  pay:
    - "{a} [paid|gave|counted out to] {b} {n} coins[| for an old favour| and called it even]."
    - "{b} [won|collected|borrowed] {n} coins from {a}."
    - "{a} opened {a.his} purse. {n} coins went to {b}."
    - '"Here is what I owe," said {a}, and {b} was {n} coins the richer.'
  tell:
    - "{a} [told|confided to|whispered to|admitted to] {b} that {f}."
    - "From {a}, {b} [heard|learned] that {f}[|, and went pale]."
    - "{a} drew {b} aside and let the secret out: {f}."
  developing:
    - "{a} [turned up|stumbled on] a first clue to {t}, though it settled nothing."
    - "The puzzle of {t} deepened when {a} found a fresh lead."
  resolved:
    - "{a} [at last explained|finally got to the bottom of] {t}, and that was the end of the mystery."
    - "The riddle of {t} was solved for good, thanks to {a}."
  abandoned:
    - "{a} gave up on {t}, and so did everyone else. It was never to be explained."
    - "The inquiry into {t} was dropped, unsolved, at the word of {a}."
  die:
    - "{a} [clutched at {a.his} chest|took a sudden fever], and was dead within the hour."
    - "A falling [beam|slate] killed {a} on the spot."
    - "That night {a} died, and was laid out where {a.he} had fallen."
  refuse:
    - "{a} [offered|held out|tried to give] {o} to {b}, who [would not take it|pushed it back]."
    - '"Give me {o}," said {b}. {a} [only laughed, and kept it|refused].'
    - "{a} [nearly|almost] handed {o} to {b}, but thought better of it."
  plan:
    - "{a} [talked|thought] of going to {p}, but [stayed put|never set out]."
    - '"Tomorrow I shall go to {p}," said {a}, [yawning|and sat down again].'
    - "{a} dreamed of walking to {p}, and woke where {a.he} had dozed off."
  refuse_coins:
    - "{a} offered {b} {n} coins, and was [turned down|told to keep them]."
    - "{b} [begged|asked] {a} for {n} coins, and got nothing."
  withhold:
    - "{a} [longed|had meant] to tell {b} that {f}, but [held back|said nothing]."
    - "{a} talked to {b} of the weather, and kept back that {f}."
  recall:
    - "{a} remembered [holding|being handed] {o} once, [years ago|as a child]."
    - "{a} [wished|liked to pretend] that {o} [were|was] in {a.his} pocket."
  muse:
    - "{a} wondered about {t}, and got nowhere."
  scenery:
    - "[A thin|A cold|A warm|An idle|A bitter] [wind|drizzle|mist] [came over|hung about|drifted across] [the roofs|the fields|the lanes|the water] [all afternoon|for a while|and then was gone]."
    - "[Somewhere|Far off|Close by], [a dog|a carter|a child|a pedlar|a rook] [was making a fuss|called out twice|fell silent|kept up a complaint] [over nothing|for no clear reason|until nobody heard it any more]."
    - "[The harvest|The winter|The spring fair|The fishing] had been [poor|late|better than feared|much as usual] that year, and [prices|tempers|the old people|the roads] [showed it|had not recovered|were the worse for it]."
    - "{a} [rubbed {a.his} eyes|hummed a tune|picked at a loose thread|watched the clouds|stretched] and [thought about supper|said nothing|tried not to worry|counted the hours]."
    - "{a} had [never|always|seldom] [liked|trusted|minded] [the cold|long silences|strangers|early mornings|cats], and [made no secret of it|could not have said why|was too old to change]."
    - '"[It will rain|The days are drawing in|Nothing ever changes|I slept badly]," {a} [muttered|remarked|sighed], [to nobody in particular|half aloud|not for the first time].'
    - "{p} had [stood|been there] for [sixty|ninety|two hundred] years, and [smelled of smoke|leaned a little|needed mending|had outlived its builders]."
    - "[People said|There was a story|It was supposed] that {o} had been made [abroad|for a bishop|by a blind man|in a single night], [though nobody was sure|which was probably untrue]."
    - "[Smoke|Dust|The smell of bread|The noise of carts] [rose|spread|lingered] [over the town|along the street|between the houses], and [the light turned yellow|the shadows lengthened|the hour wore on]."

goals:
  give:       {instruction: "Whoever has {o} hands it to {b}.", question: "Does {o} pass from {a} to {b}?", unlike: refuse}
  tell:       {instruction: "Someone who is with {b} and knows that {f} tells {b} so.", question: "Is {b} told that {f}?", unlike: withhold}
  pay:        {instruction: "{a} pays {b} {n} coins.", question: "Do {n} coins pass from {a} to {b}?", unlike: refuse_coins}
  go:         {instruction: "{a} goes to {p}.", question: "Does {a} get to {p}?", unlike: plan}
  developing: {instruction: "A first clue to {t} turns up.", question: "Does a clue to {t} turn up?", unlike: muse}
  resolved:   {instruction: "The mystery of {t} is explained.", question: "Is {t} explained?", unlike: muse}
  abandoned:  {instruction: "The mystery of {t} is given up, unsolved.", question: "Is the mystery of {t} given up?", unlike: muse}
