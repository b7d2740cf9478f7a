# Passages of fiction with known changes, model-written and model-labelled.
# Kept aside: measure on these, and never tune on them.
#
# A world holds the entities of a domain that extends `narrative`. Each passage starts from its
# world, with the overrides in `given`. A change is [entity, field, value, quote], in story order;
# for a set, the value is the member added. Only location, alive, knows, holder and destroyed are
# labelled. A thing that is put down, dropped or lost has the holder null.

worlds:
  frontier:
    char:cora: {name: Cora Maddern, aliases: [Cora], pronouns: she, location: loc:ranch}
    char:wade: {name: Wade Tolliver, aliases: [Wade, Tolliver], pronouns: he, location: loc:ranch}
    char:boone: {name: Sheriff Boone, aliases: [Boone, the sheriff], pronouns: he, location: loc:jail, knows: [fact:railroad]}
    char:lupe: {name: Lupe Ortega, aliases: [Lupe], pronouns: she, location: loc:saloon}
    char:crane: {name: Silas Crane, aliases: [Crane], pronouns: he, location: loc:saloon, knows: [fact:fire]}
    loc:ranch: {name: the Maddern ranch}
    loc:jail: {name: the jail}
    loc:saloon: {name: the Silver Spur, aliases: [the saloon]}
    loc:mine: {name: the old mine}
    obj:rifle: {name: the Winchester rifle, aliases: [the Winchester], holder: char:cora}
    obj:watch: {name: the gold watch, holder: char:crane}
    obj:badge: {name: the tin badge, holder: char:boone}
    obj:deed: {name: the land deed}
    fact:railroad: {name: The railroad will run through Cora's land}
    fact:fire: {name: Silas Crane set fire to the schoolhouse}
  polar:
    char:halvorsen: {name: Professor Halvorsen, aliases: [Halvorsen, the professor], pronouns: she, location: loc:hut}
    char:teo: {name: Teo Marchetti, aliases: [Teo], pronouns: he, location: loc:shed, knows: [fact:fuel]}
    char:amara: {name: Dr. Amara Diallo, aliases: [Amara, Diallo], pronouns: she, location: loc:lab}
    char:kit: {name: Kit Lowell, aliases: [Kit], pronouns: they, location: loc:hut, knows: [fact:data]}
    loc:hut: {name: the main hut}
    loc:shed: {name: the generator shed}
    loc:lab: {name: the laboratory, aliases: [the lab]}
    loc:airstrip: {name: the airstrip}
    obj:compass: {name: the pocket compass, holder: char:halvorsen}
    obj:axe: {name: the ice axe, holder: char:teo}
    obj:notebook: {name: the red notebook}
    obj:radio: {name: the shortwave radio}
    fact:fuel: {name: The reserve fuel tank is empty}
    fact:data: {name: Last season's results were faked}
  theatre:
    char:quill: {name: Sergeant Quill, aliases: [Quill, the sergeant], pronouns: he, location: loc:stage}
    char:vivien: {name: Vivien Lake, aliases: [Vivien, Miss Lake], pronouns: she, location: loc:stage}
    char:basil: {name: Basil Ormerod, aliases: [Basil, Ormerod], pronouns: he, location: loc:office, knows: [fact:closing]}
    char:peachey: {name: Mrs. Peachey, aliases: [the dresser], pronouns: she, location: loc:wardrobe, knows: [fact:married]}
    char:noel: {name: Noel Garrick, aliases: [Noel, Garrick], pronouns: he, location: loc:roof}
    loc:stage: {name: the stage}
    loc:office: {name: the manager's office}
    loc:wardrobe: {name: the wardrobe room}
    loc:roof: {name: the roof}
    obj:contract: {name: the signed contract, holder: char:basil}
    obj:dagger: {name: the prop dagger, holder: char:peachey}
    obj:scarf: {name: the silk scarf, holder: char:vivien}
    obj:vase: {name: the Chinese vase}
    fact:closing: {name: The theatre is to be pulled down in the spring}
    fact:married: {name: Noel Garrick already has a wife}
  desert:
    char:zahra: {name: Sultana Zahra, aliases: [Zahra, the sultana], pronouns: she, location: loc:palace}
    char:idris: {name: Idris, pronouns: he, location: loc:palace}
    char:nim: {name: Nim, pronouns: she, location: loc:oasis}
    char:hakim: {name: Hakim the Blind, aliases: [Hakim, the astrologer], pronouns: he, location: loc:observatory, knows: [fact:brother]}
    char:kasim: {name: Kasim Redhand, aliases: [Kasim], pronouns: he, location: loc:oasis, knows: [fact:well]}
    loc:palace: {name: the summer palace}
    loc:observatory: {name: the observatory}
    loc:oasis: {name: the Oasis of Doves}
    loc:tomb: {name: the sunken tomb}
    obj:spear: {name: the ivory spear, aliases: [Thirst], holder: char:idris}
    obj:flute: {name: the bone flute, holder: char:nim}
    obj:globe: {name: the glass globe}
    obj:seal: {name: the royal seal, holder: char:zahra}
    fact:brother: {name: Idris is Nim's brother}
    fact:well: {name: The city's deepest well has run dry}
  campus:
    char:tess: {name: Tess Okafor, aliases: [Tess], pronouns: she, location: loc:dorm}
    char:owen: {name: Owen Brandt, aliases: [Owen], pronouns: he, location: loc:dorm, knows: [fact:expelled]}
    char:walter: {name: Walter Okafor, aliases: [Walter, Pop], pronouns: he, location: loc:hospice}
    char:mei: {name: Mei Lin, aliases: [Mei], pronouns: she, location: loc:laundromat, knows: [fact:moving]}
    char:gabe: {name: Gabe Russo, aliases: [Gabe], pronouns: he, location: loc:laundromat}
    loc:dorm: {name: the dorm}
    loc:hospice: {name: Maple Court Hospice, aliases: [Maple Court]}
    loc:laundromat: {name: the laundromat}
    loc:attic: {name: the attic}
    obj:medal: {name: the war medal, holder: char:walter}
    obj:camera: {name: Tess's camera, holder: char:tess}
    obj:tape: {name: the cassette tape, aliases: [the cassette]}
    obj:ticket: {name: the concert ticket, holder: char:owen}
    fact:expelled: {name: Owen has been expelled}
    fact:moving: {name: Mei is moving to Toronto}

passages:
  - {id: frontier-1, world: frontier, kind: handover,
     text: "Dust was rising on the south road, too much for one rider. Cora studied it a moment from the porch, then held out the Winchester, and Wade took it and checked the load. \"It pulls left,\" she told him. He said that most things did.",
     changes: [[obj:rifle, holder, char:wade, "Wade took it and checked the load"]]}
  - {id: frontier-2, world: frontier, kind: refusal, given: {char:wade: {location: loc:jail}},
     text: "Boone unpinned the badge and offered it on his open palm. \"Forty a month and your cartridges.\" Wade looked at it the way he might have looked at a scorpion. \"No, sir,\" he said. The sheriff sighed and pinned it back on his own vest.",
     changes: []}
  - {id: frontier-3, world: frontier, kind: journey,
     text: "Lupe told the barman she had a headache and went out by the alley. The mule knew the trail better than she did. A little after moonrise she reached the old mine, and sat down just inside the timbers to wait, with her shawl pulled over her knees.",
     changes: [[char:lupe, location, loc:mine, "she reached the old mine"]]}
  - {id: frontier-4, world: frontier, kind: secret, given: {char:cora: {location: loc:jail}},
     text: "The sheriff shut the door before he spoke. \"I've seen the survey, Cora. The railroad's coming straight through your land, and that's why they all want it.\" She had thought it was the water. She stood turning her hat by the brim, working out what forty acres might be worth.",
     changes: [[char:cora, knows, fact:railroad, "The railroad's coming straight through your land"]]}
  - {id: frontier-5, world: frontier, kind: plan,
     text: "\"Come Saturday we'll ride out to the mine,\" Wade said, \"and if the deed's there we'll carry it straight to Boone.\" Cora went on shelling peas, the rifle across her lap. Saturday was a long way off, and the sky over the ranch was the color of a stove lid.",
     changes: []}
  - {id: frontier-6, world: frontier, kind: theft,
     text: "Crane was telling the one about the senator again. Lupe laughed in the right place and leaned across him for the bottle, and when she sat back his gold watch was in her garter. He ordered another round for the house, feeling that he had made an impression.",
     changes: [[obj:watch, holder, char:lupe, "his gold watch was in her garter"]]}
  - {id: frontier-7, world: frontier, kind: death, given: {char:boone: {location: loc:saloon}},
     text: "Nobody in the Silver Spur could agree afterward who drew first. There were two shots, close together, and the piano stopped. The sheriff was still standing when the smoke thinned; Crane lay dead beside the faro table with a look of mild annoyance on his face.",
     changes: [[char:crane, alive, false, "Crane lay dead beside the faro table"]]}
  - {id: frontier-8, world: frontier, kind: memory,
     text: "The jail was empty and Boone had his boots on the desk. He was remembering the day, twenty years gone, when he rode out to the Maddern ranch and handed Cora's father the deed. There had been lemonade. It seemed to him that it had rained more in those days.",
     changes: []}
  - {id: frontier-9, world: frontier, kind: destruction, given: {char:crane: {location: loc:mine}},
     text: "Crane pried up the flat stone and pulled the deed from under it. He admired the county seal by the light of his candle. Then he let the paper fall into the little fire he had built, and watched it curl and blacken and go to nothing.",
     changes: [[obj:deed, holder, char:crane, "pulled the deed from under it"],
               [obj:deed, holder, null, "he let the paper fall into the little fire"],
               [obj:deed, destroyed, true, "watched it curl and blacken and go to nothing"]]}
  - {id: frontier-10, world: frontier, kind: errand,
     text: "Tolliver made town by noon and walked into the jail without knocking. Flies circled under the ceiling. \"I've changed my mind,\" he said, and Boone, who had been expecting it, flipped him the badge. Wade pinned it on crooked.",
     changes: [[char:wade, location, loc:jail, "walked into the jail without knocking"],
               [obj:badge, holder, char:wade, "flipped him the badge"]]}
  - {id: polar-1, world: polar, kind: handover,
     text: "Halvorsen felt about in her cardigan and brought out the compass. “It was my mother’s, so I shall want it returned,” she said. Kit zipped it into an inside pocket and promised. The wind leaned on the wall of the hut, let go, and leaned again.",
     changes: [[obj:compass, holder, char:kit, "Kit zipped it into an inside pocket"]]}
  - {id: polar-2, world: polar, kind: description,
     text: "Frost had grown on the inside of the shed door, in ferns as long as a man’s arm. Teo stood with the axe on his shoulder and admired them. It was the ninetieth day without sun, and he had begun to take his entertainment where he could find it.",
     changes: []}
  - {id: polar-3, world: polar, kind: overheard, given: {char:teo: {location: loc:hut}},
     text: "“I dipped the reserve tank this morning,” Teo said quietly. “It’s empty. Not low, Professor, empty.” Halvorsen took off her spectacles and folded them. In the top bunk Kit, whom they both supposed to be asleep, lay rigid and missed none of it.",
     changes: [[char:halvorsen, knows, fact:fuel, "It’s empty"],
               [char:kit, knows, fact:fuel, "lay rigid and missed none of it"]]}
  - {id: polar-4, world: polar, kind: putdown,
     text: "It took him half an hour to chip the exhaust pipe clear. Teo hung the axe on its nail, pulled off his mittens with his teeth, and held his hands over the engine casing. Feeling came back into them a finger at a time.",
     changes: [[obj:axe, holder, null, "Teo hung the axe on its nail"]]}
  - {id: polar-5, world: polar, kind: threat, given: {char:amara: {location: loc:hut}},
     text: "“Touch that radio again and I’ll smash it,” Amara said. “I’ll drag it out to the airstrip and drive the tractor over it.” Kit, who had only wanted the football scores, raised both hands. The professor turned a page and remarked that it was somebody’s turn to cook.",
     changes: []}
  - {id: polar-6, world: polar, kind: journeys,
     text: "After lunch Diallo followed the rope line out to the airstrip, where she counted the marker flags and found three missing. The sky was a deep, clean violet. She came back by way of the fuel drums and ducked into the generator shed to get warm.",
     changes: [[char:amara, location, loc:airstrip, "followed the rope line out to the airstrip"],
               [char:amara, location, loc:shed, "ducked into the generator shed"]]}
  - {id: polar-7, world: polar, kind: find,
     text: "The bottom drawer in the lab had never shut properly, and at last Amara knelt down to see why. The red notebook had slipped behind it. She fished it out, blew the fluff off the cover, and stuck it in her waistband to read later.",
     changes: [[obj:notebook, holder, char:amara, "She fished it out"]]}
  - {id: polar-8, world: polar, kind: withheld,
     text: "“You were here last season,” the professor said. “Was there anything I ought to be told?” Kit thought about the long columns of figures, and about who would be blamed. “The food was worse,” they said. Halvorsen smiled and went on winding her wool.",
     changes: []}
  - {id: polar-9, world: polar, kind: destruction,
     text: "The stovepipe came down a little after midnight, bringing the shelf with it. By the time Kit and Halvorsen had smothered the flames, the radio was a lump of melted casing, past any hope of repair. Neither of them was so much as singed. They stood and looked at it.",
     changes: [[obj:radio, destroyed, true, "the radio was a lump of melted casing"]]}
  - {id: polar-10, world: polar, kind: death, given: {char:amara: {location: loc:hut}},
     text: "Amara sat by the bunk all through the blizzard, counting breaths. Toward five the gaps between them grew longer, and then there was a gap that did not end. She closed the professor’s eyes. Halvorsen was dead, and the wind had not even dropped.",
     changes: [[char:halvorsen, alive, false, "Halvorsen was dead"]]}
  - {id: theatre-1, world: theatre, kind: handover, given: {char:quill: {location: loc:wardrobe}},
     text: "'Is that the one he uses in the last act?' asked Quill. The dresser said that it was, and that she had only been giving it a rub. She surrendered the dagger with a sniff, and he wrapped it in his handkerchief and kept it under his arm.",
     changes: [[obj:dagger, holder, char:quill, "She surrendered the dagger with a sniff"]]}
  - {id: theatre-2, world: theatre, kind: talk,
     text: "'And during the interval, Miss Lake?' Vivien drew the scarf through her fingers and gazed out at the empty stalls. 'I generally go up to the roof for a cigarette. Sometimes I look in at the office and bully Basil.' The sergeant said that it sounded a full life.",
     changes: []}
  - {id: theatre-3, world: theatre, kind: secret, given: {char:vivien: {location: loc:wardrobe}},
     text: "Mrs. Peachey took the pins out of her mouth. 'Somebody's got to tell you, dear. Noel Garrick has a wife already, in Hull; I've had tea with her.' Vivien stood perfectly still in the half-made gown. So that was where he went on Sundays.",
     changes: [[char:vivien, knows, fact:married, "Noel Garrick has a wife already"]]}
  - {id: theatre-4, world: theatre, kind: journey,
     text: "The iron ladder was slippery, and Quill let Vivien go first. Neither had breath to spare for conversation. They came out on the roof among the chimney pots, and there was Noel, feeding the remains of a sandwich to the pigeons.",
     changes: [[char:vivien, location, loc:roof, "They came out on the roof"],
               [char:quill, location, loc:roof, "They came out on the roof"]]}
  - {id: theatre-5, world: theatre, kind: wish,
     text: "Noel lay on the warm leads of the roof with his hat over his face. How pleasant it would be to march into the office, snatch the contract out of Ormerod's fat hand, and tear it into confetti! He rehearsed the scene twice, improving his exit line.",
     changes: []}
  - {id: theatre-6, world: theatre, kind: loss, given: {char:vivien: {location: loc:roof}},
     text: "Vivien had just turned to say something cutting when the wind got under her scarf and plucked it from her shoulders. It sailed over the parapet and away across Shaftesbury Avenue, quite out of sight. 'Best exit you've ever had,' said Noel.",
     changes: [[obj:scarf, holder, null, "plucked it from her shoulders"]]}
  - {id: theatre-7, world: theatre, kind: death,
     text: "Up in the office Basil Ormerod added the week's takings for the third time and got the same answer. He reached for his tablets, but the bottle was empty. He died with his forehead on the blotter, while below him the orchestra was tuning up.",
     changes: [[char:basil, alive, false, "He died with his forehead on the blotter"]]}
  - {id: theatre-8, world: theatre, kind: nearly,
     text: "A sandbag dropped out of the flies and struck the stage a yard from where Vivien stood. On its pedestal the Chinese vase shivered, but stayed whole. 'Another step and you'd have been killed,' said Quill. She replied that she had always had excellent timing.",
     changes: []}
  - {id: theatre-9, world: theatre, kind: relay, given: {char:noel: {location: loc:office}, char:vivien: {location: loc:office}},
     text: "Basil pushed the contract across the desk, and Noel picked it up and frowned at the small print. It might as well have been in Greek. 'You're the one with the brains,' he said, and gave it to Vivien, who shut it in her handbag.",
     changes: [[obj:contract, holder, char:noel, "Noel picked it up"],
               [obj:contract, holder, char:vivien, "gave it to Vivien"]]}
  - {id: theatre-10, world: theatre, kind: lie, given: {char:quill: {location: loc:office}},
     text: "'The contract? I burned it weeks ago,' said Ormerod, with a wave of his cigar. It crackled faintly in his breast pocket as he did so. The sergeant, who had very good ears, looked at the pocket and then asked politely about the autumn season.",
     changes: []}
  - {id: desert-1, world: desert, kind: seizure,
     text: "Nim had played only three notes when a shadow fell across her. Kasim twisted the flute out of her fingers and thrust it through his sash. \"No music,\" he said. \"It carries.\" The camels went on drinking, and she sat hating him with her whole heart.",
     changes: [[obj:flute, holder, char:kasim, "Kasim twisted the flute out of her fingers"]]}
  - {id: desert-2, world: desert, kind: order,
     text: "\"Go to the sunken tomb,\" said the sultana, \"and if you find Kasim there, see that he never leaves it.\" Idris touched his forehead to the shaft of his spear. It was the hottest hour, and all through the palace the fountains were making their small, expensive noise.",
     changes: []}
  - {id: desert-3, world: desert, kind: journey,
     text: "Hakim needed no lantern and woke no servant. He left the observatory by the goat track, feeling for each stone with his staff, and walked until the sand turned cold. Before dawn he was standing inside the sunken tomb, listening to it breathe.",
     changes: [[char:hakim, location, loc:tomb, "he was standing inside the sunken tomb"]]}
  - {id: desert-4, world: desert, kind: killing, given: {char:idris: {location: loc:oasis}},
     text: "Kasim came out from among the palms at a run, roaring his own name. Idris set his feet as he had been taught and let the man's weight do the work. The spear killed him instantly. Overhead the doves went up with a sound like applause.",
     changes: [[char:kasim, alive, false, "The spear killed him instantly"]]}
  - {id: desert-5, world: desert, kind: secret, given: {char:nim: {location: loc:observatory}},
     text: "\"Two children were taken from that caravan,\" the astrologer said, \"and the boy was sold to the guard. Idris is your brother, little one.\" Nim thought of the way he rubbed his ear when he was puzzled. She was doing it herself, and she did not doubt a word.",
     changes: [[char:nim, knows, fact:brother, "Idris is your brother, little one"]]}
  - {id: desert-6, world: desert, kind: dream,
     text: "Asleep under the palms of the oasis, Nim dreamed that she had gone to the palace and that Zahra was pressing the royal seal into her hand. It turned into a date, and she ate it. When she woke, the stars had hardly moved and a camel was looking at her.",
     changes: []}
  - {id: desert-7, world: desert, kind: destruction,
     text: "The earthquake lasted no longer than a sneeze. In the observatory it rolled the glass globe gently off its stand, and Hakim, sitting on the other side of the room, heard forty years of work shatter into a thousand pieces on the tiles. He finished his tea.",
     changes: [[obj:globe, destroyed, true, "shatter into a thousand pieces on the tiles"]]}
  - {id: desert-8, world: desert, kind: exchange,
     text: "Idris leaned the spear against a pillar, since no one might approach the throne armed. Zahra beckoned him closer. \"Whoever carries this speaks with my voice,\" she said, and she put the seal into his hand and folded his fingers over it.",
     changes: [[obj:spear, holder, null, "Idris leaned the spear against a pillar"],
               [obj:seal, holder, char:idris, "she put the seal into his hand"]]}
  - {id: desert-9, world: desert, kind: return, given: {char:idris: {location: loc:tomb}, obj:spear: {holder: null}},
     text: "Thirst was lying at the bottom of the steps, half buried in blown sand. Idris pulled it free and wiped the blade on his sleeve. Two days later he strode into the summer palace with it on his shoulder, and the doorkeepers did not ask his business.",
     changes: [[obj:spear, holder, char:idris, "Idris pulled it free"],
               [char:idris, location, loc:palace, "he strode into the summer palace"]]}
  - {id: desert-10, world: desert, kind: bargain,
     text: "\"What would you take for that flute?\" Kasim asked. Nim said she would take his camel, his boots and both his ears. He laughed so hard that he had to lie down in the shade, and she went on playing, a little louder than before.",
     changes: []}
  - {id: campus-1, world: campus, kind: gift, given: {char:tess: {location: loc:hospice}},
     text: "Walter had been keeping the medal in his pajama pocket, with the cough drops. “They gave it to everybody,” he said. “Go on.” Tess took it and pinned it inside her coat, and he pretended to be interested in something happening in the parking lot.",
     changes: [[obj:medal, holder, char:tess, "Tess took it and pinned it inside her coat"]]}
  - {id: campus-2, world: campus, kind: refusal,
     text: "Owen waved the ticket in front of her textbook. “Row F. Free. All you have to do is say thank you.” Tess said she had a midterm and, besides, she had standards. He shrugged and stuck it back in the band of his hat.",
     changes: []}
  - {id: campus-3, world: campus, kind: secret,
     text: "They were folding a fitted sheet, badly, when Mei said it. “I’m moving to Toronto. I signed the lease Tuesday.” Gabe walked his corners up to hers and stood there holding them. Behind him somebody’s sneakers went around and around in a dryer.",
     changes: [[char:gabe, knows, fact:moving, "I’m moving to Toronto"]]}
  - {id: campus-4, world: campus, kind: journey,
     text: "By midnight Owen had run out of clean shirts and excuses. He stuffed everything into a pillowcase and hauled it six blocks through the slush. The laundromat was bright as an aquarium, and Gabe moved his feet so he could sit down.",
     changes: [[char:owen, location, loc:laundromat, "Gabe moved his feet so he could sit down"]]}
  - {id: campus-5, world: campus, kind: question,
     text: "“Are you going out to Maple Court this weekend?” Owen asked. Tess said maybe, if she could get a ride, and that Pop wanted her to look for something in the attic first. She aimed the camera at him but didn’t press anything. Down the hall someone was burning popcorn.",
     changes: []}
  - {id: campus-6, world: campus, kind: find, given: {char:tess: {location: loc:attic}},
     text: "The attic smelled of hot dust and Christmas. Tess went through four boxes of tax returns before she saw the cassette, wedged in the toe of an ice skate. She worked it loose, read her own name on the label, and put it in her back pocket.",
     changes: [[obj:tape, holder, char:tess, "She worked it loose"]]}
  - {id: campus-7, world: campus, kind: death, given: {char:tess: {location: loc:hospice}},
     text: "Tess was reading him the box scores, and she got all the way through the American League before she looked up. Walter had stopped breathing somewhere around Cleveland. The aide came and listened and said that he had passed, and that it was a nice way to go.",
     changes: [[char:walter, alive, false, "said that he had passed"]]}
  - {id: campus-8, world: campus, kind: figurative,
     text: "“I died up there,” Gabe said. “Five minutes of material and not one laugh. That crowd destroyed me.” Mei fed another quarter into the machine and told him he would live. The laundromat’s one good fluorescent tube buzzed over them like a trapped fly.",
     changes: []}
  - {id: campus-9, world: campus, kind: quarrel,
     text: "“I’m not skipping class, Tess. They expelled me. Three weeks ago.” She lowered the camera and left it on the windowsill, and for a while she just looked at him. Owen found that he had preferred it when she was yelling.",
     changes: [[char:tess, knows, fact:expelled, "They expelled me"],
               [obj:camera, holder, null, "left it on the windowsill"]]}
  - {id: campus-10, world: campus, kind: loan, given: {char:tess: {location: loc:laundromat}},
     text: "Mei wanted to try, so Tess handed her the camera and showed her where to press. She took eleven pictures of Gabe’s ear. Then the buzzer went on her dryer, and she returned it to Tess and ran to rescue her sweaters.",
     changes: [[obj:camera, holder, char:mei, "Tess handed her the camera"],
               [obj:camera, holder, char:tess, "she returned it to Tess"]]}
  - {id: campus-11, world: campus, kind: description,
     text: "Evenings at Maple Court began at four. Walter sat by the window with the medal in his fist and watched the sprinklers come on, section by section, across the lawn. Somewhere a piano was being played by a volunteer. He had no complaints, and it bothered him.",
     changes: []}
