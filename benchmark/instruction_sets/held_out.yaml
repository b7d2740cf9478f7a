# Model-written and model-labelled, without sight of the prompts.
entities:
  loc:command: {name: the command deck}
  loc:greenhouse: {name: the greenhouse}
  loc:hangar: {name: the hangar}
  loc:shuttle: {name: the shuttle, inside: loc:hangar}
  char:adaeze: {name: Adaeze Okafor, aliases: [Adaeze, Okafor, Commander Okafor], pronouns: she, location: loc:command, knows: [fact:reactor]}
  char:lev: {name: Lev Sorokin, aliases: [Lev, Sorokin], pronouns: he, location: loc:command, believes: [fact:rescue]}
  char:priya: {name: Priya Raman, aliases: [Priya, Raman, Dr. Raman], pronouns: she, location: loc:greenhouse, knows: [fact:signal]}
  char:mateo: {name: Mateo Duarte, aliases: [Mateo, Duarte], pronouns: he, location: loc:greenhouse, knows: [fact:reactor]}
  char:kit: {name: Kit Lindqvist, aliases: [Kit, Lindqvist], pronouns: they, location: loc:greenhouse, believes: [fact:rescue]}
  char:hana: {name: Hana Mori, aliases: [Hana, Mori], pronouns: she, location: loc:hangar}
  obj:keycard: {name: the master keycard, holder: char:adaeze}
  obj:drive: {name: the encrypted data drive, holder: char:lev}
  obj:vial: {name: the glass sample vial, holder: char:priya}
  obj:radio: {name: the handheld radio, holder: char:kit}
  obj:wrench: {name: the torque wrench, left_at: loc:hangar}
  obj:scanner: {name: the medical scanner, left_at: loc:greenhouse}
  fact:reactor: {name: The reactor is leaking coolant}
  fact:signal: {name: The signal is coming from beneath the ice}
  fact:rescue: {name: A rescue ship is on its way from Earth, is_true: false}
