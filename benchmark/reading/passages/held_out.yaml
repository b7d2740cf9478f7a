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
    char:hakim: {name: Hakim the Blind, aliases: [Hakim, the astrologer], pronouns: he, location: loc:observatory, knows: [fact:poison]}
    char:kasim: {name: Kasim Redhand, aliases: [Kasim], pronouns: he, location: loc:oasis, knows: [fact:well]}
    loc:palace: {name: the summer palace}
    loc:observatory: {name: the observatory}
    loc:oasis: {name: the Oasis of Doves}
    loc:tomb: {name: the sunken tomb}
    obj:spear: {name: the ivory spear, aliases: [Thirst], holder: char:idris}
    obj:flute: {name: the bone flute, holder: char:nim}
    obj:lamp: {name: the copper lamp}
    obj:seal: {name: the royal seal, holder: char:zahra}
    fact:poison: {name: The old sultan was poisoned}
    fact:well: {name: The city's deepest well has run dry}
  campus:
    char:tess: {name: Tess Okafor, aliases: [Tess], pronouns: she, location: loc:dorm}
    char:owen: {name: Owen Brandt, aliases: [Owen], pronouns: he, location: loc:dorm, knows: [fact:expelled]}
    char:pruitt: {name: Coach Walter Pruitt, aliases: [Pruitt, the coach], pronouns: he, location: loc:pool}
    char:mei: {name: Mei Lin, aliases: [Mei], pronouns: she, location: loc:laundromat, knows: [fact:moving]}
    char:gabe: {name: Gabe Russo, aliases: [Gabe], pronouns: he, location: loc:laundromat}
    loc:dorm: {name: the dorm}
    loc:pool: {name: the campus pool}
    loc:laundromat: {name: the laundromat}
    loc:chapel: {name: Alumni Chapel}
    obj:stopwatch: {name: the stopwatch, holder: char:pruitt}
    obj:camera: {name: Tess's camera, holder: char:tess}
    obj:tape: {name: the cassette tape, aliases: [the cassette]}
    obj:ticket: {name: the concert ticket, holder: char:owen}
    fact:expelled: {name: Owen has been expelled}
    fact:moving: {name: Mei is moving to Toronto}

passages:
  - {id: frontier-1, world: frontier, kind: handover,
     text: "Dust was rising on the south road, too much for one rider. Cora studied it a moment from the porch, then held out the Winchester, and Wade took it and checked the load. \"It pulls left,\" she told him. He said that most things did.",
     changes: [[obj:rifle, holder, char:wade, "Wade took it and checked the load"]]}
  - {id: frontier-2, world: frontier, kind: refusal, given: {char:cora: {location: loc:jail}},
     text: "\"I'll need that rifle while you're in town,\" Boone said. \"It's the ordinance.\" Cora answered that he had voted against the ordinance himself, and kept the gun where it was, in the crook of her arm. The sheriff decided to take an interest in his coffee.",
     changes: []}
  - {id: frontier-3, world: frontier, kind: journey, given: {char:boone: {location: loc:saloon}},
     text: "It took Boone a quarter of an hour to march Crane the length of Front Street, with half the town offering advice. The jail was cool and smelled of lye. He locked his prisoner in the end cell and sat down to write it up.",
     changes: [[char:boone, location, loc:jail, "He locked his prisoner in the end cell"],
               [char:crane, location, loc:jail, "He locked his prisoner in the end cell"]]}
  - {id: frontier-4, world: frontier, kind: secret,
     text: "Whiskey made Crane sentimental about his own cleverness. Somewhere in the second bottle he told Lupe how he had set the schoolhouse fire, with a candle stub and a pan of coal oil. She kept smiling and kept pouring. Her nephew had sat in the second row.",
     changes: [[char:lupe, knows, fact:fire, "he told Lupe how he had set the schoolhouse fire"]]}
  - {id: frontier-5, world: frontier, kind: plan,
     text: "\"Come Saturday we'll ride out to the mine,\" Wade said, \"and if the deed's there we'll carry it straight to Boone.\" Cora went on shelling peas, the rifle across her lap. Saturday was a long way off, and the sky over the ranch was the color of a stove lid.",
     changes: []}
  - {id: frontier-6, world: frontier, kind: wager,
     text: "Crane had two pair and no money, so he bet the watch. Lupe turned over three nines. Nobody at the table said a word while she raked in her winnings, wound the thing, held it to her ear, and dropped it down the front of her dress.",
     changes: [[obj:watch, holder, char:lupe, "she raked in her winnings, wound the thing"]]}
  - {id: frontier-7, world: frontier, kind: death, given: {char:wade: {location: loc:mine}},
     text: "The prop had been rotten for years, and Tolliver only brushed it with his shoulder. Forty tons of hillside came down into the gallery. He was killed before he could turn his head, and outside the mine his horse went on cropping the thin grass.",
     changes: [[char:wade, alive, false, "He was killed before he could turn his head"]]}
  - {id: frontier-8, world: frontier, kind: description,
     text: "Sunday mornings the Silver Spur belonged to the flies. Lupe sat on the stairs in her stocking feet, mending a hem, while Crane shaved in the mirror behind the bar. Every few strokes he consulted his watch, though there was nowhere he was expected.",
     changes: []}
  - {id: frontier-9, world: frontier, kind: destruction, given: {obj:deed: {holder: char:wade}},
     text: "\"Read it yourself,\" said Wade, and Cora snatched the deed from him and got as far as her father's signature. She opened the stove and threw it in. The paper was old and dry, and it had burned away before he could get around the table.",
     changes: [[obj:deed, holder, char:cora, "Cora snatched the deed from him"],
               [obj:deed, holder, null, "She opened the stove and threw it in"],
               [obj:deed, destroyed, true, "it had burned away"]]}
  - {id: frontier-10, world: frontier, kind: resignation,
     text: "Nineteen years, Boone thought, and not one of them had come when he called. He unpinned the badge and left it lying on the blotter. Then he walked across the street to the saloon, where he ordered the first drink he had taken since the war.",
     changes: [[obj:badge, holder, null, "left it lying on the blotter"],
               [char:boone, location, loc:saloon, "he walked across the street to the saloon"]]}
  - {id: polar-1, world: polar, kind: handover,
     text: "Kit had one arm in their parka when the professor called them back. “It was my mother’s, so I shall want it returned,” she said, and the compass was in Kit’s mitten before they could object. The wind leaned on the wall of the hut, let go, and leaned again.",
     changes: [[obj:compass, holder, char:kit, "the compass was in Kit’s mitten"]]}
  - {id: polar-2, world: polar, kind: description,
     text: "Frost had grown on the inside of the shed door, in ferns as long as a man’s arm. Teo stood with the axe on his shoulder and admired them. It was the ninetieth day without sun, and he had begun to take his entertainment where he could find it.",
     changes: []}
  - {id: polar-3, world: polar, kind: discovery, given: {char:amara: {location: loc:shed}},
     text: "Amara rapped on the reserve tank, and it rang like a bell. She unscrewed the cap and let the dipstick down until it touched bottom; it came up dry. So there was no fuel in it at all. Teo, behind her, had become very busy with a rag.",
     changes: [[char:amara, knows, fact:fuel, "So there was no fuel in it at all"]]}
  - {id: polar-4, world: polar, kind: loss, given: {char:teo: {location: loc:airstrip}},
     text: "At the far end of the airstrip the crust gave way, and Teo went in up to the armpits. He got himself out, swearing in two languages, but the axe had been jerked from his wrist. He could hear it ringing off the walls of the crevasse for a long time.",
     changes: [[obj:axe, holder, null, "the axe had been jerked from his wrist"]]}
  - {id: polar-5, world: polar, kind: supposition,
     text: "“Suppose Teo had taken the notebook,” Kit said. “Where would he hide it? The shed?” Halvorsen replied that she did not care to suppose things about her colleagues before breakfast. The radio muttered on its shelf, and the porridge made a noise like a mud spring.",
     changes: []}
  - {id: polar-6, world: polar, kind: journeys,
     text: "After lunch Diallo followed the rope line out to the airstrip, where she counted the marker flags and found three missing. The sky was a deep, clean violet. She came back by way of the sledge lines and ducked into the generator shed to get warm.",
     changes: [[char:amara, location, loc:airstrip, "followed the rope line out to the airstrip"],
               [char:amara, location, loc:shed, "ducked into the generator shed"]]}
  - {id: polar-7, world: polar, kind: order,
     text: "“When the wind drops, take the compass and go out to the airstrip,” the professor said. Kit said that they would, and went on darning a sock. The wind had not dropped since the eleventh of May, and it was understood between them that this was a way of saying good night.",
     changes: []}
  - {id: polar-8, world: polar, kind: memory,
     text: "The professor had buried two husbands and a sled dog, and she spoke of the dog most often. That evening she told Kit how it had once run off with her compass and dragged it all the way to the airstrip. Kit had heard the story in April, and again in June.",
     changes: []}
  - {id: polar-9, world: polar, kind: destruction,
     text: "The stovepipe came down a little after midnight, bringing the shelf with it. By the time Kit and Halvorsen had smothered the flames, the radio was a lump of melted casing, past any hope of repair. Neither of them was so much as singed. They stood and looked at it.",
     changes: [[obj:radio, destroyed, true, "the radio was a lump of melted casing"]]}
  - {id: polar-10, world: polar, kind: confession,
     text: "Kit found Dr. Diallo in the laboratory, labelling jars, and shut the door. It came out all in one breath: last season’s results were faked, every core, and Kit had done the faking. Amara finished the label she was writing and stuck it on quite straight.",
     changes: [[char:kit, location, loc:lab, "Kit found Dr. Diallo in the laboratory"],
               [char:amara, knows, fact:data, "last season’s results were faked"]]}
  - {id: theatre-1, world: theatre, kind: handover, given: {char:vivien: {location: loc:wardrobe}},
     text: "'You've always liked it, Peachey, and it makes me look bilious.' Vivien unwound the scarf and tied it under the old woman's chin. The dresser said she couldn't possibly, and wore it for the rest of the day, glancing into every mirror she passed.",
     changes: [[obj:scarf, holder, char:peachey, "tied it under the old woman's chin"]]}
  - {id: theatre-2, world: theatre, kind: pretence, given: {char:noel: {location: loc:stage}},
     text: "Noel clutched his chest, staggered, and expired across the sofa for the third time that morning. 'Too slow,' said Vivien from the prompt corner. He opened one eye and asked whether she had ever been poisoned. The cleaners had begun on the dress circle.",
     changes: []}
  - {id: theatre-3, world: theatre, kind: overheard, given: {char:peachey: {location: loc:office}},
     text: "Mrs. Peachey was on her knees behind the screen, hunting for a button, when Ormerod picked up the telephone. 'Yes, the whole theatre,' she heard him say. 'They start pulling it down in the spring.' She stayed where she was until her legs went dead.",
     changes: [[char:peachey, knows, fact:closing, "They start pulling it down in the spring"]]}
  - {id: theatre-4, world: theatre, kind: journey,
     text: "A small boy brought word that the sergeant was wanted upstairs. Quill excused himself to Miss Lake and, after two wrong turnings, was admitted to the manager's office. It was papered with photographs of people who had been famous, all signed with love.",
     changes: [[char:quill, location, loc:office, "was admitted to the manager's office"]]}
  - {id: theatre-5, world: theatre, kind: threat, given: {char:noel: {location: loc:office}},
     text: "'One word to the newspapers,' said Basil pleasantly, 'and I tear up your contract, and you may go and throw yourself off the roof.' He patted the pocket where he kept it. Noel examined his fingernails and said that he had never cared for newspapers.",
     changes: []}
  - {id: theatre-6, world: theatre, kind: putdown,
     text: "Mrs. Peachey gave the dagger a last rub with her sleeve and breathed on the glass rubies. It would do from the front. She put it away in the drawer with the false beards, and settled down with both hands round a cup of stewed tea.",
     changes: [[obj:dagger, holder, null, "She put it away in the drawer"]]}
  - {id: theatre-7, world: theatre, kind: death, given: {char:peachey: {location: loc:stage}},
     text: "The counterweight fell sixty feet without a sound. Mrs. Peachey, who had stopped in the middle of the stage to pick up a pin, never knew anything about it. Quill knelt, felt for a pulse, and then took off his coat and spread it over the dead woman's face.",
     changes: [[char:peachey, alive, false, "spread it over the dead woman's face"]]}
  - {id: theatre-8, world: theatre, kind: accusation,
     text: "'Somebody carried that dagger up to the roof last night,' said Quill, 'and I should like to know who.' Vivien drew her scarf through her fingers and gazed out at the empty stalls. She said that it sounded a tiring thing to do, and that he had better ask someone younger.",
     changes: []}
  - {id: theatre-9, world: theatre, kind: relay, given: {char:noel: {location: loc:office}, char:quill: {location: loc:office}},
     text: "Garrick lunged across the desk and wrenched the contract out of Basil's grip. He enjoyed it for about two seconds. Then a large hand came over his shoulder, and the sergeant relieved him of it, observing that it was now evidence.",
     changes: [[obj:contract, holder, char:noel, "wrenched the contract out of Basil's grip"],
               [obj:contract, holder, char:quill, "the sergeant relieved him of it"]]}
  - {id: theatre-10, world: theatre, kind: destruction,
     text: "Vivien swept backwards across the boards, as directed, with both arms flung wide. There was a crash. The Chinese vase, which had survived eleven seasons and a Zeppelin, lay all over the stage in pieces no bigger than a thumbnail, and Quill found one in his turn-up.",
     changes: [[obj:vase, destroyed, true, "lay all over the stage in pieces"]]}
  - {id: desert-1, world: desert, kind: sale,
     text: "They haggled until the shadows of the palms had crossed the pool. In the end Nim sold Kasim the flute for six dirhams and a bag of dates. He blew into the wrong end, looked pleased with the result, and stuck it through his sash.",
     changes: [[obj:flute, holder, char:kasim, "Nim sold Kasim the flute"]]}
  - {id: desert-2, world: desert, kind: prophecy, given: {char:hakim: {location: loc:palace}},
     text: "\"Before the year is out you will lose the seal,\" said the astrologer, \"and Kasim will die in the sunken tomb.\" Zahra yawned behind her rings. It was the hottest hour, and all through the palace the fountains were making their small, expensive noise.",
     changes: []}
  - {id: desert-3, world: desert, kind: journey,
     text: "The salt caravan took Nim along in return for her music. For nine days she saw nothing but the hindquarters of a camel. On the tenth they set her down in the outer court of the summer palace, and she stood gaping at the peacocks.",
     changes: [[char:nim, location, loc:palace, "they set her down in the outer court of the summer palace"]]}
  - {id: desert-4, world: desert, kind: killing, given: {char:kasim: {location: loc:palace}},
     text: "The sultana heard the petition to the end and then moved one finger. Kasim was still explaining when the headsman stepped up behind him. It was done in a single stroke, and servants came with sand and brooms to deal with the body.",
     changes: [[char:kasim, alive, false, "It was done in a single stroke"]]}
  - {id: desert-5, world: desert, kind: secret, given: {char:zahra: {location: loc:observatory}},
     text: "\"Was it the fever?\" Zahra asked. \"You were with him.\" Hakim turned his ruined eyes toward the window and was silent so long that she thought he slept. \"The old sultan was poisoned, lady,\" he said, and she found that her hands had gone cold.",
     changes: [[char:zahra, knows, fact:poison, "The old sultan was poisoned, lady"]]}
  - {id: desert-6, world: desert, kind: attempt,
     text: "Twice in the night Kasim crept toward the sleeping girl, meaning to have the flute. The first time a camel groaned, and the second time Nim turned over and lay on it. He gave up at dawn, and was short with her at breakfast.",
     changes: []}
  - {id: desert-7, world: desert, kind: find, given: {char:nim: {location: loc:tomb}},
     text: "Her foot struck something that rolled. Nim groped after it along the floor of the tomb and closed her fingers on a spout, then a handle: the copper lamp, no bigger than a pear. She knotted it into her sleeve and felt ridiculous for whispering thank you.",
     changes: [[obj:lamp, holder, char:nim, "closed her fingers on a spout"]]}
  - {id: desert-8, world: desert, kind: exchange,
     text: "\"Whoever carries this speaks with my voice,\" said Zahra. Idris received the seal on both palms and stowed it inside his shirt. He rode all night without sparing the horse, and the sun was barely up when he dismounted at the Oasis of Doves.",
     changes: [[obj:seal, holder, char:idris, "Idris received the seal on both palms"],
               [char:idris, location, loc:oasis, "he dismounted at the Oasis of Doves"]]}
  - {id: desert-9, world: desert, kind: robbery, given: {char:idris: {location: loc:oasis}},
     text: "Idris woke to find Kasim standing over him, and Thirst already in the bandit's hands. \"A lovely thing,\" Kasim said. \"Too good for a soldier. By the way, you may tell your mistress that her deepest well has run dry; I have been down it and seen.\"",
     changes: [[obj:spear, holder, char:kasim, "Thirst already in the bandit's hands"],
               [char:idris, knows, fact:well, "her deepest well has run dry"]]}
  - {id: desert-10, world: desert, kind: wish,
     text: "From the top of the observatory Hakim could smell rain falling on some other country. He would have liked to walk once more in the gardens of the palace, and to hold the copper lamp, if it existed. Instead he ate an onion and listened to the swifts.",
     changes: []}
  - {id: campus-1, world: campus, kind: gift,
     text: "Owen waved the ticket in front of her textbook. “Row F. Free. All you have to do is say thank you.” Tess said she had a midterm and, besides, she had standards; then she plucked it from his fingers and zipped it into her pencil case.",
     changes: [[obj:ticket, holder, char:tess, "she plucked it from his fingers"]]}
  - {id: campus-2, world: campus, kind: refusal, given: {char:gabe: {location: loc:pool}},
     text: "“Can I hold the stopwatch?” Gabe asked, hanging on the gutter of lane four. Pruitt said that the last person to touch it had been his wife, in 1988, and that he was now divorced. He blew his whistle. Gabe sighed and pushed off the wall.",
     changes: []}
  - {id: campus-3, world: campus, kind: secret, given: {char:tess: {location: loc:laundromat}},
     text: "They were folding a fitted sheet, badly, when Mei announced that she was moving to Toronto and had already signed a lease. Gabe stood there holding his corners. Tess, up on top of a dryer, said, “Toronto, Canada?” as though there might be a closer one.",
     changes: [[char:gabe, knows, fact:moving, "Mei announced that she was moving to Toronto"],
               [char:tess, knows, fact:moving, "Mei announced that she was moving to Toronto"]]}
  - {id: campus-4, world: campus, kind: journey,
     text: "“I’ll be ten minutes,” Mei said, and left Gabe guarding the machines. She cut across the quad with her hood up. The chapel was unlocked, as she’d hoped, and she slid into the last pew and sat breathing in floor wax and old hymnals.",
     changes: [[char:mei, location, loc:chapel, "she slid into the last pew"]]}
  - {id: campus-5, world: campus, kind: lie,
     text: "“I was at the pool all afternoon,” Owen said. “Ask the coach.” His hair was perfectly dry and he had the seam of a pillow printed on his cheek. Tess looked at him through the camera, adjusted the focus, and said that he should never go into politics.",
     changes: []}
  - {id: campus-6, world: campus, kind: find,
     text: "Somebody had left a cassette on top of the change machine, with no case and no label. Gabe asked around the laundromat, which meant that he asked Mei. Then he pocketed it, although he didn’t own anything that could play it and didn’t know anyone who did.",
     changes: [[obj:tape, holder, char:gabe, "Then he pocketed it"]]}
  - {id: campus-7, world: campus, kind: death,
     text: "At five in the morning Pruitt had the pool to himself. He sat down on the bleachers to wait for his swimmers, as he had for thirty-one years, and that was where his heart stopped. He died looking at the water, which was perfectly flat, with the lane ropes lying on it.",
     changes: [[char:pruitt, alive, false, "He died looking at the water"]]}
  - {id: campus-8, world: campus, kind: withheld,
     text: "Owen had the sentence all ready, and it was only four words long. “What?” said Tess. “You’re looming.” He asked if she was going to finish her noodles, and she said yes, and he stood at the dorm window and watched other people going to class.",
     changes: []}
  - {id: campus-9, world: campus, kind: putdown, given: {char:tess: {location: loc:chapel}},
     text: "The light in the chapel was no good and she was out of film anyway. Tess put the camera down on the piano and lay on her back in the aisle, arms out. There were gold stars painted on the ceiling, and one of them had been done by someone in a hurry.",
     changes: [[obj:camera, holder, null, "Tess put the camera down on the piano"]]}
  - {id: campus-10, world: campus, kind: errand,
     text: "Tess hauled her duffel six blocks through the slush and shouldered open the door of the laundromat. Mei wanted to try the camera, so she handed it over and showed her where to press. The next eleven pictures were all of Gabe’s ear.",
     changes: [[char:tess, location, loc:laundromat, "shouldered open the door of the laundromat"],
               [obj:camera, holder, char:mei, "she handed it over"]]}
  - {id: campus-11, world: campus, kind: talk,
     text: "“Do you think Tess would sell me her camera?” Gabe said. Mei fed another quarter into the machine and told him Tess would sooner sell a kidney, and that it would be his. The laundromat’s one good fluorescent tube buzzed over them like a trapped fly.",
     changes: []}
