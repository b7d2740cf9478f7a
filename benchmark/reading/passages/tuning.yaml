# Passages of fiction with known changes, model-written and model-labelled.
# The reader may be tuned on these.
#
# A world holds the entities of a domain that extends `narrative`. Each passage starts from its
# world, with the overrides in `given`. A change is [entity, field, value, quote], in story order;
# for a set, the value is the member added. Only location, alive, knows, holder and destroyed are
# labelled. A thing that is put down, dropped or lost has the holder null.

worlds:
  harbour:
    char:ines: {name: Ines Carvalho, aliases: [Ines], pronouns: she, location: loc:quay}
    char:tom: {name: Tom Rudge, aliases: [Tom, Rudge], pronouns: he, location: loc:quay}
    char:maddox: {name: Captain Maddox, aliases: [Maddox, the captain], pronouns: he, location: loc:tavern, knows: [fact:wreck]}
    char:bess: {name: Bess Harker, aliases: [Bess, the landlady], pronouns: she, location: loc:tavern, knows: [fact:informer]}
    char:pell: {name: Mr. Pell, aliases: [Pell], pronouns: he, location: loc:customs}
    loc:quay: {name: the quay}
    loc:tavern: {name: the Three Herrings, aliases: [the tavern]}
    loc:customs: {name: the customs house}
    loc:lighthouse: {name: the lighthouse}
    obj:ledger: {name: the cargo ledger, holder: char:ines}
    obj:spyglass: {name: the brass spyglass, holder: char:maddox}
    obj:pistol: {name: the pistol, holder: char:pell}
    obj:letter: {name: the sealed letter}
    fact:wreck: {name: The Merrow was sunk on purpose for the insurance}
    fact:informer: {name: Tom Rudge is paid to inform for the Revenue}
  station:
    char:okoye: {name: Commander Okoye, aliases: [Okoye, the commander], pronouns: she, location: loc:bridge}
    char:lev: {name: Lev Antipov, aliases: [Lev], pronouns: he, location: loc:reactor, knows: [fact:air]}
    char:sunita: {name: Dr. Sunita Rao, aliases: [Sunita, Rao], pronouns: she, location: loc:infirmary}
    char:jun: {name: Jun Park, aliases: [Jun], pronouns: they, location: loc:bridge, knows: [fact:relief]}
    loc:bridge: {name: the bridge}
    loc:reactor: {name: the reactor room}
    loc:infirmary: {name: the infirmary, aliases: [sickbay]}
    loc:greenhouse: {name: the greenhouse}
    obj:keycard: {name: the master keycard, holder: char:okoye}
    obj:wrench: {name: the torque wrench, holder: char:lev}
    obj:vial: {name: the sample vial}
    obj:recorder: {name: the voice recorder}
    fact:air: {name: The station has only nine days of air left}
    fact:relief: {name: The relief ship has turned back}
  manor:
    char:hale: {name: Inspector Hale, aliases: [Hale, the inspector], pronouns: he, location: loc:library}
    char:cecily: {name: Cecily Thorne, aliases: [Cecily, Miss Thorne], pronouns: she, location: loc:library}
    char:gerald: {name: Sir Gerald Thorne, aliases: [Sir Gerald, Gerald], pronouns: he, location: loc:conservatory, knows: [fact:ruin]}
    char:dobbs: {name: Mrs. Dobbs, aliases: [the housekeeper], pronouns: she, location: loc:kitchen, knows: [fact:son]}
    char:arthur: {name: Arthur Finch, aliases: [Arthur, Finch], pronouns: he, location: loc:boathouse}
    loc:library: {name: the library}
    loc:conservatory: {name: the conservatory}
    loc:kitchen: {name: the kitchen}
    loc:boathouse: {name: the boathouse}
    obj:will: {name: the new will, holder: char:gerald}
    obj:key: {name: the cellar key, holder: char:dobbs}
    obj:brooch: {name: the garnet brooch, holder: char:cecily}
    obj:decanter: {name: the crystal decanter}
    fact:ruin: {name: Sir Gerald is bankrupt}
    fact:son: {name: Arthur Finch is Sir Gerald's son}
  marches:
    char:ysolde: {name: Queen Ysolde, aliases: [Ysolde, the queen], pronouns: she, location: loc:hall}
    char:brannoc: {name: Brannoc, pronouns: he, location: loc:hall}
    char:wren: {name: Wren, pronouns: she, location: loc:ford}
    char:oswin: {name: Oswin the Grey, aliases: [Oswin, the wizard], pronouns: he, location: loc:tower, knows: [fact:heir]}
    char:varg: {name: Lord Varg, aliases: [Varg], pronouns: he, location: loc:ford, knows: [fact:gate]}
    loc:hall: {name: the great hall}
    loc:tower: {name: the north tower}
    loc:ford: {name: Raven Ford}
    loc:crypt: {name: the crypt}
    obj:sword: {name: the king's sword, aliases: [Dawnbiter], holder: char:brannoc}
    obj:amulet: {name: the amber amulet, holder: char:wren}
    obj:mirror: {name: the scrying mirror}
    obj:crown: {name: the iron crown, holder: char:ysolde}
    fact:heir: {name: Wren is the dead king's daughter}
    fact:gate: {name: A hidden tunnel runs under the east wall}
  family:
    char:dana: {name: Dana Whitlock, aliases: [Dana], pronouns: she, location: loc:apartment}
    char:marcus: {name: Marcus Whitlock, aliases: [Marcus], pronouns: he, location: loc:apartment, knows: [fact:sold]}
    char:ruth: {name: Ruth Whitlock, aliases: [Ruth, Grandma], pronouns: she, location: loc:hospital}
    char:eli: {name: Eli Navarro, aliases: [Eli], pronouns: he, location: loc:diner}
    char:priya: {name: Priya Shah, aliases: [Priya], pronouns: she, location: loc:diner, knows: [fact:pregnant]}
    loc:apartment: {name: the apartment}
    loc:hospital: {name: St. Luke's Hospital, aliases: [St. Luke's]}
    loc:diner: {name: the diner}
    loc:garage: {name: the garage}
    obj:ring: {name: the wedding ring, holder: char:ruth}
    obj:phone: {name: Dana's phone, holder: char:dana}
    obj:photo: {name: the old photograph, aliases: [the photo]}
    obj:check: {name: the insurance check, holder: char:marcus}
    fact:sold: {name: Marcus has sold the family farm}
    fact:pregnant: {name: Priya is pregnant}

passages:
  - {id: harbour-1, world: harbour, kind: handover,
     text: "The tide was out and the whole quay stank of weed. Ines drew the ledger from under her shawl and, after a last look at it, pushed it into Tom's hands. \"Keep it dry,\" she said. He buttoned it inside his coat without a word.",
     changes: [[obj:ledger, holder, char:tom, "pushed it into Tom's hands"]]}
  - {id: harbour-2, world: harbour, kind: refusal,
     text: "Maddox slid his thumb along the spyglass and held it out across the bar. \"Take it against what I owe.\" Bess went on wiping her pots. \"I've a drawer full of sailors' rubbish already,\" she said, and in the end he put it back in his pocket.",
     changes: []}
  - {id: harbour-3, world: harbour, kind: journey,
     text: "By nine the rain had set in properly. Ines left Tom coiling rope on the quay and climbed the cliff path alone, her skirts heavy about her ankles. The door of the lighthouse was on the latch, and she let herself in and stood dripping at the foot of the stairs.",
     changes: [[char:ines, location, loc:lighthouse, "she let herself in"]]}
  - {id: harbour-4, world: harbour, kind: secret,
     text: "The last drinker had gone home. \"It was no rock that took the Merrow,\" the captain said, not looking up. \"We opened her seacocks ourselves, for the insurance.\" Bess, who had lost a cousin on that ship, sat down slowly on the nearest stool.",
     changes: [[char:bess, knows, fact:wreck, "We opened her seacocks ourselves, for the insurance"]]}
  - {id: harbour-5, world: harbour, kind: plan,
     text: "\"Tomorrow I'll walk up to the customs house and give Pell the ledger myself,\" Ines said. Tom spat over the edge of the quay and watched the rings spread on the water. She had said the same thing on Monday, and on the Friday before that.",
     changes: []}
  - {id: harbour-6, world: harbour, kind: theft, given: {char:tom: {location: loc:tavern}},
     text: "Maddox had fallen asleep with his cheek on the table and his mouth ajar. Tom waited until the landlady's back was turned, then eased the spyglass out of the old man's pocket and up his own sleeve. The fiddler in the corner never missed a note.",
     changes: [[obj:spyglass, holder, char:tom, "eased the spyglass out of the old man's pocket"]]}
  - {id: harbour-7, world: harbour, kind: death, given: {char:maddox: {location: loc:quay}, char:pell: {location: loc:quay}},
     text: "\"Stand where you are!\" Pell shouted, but the captain kept coming, head down, like a man walking into wind. The pistol went off with a flat little crack. Maddox sat down among the lobster pots, and by the time Ines reached him he was dead.",
     changes: [[char:maddox, alive, false, "by the time Ines reached him he was dead"]]}
  - {id: harbour-8, world: harbour, kind: memory,
     text: "Alone in the customs house, Mr. Pell trimmed the lamp and thought about the winter of the great gale. He had rowed out to the lighthouse that year with Maddox, and Maddox had lent him the spyglass to look for survivors. They had been almost friends.",
     changes: []}
  - {id: harbour-9, world: harbour, kind: destruction,
     text: "Bess found the letter behind the clock, where someone had wedged it, and took it over to the window. She did not need to break the seal; she knew the handwriting. She dropped it into the fire and stood over it until there was nothing left but ash.",
     changes: [[obj:letter, holder, char:bess, "Bess found the letter behind the clock"],
               [obj:letter, holder, null, "She dropped it into the fire"],
               [obj:letter, destroyed, true, "until there was nothing left but ash"]]}
  - {id: harbour-10, world: harbour, kind: errand,
     text: "Rudge ran all the way from the quay and came into the Three Herrings with his cap in his fist. The room was thick with pipe smoke. \"You'll want this more than I do,\" said Maddox, and tossed him the spyglass, which he caught against his chest.",
     changes: [[char:tom, location, loc:tavern, "came into the Three Herrings"],
               [obj:spyglass, holder, char:tom, "tossed him the spyglass"]]}
  - {id: station-1, world: station, kind: handover,
     text: "Okoye lifted the lanyard over her head. “If I’m not awake by six, you’re in charge,” she said, and hung the keycard round Jun’s neck. It weighed almost nothing. Beyond the forward window Jupiter went on turning, enormous and indifferent.",
     changes: [[obj:keycard, holder, char:jun, "hung the keycard round Jun’s neck"]]}
  - {id: station-2, world: station, kind: description,
     text: "The reactor room was the only warm place left on the station. Lev sat with his back against the shielding and the wrench across his knees, listening to the pumps. One of them had developed a stammer overnight, and he was growing rather fond of it.",
     changes: []}
  - {id: station-3, world: station, kind: overheard, given: {char:lev: {location: loc:infirmary}, char:okoye: {location: loc:infirmary}},
     text: "“Nine days,” Lev said. “That’s all the air we have left, and that’s if nobody runs.” The commander made him repeat it. Neither of them had noticed Sunita behind the curtain, where she stood with a roll of gauze in her hand and heard every word.",
     changes: [[char:okoye, knows, fact:air, "That’s all the air we have left"],
               [char:sunita, knows, fact:air, "heard every word"]]}
  - {id: station-4, world: station, kind: putdown,
     text: "The last bolt gave a quarter turn and would give no more. Lev laid the wrench on the deck plates, flexed his fingers, and went to wash at the little sink in the corner. The water came out brown, then yellow, then very nearly clear.",
     changes: [[obj:wrench, holder, null, "Lev laid the wrench on the deck plates"]]}
  - {id: station-5, world: station, kind: threat, given: {char:lev: {location: loc:bridge}},
     text: "“Give me the keycard,” Lev said, “or I swear I’ll go down to the reactor room and kill every one of us.” Okoye regarded him over her coffee. She had heard worse from better engineers, and she did not so much as uncross her legs.",
     changes: []}
  - {id: station-6, world: station, kind: journeys,
     text: "Unable to sleep, Rao went along to the greenhouse and sat for an hour among the bean rows. The lamps ticked. When the misters came on she gave it up and took the ladder to the bridge, where Jun was playing patience on the navigation table.",
     changes: [[char:sunita, location, loc:greenhouse, "Rao went along to the greenhouse"],
               [char:sunita, location, loc:bridge, "took the ladder to the bridge"]]}
  - {id: station-7, world: station, kind: find,
     text: "Something was rattling in the infirmary’s air vent. Sunita unscrewed the grille, reached in up to the shoulder, and came out with the missing vial, furred with dust but still stoppered. She slipped it into her breast pocket and told no one.",
     changes: [[obj:vial, holder, char:sunita, "came out with the missing vial"]]}
  - {id: station-8, world: station, kind: withheld,
     text: "“Any word from the relief ship?” the commander asked. Jun had read the message four times and could have recited it. “Only static,” they said, keeping their eyes on the console. Okoye grunted and went back to her checklist, and the moment for saying more went by.",
     changes: []}
  - {id: station-9, world: station, kind: destruction, given: {char:lev: {location: loc:bridge}},
     text: "The recorder lay on the chart table, its red light winking. Lev brought the wrench down on it twice, three times, until it was a scatter of plastic and bright wire that nobody would ever play again. “There,” he said. Okoye had not moved from her chair.",
     changes: [[obj:recorder, destroyed, true, "until it was a scatter of plastic and bright wire"]]}
  - {id: station-10, world: station, kind: death, given: {char:lev: {location: loc:infirmary}},
     text: "Sunita kept up the compressions for twenty minutes, long after the monitor had settled into its single note. Then she straightened her back and looked at the clock. Lev Antipov had died at ten past four, station time, and somebody would have to write that down.",
     changes: [[char:lev, alive, false, "Lev Antipov had died at ten past four"]]}
  - {id: manor-1, world: manor, kind: handover, given: {char:hale: {location: loc:kitchen}},
     text: "'I shall have to trouble you for the cellar key,' said Hale. The housekeeper looked as though he had asked for one of her teeth. But she worked it off the ring at her waist, and he thanked her and dropped it into his waistcoat pocket.",
     changes: [[obj:key, holder, char:hale, "dropped it into his waistcoat pocket"]]}
  - {id: manor-2, world: manor, kind: talk,
     text: "'And where were you at eleven, Miss Thorne?' Cecily fingered the brooch at her throat and considered the question. 'In the conservatory, I should think. Or I may have gone down to the boathouse; one does wander so.' The inspector wrote nothing down.",
     changes: []}
  - {id: manor-3, world: manor, kind: secret, given: {char:cecily: {location: loc:kitchen}},
     text: "Mrs. Dobbs floured the board before she answered. 'You can't marry Arthur Finch, my lamb, because he's Sir Gerald's own son. I was there the night he was born.' Cecily heard the kettle begin to sing, a long way off, and understood a great many things at once.",
     changes: [[char:cecily, knows, fact:son, "he's Sir Gerald's own son"]]}
  - {id: manor-4, world: manor, kind: journey,
     text: "The gong had not yet sounded, so there was time. Hale and Cecily crossed the wet lawn together under one umbrella, saying little. They found Arthur in the boathouse, in his shirtsleeves, varnishing a punt that had clearly been varnished the week before.",
     changes: [[char:hale, location, loc:boathouse, "They found Arthur in the boathouse"],
               [char:cecily, location, loc:boathouse, "They found Arthur in the boathouse"]]}
  - {id: manor-5, world: manor, kind: wish,
     text: "Arthur sat on the boathouse step and threw gravel at the lake. If only he had the cellar key, for ten minutes, he could settle the whole business. He pictured himself strolling into the kitchen and simply asking for it, and the picture made him laugh aloud.",
     changes: []}
  - {id: manor-6, world: manor, kind: loss, given: {char:cecily: {location: loc:boathouse}},
     text: "Cecily leaned out over the rail to see the swans. The pin had always been weak; the brooch slid from her collar, winked once, and vanished into twelve feet of brown water. 'Oh, bother,' she said, and Arthur was astonished to see that she was crying.",
     changes: [[obj:brooch, holder, null, "the brooch slid from her collar"]]}
  - {id: manor-7, world: manor, kind: death,
     text: "Among the ferns Sir Gerald finished his cocoa and remarked to nobody that it tasted odd. He tried to rise, thought better of it, and died quietly in the wicker chair, with the rug still over his knees. Rain pattered on the glass until morning.",
     changes: [[char:gerald, alive, false, "died quietly in the wicker chair"]]}
  - {id: manor-8, world: manor, kind: nearly,
     text: "Cecily's elbow caught the decanter, and it rocked on the very edge of the library table. Both of them watched it. It went round once on its base, like a coin, and settled without spilling a drop. 'That would have been two hundred years of Waterford,' said Hale.",
     changes: []}
  - {id: manor-9, world: manor, kind: relay, given: {char:arthur: {location: loc:conservatory}, char:hale: {location: loc:conservatory}},
     text: "Sir Gerald handed the will to Arthur with the air of a man tipping a porter. Arthur did not even unfold it. 'I think you had better have this,' he said, and passed it to the inspector, who put it away in his notecase.",
     changes: [[obj:will, holder, char:arthur, "Sir Gerald handed the will to Arthur"],
               [obj:will, holder, char:hale, "passed it to the inspector"]]}
  - {id: manor-10, world: manor, kind: lie, given: {char:hale: {location: loc:kitchen}},
     text: "'I gave the key to Mr. Finch on Sunday,' said Mrs. Dobbs, 'and I haven't seen it since.' It was in her apron at that moment; she could feel it against her hip. Hale, who had been lied to by experts, asked whether there might be any more seed cake.",
     changes: []}
  - {id: marches-1, world: marches, kind: seizure,
     text: "Varg caught her by the hood before she had gone three steps. With his other hand he found the cord at her neck and pulled until it snapped, and then the amulet was swinging from his fist. \"Pretty,\" he said. Wren called him something she had learned from the drovers.",
     changes: [[obj:amulet, holder, char:varg, "the amulet was swinging from his fist"]]}
  - {id: marches-2, world: marches, kind: order,
     text: "\"You will ride to Raven Ford at first light,\" said the queen, \"and you will bring me Varg's head.\" Brannoc bowed, one hand on the hilt of Dawnbiter. Along the walls of the great hall the torches streamed in the draught, and not one of her lords would meet her eye.",
     changes: []}
  - {id: marches-3, world: marches, kind: journey,
     text: "There were two hundred steps down from the north tower, and Oswin cursed each by name. He crossed the yard, took a further flight into the dark, and stood at last in the crypt with the cold coming up through his slippers. The old kings lay in their rows.",
     changes: [[char:oswin, location, loc:crypt, "stood at last in the crypt"]]}
  - {id: marches-4, world: marches, kind: killing, given: {char:brannoc: {location: loc:ford}},
     text: "They fought knee-deep in the ford while the light went. Varg was the quicker, but he had never learned patience, and when he lunged once too often Brannoc put the sword through his heart. The river turned the body over and nudged it against the stones.",
     changes: [[char:varg, alive, false, "Brannoc put the sword through his heart"]]}
  - {id: marches-5, world: marches, kind: secret, given: {char:wren: {location: loc:tower}},
     text: "\"Sit down, child.\" The wizard cleared a stool of owl pellets. \"Your father was no drover. He was the late king, and you are the only daughter he had.\" Wren wanted to laugh, but she had seen that long chin on every penny in the realm, and she knew it was so.",
     changes: [[char:wren, knows, fact:heir, "He was the late king, and you are the only daughter he had"]]}
  - {id: marches-6, world: marches, kind: dream,
     text: "That night, rolled in her blanket beside the ford, Wren dreamed that she stood in the great hall and that Ysolde set the iron crown on her head. It was much too big. She woke with frost in her hair and the amulet digging into her collarbone.",
     changes: []}
  - {id: marches-7, world: marches, kind: destruction,
     text: "The mirror hung where it had always hung, between the tower's two windows. As Oswin spoke the last word of the charm, a crack ran across it from rim to rim; then the whole glass burst and came down in a glittering dust. He had expected something of the kind.",
     changes: [[obj:mirror, destroyed, true, "the whole glass burst and came down in a glittering dust"]]}
  - {id: marches-8, world: marches, kind: exchange,
     text: "Ysolde took off the crown and set it down on the empty throne. Her hair was flattened where it had been. \"Now the sword,\" she said, and Brannoc knelt and offered it hilt first, and she took it from him and tried its weight.",
     changes: [[obj:crown, holder, null, "set it down on the empty throne"],
               [obj:sword, holder, char:ysolde, "she took it from him"]]}
  - {id: marches-9, world: marches, kind: return, given: {char:brannoc: {location: loc:crypt}, obj:sword: {holder: null}},
     text: "Dawnbiter lay on the lid of the tomb, under a year of dust. Brannoc begged the dead man's pardon and picked it up. He carried it up the stairs and into the great hall, and the talk at the tables died away bench by bench.",
     changes: [[obj:sword, holder, char:brannoc, "picked it up"],
               [char:brannoc, location, loc:hall, "into the great hall"]]}
  - {id: marches-10, world: marches, kind: rumour,
     text: "\"They say the wizard is dead,\" Wren offered, \"and that the queen has run off to the coast.\" Varg went on picking a stone out of his horse's hoof. They said a great many things at Raven Ford, and he had started several of them himself.",
     changes: []}
  - {id: family-1, world: family, kind: gift, given: {char:dana: {location: loc:hospital}},
     text: "It took Ruth a while to get the ring over her knuckle. “Don’t make a speech,” she said. Dana didn’t. She closed her hand around it, still warm, and they both looked at the television, where a man was winning a boat.",
     changes: [[obj:ring, holder, char:dana, "She closed her hand around it"]]}
  - {id: family-2, world: family, kind: refusal,
     text: "Marcus held the check out over the cereal boxes. “Half of it’s yours anyway.” Dana kept her hands in the dishwater and said she would rather eat the sponge. He stood there a little longer, then folded it back into his wallet.",
     changes: []}
  - {id: family-3, world: family, kind: secret,
     text: "Eli was marrying the ketchups when Priya sat down across from him, still in her apron. “I’m pregnant,” she said. “Eleven weeks. You’re the first person I’ve told.” He went on holding one bottle upside down over the other until it ran onto the table.",
     changes: [[char:eli, knows, fact:pregnant, "I’m pregnant"]]}
  - {id: family-4, world: family, kind: journey,
     text: "Marcus said he needed air. He drove around for a while with the radio off, past the high school and the dead mall, and ended up where he always ended up, in the back booth of the diner. Priya brought him coffee without being asked.",
     changes: [[char:marcus, location, loc:diner, "in the back booth of the diner"]]}
  - {id: family-5, world: family, kind: question,
     text: "“Did you ever get to the hospital?” Dana asked. Marcus said he was going to, probably Thursday, if the truck was out of the garage by then. She nodded and kept scrolling through her phone. Upstairs the neighbors’ kid was practicing the same four bars of clarinet.",
     changes: []}
  - {id: family-6, world: family, kind: find, given: {char:dana: {location: loc:garage}},
     text: "Behind the paint cans in the garage was a shoebox, and in the shoebox, under a layer of seed catalogs, was the photograph. Dana lifted it out by the edges. Everyone in it was squinting. She tucked it inside her jacket, where it wouldn’t bend.",
     changes: [[obj:photo, holder, char:dana, "Dana lifted it out by the edges"]]}
  - {id: family-7, world: family, kind: death, given: {char:marcus: {location: loc:hospital}},
     text: "Marcus had only shut his eyes for a minute. When he opened them the window had gone gray and a nurse was switching things off, one after another, very gently. “She’s gone, hon,” the nurse said. Ruth had died with her glasses on.",
     changes: [[char:ruth, alive, false, "Ruth had died with her glasses on"]]}
  - {id: family-8, world: family, kind: figurative,
     text: "“If Grandma finds out I dropped the class, I’m dead,” Dana said. “She’ll bury me behind the garage.” Marcus, flat on the couch, said that his back was killing him and he couldn’t take on anyone else’s problems. The radiator knocked twice, as if seconding this.",
     changes: []}
  - {id: family-9, world: family, kind: quarrel,
     text: "“I sold the farm, okay?” Marcus said. “In March. It’s done.” Dana stared at him, and then she set her phone down on the counter, carefully, because otherwise she was going to throw it. Outside a bus knelt and sighed at the stop.",
     changes: [[char:dana, knows, fact:sold, "I sold the farm, okay?"],
               [obj:phone, holder, null, "she set her phone down on the counter"]]}
  - {id: family-10, world: family, kind: loan, given: {char:dana: {location: loc:diner}},
     text: "Eli’s battery was dead, so Dana lent him her phone. He called his mother from the end of the counter, mostly saying yes. When he was through he wiped the screen on his shirt and gave it back to her, along with a slice of pie she hadn’t ordered.",
     changes: [[obj:phone, holder, char:eli, "Dana lent him her phone"],
               [obj:phone, holder, char:dana, "gave it back to her"]]}
  - {id: family-11, world: family, kind: description,
     text: "Afternoons were slow at St. Luke’s. Ruth lay turning the ring on her finger and watching a window washer work his way down the building opposite. Somebody’s lunch cart had a bad wheel. She thought she might ask for the crossword later, if anyone came.",
     changes: []}