cases:
  - {kind: several, says: "After handing Lev the keycard, Okafor goes to the hangar.", changes: {obj:keycard.holder: char:lev, char:adaeze.location: loc:hangar}}
  - {kind: one, says: "Mateo gets the radio from Kit.", changes: {obj:radio.holder: char:mateo}}
  - {kind: one, says: "Hana climbs aboard the shuttle.", changes: {char:hana.location: loc:shuttle}}
  - {kind: one, says: "Sorokin suffers a fatal heart attack.", changes: {char:lev.alive: false}}
  - {kind: none, says: "Mateo begs Priya for the vial, but she says no.", changes: {}}
  - {kind: one, says: "The commander warns Lev that coolant is leaking from the reactor.", changes: {char:lev.knows: [fact:reactor]}}
  - {kind: several, says: "Kit tosses Mateo the radio and he takes it to the command deck.", changes: {obj:radio.holder: char:mateo, char:mateo.location: loc:command}}
  - {kind: none, says: "Lev hopes to see Earth again before he dies.", changes: {}}
  - {kind: one, says: "Priya puts the sample vial down on a bench.", changes: {obj:vial.holder: null, obj:vial.left_at: loc:greenhouse}}
  - {kind: one, says: "Five more days go by on the station.", changes: {clock:story.day: 6}}
  - {kind: none, says: "Hana is tempted to take the wrench.", changes: {}}
  - {kind: several, says: "Mori collects the wrench, heads to the greenhouse and drops it there.", changes: {char:hana.location: loc:greenhouse, obj:wrench.left_at: loc:greenhouse}}
  - {kind: one, says: "Lev crushes the data drive under his boot, destroying it.", changes: {obj:drive.destroyed: true, obj:drive.holder: null}}
  - {kind: one, says: "Okafor confiscates Sorokin's drive.", changes: {obj:drive.holder: char:adaeze}}
  - {kind: one, says: "Dr. Raman reports to the command deck.", changes: {char:priya.location: loc:command}}
  - {kind: none, says: "Priya keeps quiet about where the signal is coming from.", changes: {}}
  - {kind: several, says: "Priya explains to Kit that the signal comes from under the ice. Kit gives her the radio in return.", changes: {char:kit.knows: [fact:signal], obj:radio.holder: char:priya}}
  - {kind: one, says: "Reading the maintenance logs, Hana realises the reactor has a coolant leak.", changes: {char:hana.knows: [fact:reactor]}}
  - {kind: one, says: "Adaeze entrusts the master keycard to Lev.", changes: {obj:keycard.holder: char:lev}}
  - {kind: none, says: "Duarte and Lindqvist argue about whose turn it is to cook.", changes: {}}
  - {kind: several, says: "Lev strangles Adaeze to death and takes her keycard.", changes: {char:adaeze.alive: false, obj:keycard.holder: char:lev}}
  - {kind: one, says: "Kit scoops up the scanner.", changes: {obj:scanner.holder: char:kit, obj:scanner.left_at: null}}
  - {kind: one, says: "Kit assures Mateo that Earth has sent a rescue ship.", changes: {char:mateo.believes: [fact:rescue]}}
  - {kind: none, says: "Okafor considers going to the greenhouse, then decides against it.", changes: {}}
  - {kind: one, says: "A falling crate kills Hana.", changes: {char:hana.alive: false}}
  - {kind: several, says: "Mateo goes up to the command deck. He stays there while four days pass.", changes: {char:mateo.location: loc:command, clock:story.day: 5}}
  - {kind: one, says: "Lindqvist dropped the radio.", changes: {obj:radio.holder: null, obj:radio.left_at: loc:greenhouse}}
  - {kind: none, says: "Lev holds out the drive, but Adaeze won't take it.", changes: {}}
  - {kind: one, says: "Lev joins Hana in the hangar.", changes: {char:lev.location: loc:hangar}}
  - {kind: several, says: "Duarte swipes the vial from Raman, then shatters it against the wall.", changes: {obj:vial.destroyed: true, obj:vial.holder: null}}
  - {kind: one, says: "It's now the next day.", changes: {clock:story.day: 2}}
  - {kind: none, says: "Kit dreams of flying away in the shuttle.", changes: {}}
  - {kind: one, says: "Raman slips Duarte the vial.", changes: {obj:vial.holder: char:mateo}}
  - {kind: several, says: "Hana walks into the greenhouse and picks up the medical scanner.", changes: {char:hana.location: loc:greenhouse, obj:scanner.holder: char:hana, obj:scanner.left_at: null}}
  - {kind: one, says: "An electrical fire destroys the scanner.", changes: {obj:scanner.destroyed: true, obj:scanner.left_at: null}}
  - {kind: one, says: "Mateo learns from Priya that the source of the signal is under the ice.", changes: {char:mateo.knows: [fact:reactor, fact:signal]}}
  - {kind: none, says: "Sorokin swears he will smash the drive if anyone comes near him.", changes: {}}
  - {kind: several, says: "Lev went to the hangar and told Mori a rescue ship was coming from Earth. Then he gave her the data drive.", changes: {char:lev.location: loc:hangar, char:hana.believes: [fact:rescue], obj:drive.holder: char:hana}}
  - {kind: one, says: "Mori arms herself with the torque wrench.", changes: {obj:wrench.holder: char:hana, obj:wrench.left_at: null}}
  - {kind: none, says: "Priya nearly died once, years ago.", changes: {}}
  - {kind: several, says: "Duarte stormed off to the hangar, where he told Hana the reactor was losing coolant.", changes: {char:mateo.location: loc:hangar, char:hana.knows: [fact:reactor]}}
  - {kind: several, says: "Kit lays the radio on the floor, then walks to the hangar without it.", changes: {obj:radio.holder: null, obj:radio.left_at: loc:greenhouse, char:kit.location: loc:hangar}}
  - {kind: one, says: "Mateo murders Dr. Raman.", changes: {char:priya.alive: false}}
  - {kind: none, says: "Adaeze checks that she still has the keycard.", changes: {}}
  - {kind: one, says: "Okafor works out that the signal originates below the ice.", changes: {char:adaeze.knows: [fact:reactor, fact:signal]}}
  - {kind: several, says: "Priya finds out about the coolant leak and rushes to the command deck.", changes: {char:priya.knows: [fact:signal, fact:reactor], char:priya.location: loc:command}}
  - {kind: one, says: "The radio is handed to Priya by Kit.", changes: {obj:radio.holder: char:priya}}
  - {kind: none, says: "Mateo invites Kit to come to the hangar with him later.", changes: {}}
  - {kind: one, says: "Two weeks pass without incident.", changes: {clock:story.day: 15}}
  - {kind: several, says: "Okafor and Sorokin swap: she gives him the keycard and he gives her the drive.", changes: {obj:keycard.holder: char:lev, obj:drive.holder: char:adaeze}}
  - {kind: one, says: "Adaeze throws her keycard to the floor.", changes: {obj:keycard.holder: null, obj:keycard.left_at: loc:command}}
  - {kind: none, says: "Raman reaches for Kit's radio and misses.", changes: {}}
  - {kind: one, says: "Priya incinerated the sample vial.", changes: {obj:vial.destroyed: true, obj:vial.holder: null}}
  - {kind: several, says: "Hana boards the shuttle, where she suffocates and dies.", changes: {char:hana.location: loc:shuttle, char:hana.alive: false}}
  - {kind: one, says: "While Priya isn't looking, Kit pinches her vial.", changes: {obj:vial.holder: char:kit}}
  - {kind: none, says: "Hana has no idea that the reactor is leaking.", changes: {}}
  - {kind: one, says: "Commander Okafor wanders over to the greenhouse.", changes: {char:adaeze.location: loc:greenhouse}}
  - {kind: several, says: "Mateo lifts the scanner off the shelf and passes it to Priya, who takes it to the hangar.", changes: {obj:scanner.holder: char:priya, obj:scanner.left_at: null, char:priya.location: loc:hangar}}
  - {kind: one, says: "Duarte let Lindqvist know about the reactor leak.", changes: {char:kit.knows: [fact:reactor]}}
  - {kind: none, says: "Should Lev give the commander the drive? He can't make up his mind.", changes: {}}
