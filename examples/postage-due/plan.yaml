metadata:
  title: Postage Due
  language: en
  blurb: Estonia, 1911. On the first Friday of every month, a letter from America reaches the widow Rebane, and young postal clerk Ilse Kallas climbs the hill to read it aloud. Then Ilse notices something wrong with an envelope. As the harbour ices over and a lawyer comes asking for one simple signature, she must decide what a kindness is worth, and who should pay for it.
  pacing: Unhurried but taut. Enter scenes late, give confessions and choices room, and end on an act or a spoken line.
  style:
    register: Close third person on Ilse, past tense. Restrained, concrete, dryly humorous; feeling shown through work and objects.
    spelling: British spelling, single quotation marks. Period place names (Reval, Libau), roubles and kopecks, Old Style dates.
    sentences: Plain, mostly short to middling, with an occasional long one. Oblique dialogue, few similes, no closing morals.
    restricted_words: [a breath she was holding, heart pounded, the weight of, something shifted, a testament to, eyes widened]
global_entities:
  char:ilse-kallas: {name: Ilse Kallas, definition: "Junior postal clerk, 22, a dead cooper's daughter. Tall, ash-brown plait, inky cuffs, grey coat. Taken on by Tamm at 15; earns 18 roubles a month and lodges over the bakery. Reads Estonian, German and Russian. Speaks briefly and exactly; counts things when uneasy. Hopes for a telegraphist's post in Reval. Calls Tamm 'Postmaster'.", pronouns: she/her, location: loc:kivisadam-post-office}
  char:august-tamm:
    name: August Tamm
    definition: Postmaster of Kivisadam for 31 years, aged 67, a childless widower, due his pension at Easter 1912. Stooped, white side-whiskers, steel spectacles, green uniform coat, a winter cough. Taught penmanship to half the town, Ilse and Juhan included. Courteous and dry; quotes postal regulations by number. Calls Ilse 'Miss Kallas'.
    pronouns: he/him
    location: loc:kivisadam-post-office
    knows: [fact:august-tamm-writing-juhan-s, fact:juhan-rebane-drowned-two, fact:letters-marta-since-december]
  char:marta-rebane:
    name: Marta Rebane
    definition: Net-mender, 63, widow of the fisherman Priit Rebane, who died of fever in 1902. Juhan is her only child. Small, straight-backed, black headscarf, cracked hands; cataracts have kept her from reading since 1908. Blunt, proud of owing nobody, with an exact memory for anything she hears. Speaks in short questions. Calls Ilse 'post-girl'.
    pronouns: she/her
    location: loc:marta-s-cottage
    knows: [fact:marta-known-since-first, fact:letters-marta-since-december, fact:august-tamm-writing-juhan-s]
  char:juhan-rebane: {name: Juhan Rebane, definition: "Marta's only child, born 9 May 1884. Emigrated in April 1907 to fish salmon at Astoria, Oregon, giving his address as Box 114. Red-haired, chipped front tooth, quick-tempered, a poor speller who never apologised. Left after quarrelling with his mother over the sale of his father's boat. Once carried Ilse home when she cut her foot.", pronouns: he/him}
  char:konrad-ehrlich:
    name: Konrad Ehrlich
    definition: Baltic German lawyer from Reval, 44, executor for Marta's late brother-in-law, the ship chandler Mihkel Rebane. Plump, clean-shaven, beaver collar, galoshes; sucks aniseed drops. Observant, tired and scrupulously fair. Speaks bookish Estonian, numbers his points and waits out silences.
    pronouns: he/him
    knows: [fact:if-juhan-died-before]
  char:liisa-sepp:
    name: Liisa Sepp
    definition: Smokehouse worker, 26, Marta's neighbour, promised to Juhan since 1907. Broad, freckled, red mittens, smells of alder smoke. Ilse's closest friend; talks fast and jokes when hurt. Carries Marta's water every morning. Has twice refused the harbour pilot Anton Kask.
    pronouns: she/her
    location: loc:the-harbour
    knows: [fact:liisa-refusing-anton-kask]
  char:osvald-rebane: {name: Osvald Rebane, definition: "Owner of the smokehouse, 39, son of Priit's youngest brother and so Juhan's cousin. Thick fair moustache, bowler hat, loud watch. Father of four daughters, and pressed by the bank. Holds a note for 140 roubles on Marta's cottage, due at New Year. Hearty, anxious, names the price of everything. Calls Marta 'Auntie'.", pronouns: he/him, location: loc:the-harbour}
  loc:kivisadam-post-office: {name: Kivisadam post office, definition: 'Yellow brick house on the square of Kivisadam, an Estonian harbour town of 2,000 in the Russian Empire. Oak counter, brass grille, forty pigeonholes, tiled stove, portrait of the Tsar. Smells of sealing wax and wet wool. Open eight to six; the mail comes on Tuesdays and Fridays.'}
  loc:tamm-s-room: {name: Tamm's room, definition: "One room above the post office, up fourteen stairs. Iron bed, green-shaded lamp, a roll-top desk facing the harbour, stamp albums and a German guide to the United States. His late wife Helmi's geranium stands on the sill. A pale patch on the wall marks where a clock hung."}
  loc:marta-s-cottage: {name: Marta's cottage, definition: "Tarred, reed-thatched cottage at the top of Net Lane, ten minutes uphill from the post office. One room with a limewashed stove, two chairs, nets hung from the beams and Juhan's bed kept made. A rowan grows at the gate; the churchyard lies just over the wall."}
  loc:the-harbour: {name: The harbour, definition: "Granite quay with Osvald's smokehouse at the landward end and a mole running 300 paces to a red lamp. The Reval steamer Linda calls on Tuesdays and Fridays, a six-hour passage, until ice closes the bay in early December. After that the mail goes by sledge."}
  loc:hotel-stadt-riga: {name: Hotel Stadt Riga, definition: "The town's only hotel, across the square from the post office. Six bedrooms and an overheated back parlour hired out for business, with a baize table, a samovar and a stuffed pike over the door."}
  obj:marta-s-letter-tin: {name: Marta's letter tin, definition: "A blue Georg Stude marzipan tin holding the letters from America in order: five thin ones up to August 1909, then 23 thick monthly ones from December 1909 to October 1911. A tarred thread ties the first five apart. Each begins 'Dear Mother'; the thick ones each came with three roubles.", holder: char:marta-rebane}
  obj:the-november-letter: {name: The November letter, definition: "Two cream sheets in blue-black ink, dated Astoria, 2 October 1911, for delivery on Friday 4 November (Old Style). Tells of a lame dog called Admiral and a pear tree, and ends 'Keep your feet dry. Your Juhan.' The envelope bears a blue five-cent Washington stamp with a torn left corner and a smudged postmark.", holder: char:august-tamm}
  obj:the-foreign-mail-register: {name: The foreign mail register, definition: "A tall ledger in black cloth with numbered pages, listing every item from abroad by date, origin and addressee, beside the receiving clerk's initials. Tamm has always kept it himself. A true extract, signed by a clerk, counts as evidence in court.", holder: char:august-tamm}
  obj:the-consular-envelope: {name: The consular envelope, definition: 'A long buff envelope with the double eagle of the Russian consulate in San Francisco, addressed to the widow M. Rebane and stamped as received on 20 November 1909. Holds one typed sheet in Russian and a small brass net needle.', holder: char:august-tamm}
  obj:the-deed-of-acceptance: {name: The deed of acceptance, definition: "Two pages on stamped paper, tied with green tape, by which Juhan Rebane may accept 2,400 roubles under the will of his uncle Mihkel, who died in August 1911. Has one line for the heir's signature and one for a postal official to attest its arrival from abroad. Must be lodged in Reval by 31 January 1912.", holder: char:konrad-ehrlich}
  fact:letters-marta-since-december: {name: The letters Marta has had since December 1909 are forged, definition: None crossed the sea or appears in the foreign mail register. Their stamps were steamed off old American envelopes and their postmarks drawn by hand. The spelling is faultless.}
  fact:juhan-rebane-drowned-two: {name: Juhan Rebane drowned two years ago, definition: 'His gillnet boat capsized on the Columbia River bar on 19 September 1909. He was buried at Astoria, unmarried and childless. The consular envelope holds the only official notice, and it was never delivered.'}
  fact:august-tamm-writing-juhan-s: {name: August Tamm has been writing Juhan's letters, definition: "He had lent Juhan the fare. He carried the notice as far as Marta's gate, heard her singing and turned back. He meant to write only once. He takes America from a guidebook and the tenderness from his own marriage, and has sold his clock to keep up the monthly three roubles."}
  fact:if-juhan-died-before: {name: 'If Juhan died before his uncle, the inheritance goes to Osvald', definition: "Under clause four of Mihkel's will, Osvald takes all 2,400 roubles and Marta nothing. A living Juhan could sign the money over to her. Attesting a false signature means dismissal and prison."}
  fact:marta-known-since-first: {name: Marta has known since the first forged letter that it was not her son's, definition: "It begged her pardon, which Juhan never would. She guessed that he was dead and knew Tamm's turns of phrase. She kept silent for the sake of the Friday visits and so as not to hear it said. She has spent none of the money: it lies under Juhan's mattress."}
  fact:liisa-refusing-anton-kask: {name: Liisa is refusing Anton Kask because of a line in the letters, definition: The letter of March 1910 said 'Tell Liisa I think of her.' She loves Anton but holds herself bound by it. He has taken a post at Libau from the new year and wants a last answer by Christmas.}
  thread:the-letters-from-america: {name: The letters from America, definition: 'Who is behind the voice that Ilse reads aloud each month, and what does Marta hear when she listens?'}
  thread:the-signature: {name: The signature, definition: "Will a name be put to the deed of acceptance, and what will become of the inheritance and Marta's roof?"}
  thread:what-a-kindness-costs: {name: What a kindness costs, definition: 'What does Ilse owe to the man who taught her both honesty and her trade, and what does she owe to Liisa, who is still waiting?'}
macro_arc:
- title: ''
  summary: "4 Nov 1911: Ilse reads Marta the new letter; Marta asks who taught Juhan to spell. Liisa confides why she refuses Anton. On 8 Nov Ilse recognises the torn stamp and finds the register blank. Midway, on 15 Nov in his room, Tamm confesses the drowning and the forgery and gives her the consular envelope. She keeps silent. On 22 Nov Ehrlich brings the deed and explains clause four; Osvald presses his note. In December Tamm offers to sign as Juhan if Ilse attests. She takes the deed, but on the mole Liisa says she will send Anton away. Ilse tells her the truth and loses her friend. On 16 Dec she brings Marta the notice and needle; Marta has always known, but now must hear it. At the hotel Ilse returns the deed unsigned, with the register, and admits her silence, forfeiting Reval. Tamm owns up and loses his pension. Osvald inherits; Marta's 72 unspent roubles and Ilse's savings clear the note. Liisa leaves with Anton. On 6 Jan Tamm climbs to Marta's with a letter in his own name."
  entities:
    char:anton-kask: {name: Anton Kask, definition: 'Harbour pilot, 31, a bachelor. Long, weathered and black-bearded, in a peaked cap and a reefer jacket with one odd button. Tends the red lamp on the mole. Slow of speech; talks about the weather when he means something else. Has proposed to Liisa twice, and still leaves split alder at her door without knocking.', pronouns: he/him, location: loc:the-harbour}
    obj:osvald-s-note: {name: Osvald's note, definition: 'A half-sheet of stamped paper, folded in four and smelling of smoked sprats, by which Marta owes Osvald 140 roubles, interest included, on 1 January 1912, or forfeits her cottage. She borrowed the money in May 1908 for a new roof and an eye doctor, and signed with a cross. It bears a greasy thumbprint in one corner.', holder: char:osvald-rebane}
    obj:ilse-s-savings-book: {name: Ilse's savings book, definition: 'Grey post office savings book, No. 212, opened for her by Tamm on her first pay day in 1904. Shows 71 roubles, put by over seven years towards the 70 needed for fees and board at the Reval telegraph course, which begins each February and admits only clerks with a clean service record. She carries it in her coat.', holder: char:ilse-kallas}
    fact:ilse-kept-silent-about: {name: Ilse has kept silent about Juhan's death since Tamm confessed it, definition: 'True from 15 November 1911. She keeps the consular envelope in her coat, reads Marta a 25th forged letter on 2 December, without the usual three roubles, and lets Liisa go on waiting. Regulation 48 requires a clerk to report detained mail within a day. Only Tamm knows, and he would never name her; admitting it would bar her from the telegraph course.'}
  chapters:
  - title: First Friday
    purpose: "Friday 4 Nov 1911. Post office, morning: Ilse wants Tamm's reference for February's Reval telegraph course; her book shows 71 roubles, and it costs 70. He drills her on Regulation 48 (report detained mail within a day), promises it, and hands her the November letter, already sorted. She notes the stamp's torn corner. Cottage, noon: she reads of the lame dog Admiral, the pear tree and 'Keep your feet dry'. Marta puts the three roubles under Juhan's mattress, has her reread an old misspelt letter admitting he took his father's brass net needle, and asks who taught him to spell. Osvald calls about his 140-rouble note, due 1 Jan. Harbour, dusk: Anton talks weather; Liisa confides that one line of March 1910 binds her, and that Anton, off to Libau, wants an answer by Christmas. Ilse, against her scruples about prying, promises to find out from the mails whether Juhan means to return. Stop as she goes back to lock up, suspecting nothing."
    key_changes:
    - {object: obj:the-november-letter, field: holder, to: char:ilse-kallas}
    - {object: char:ilse-kallas, field: location, to: loc:marta-s-cottage}
    - {object: obj:the-november-letter, field: holder, to: char:marta-rebane}
    - {object: char:ilse-kallas, field: location, to: loc:the-harbour}
    - {object: char:ilse-kallas, field: knows, op: append, to: fact:liisa-refusing-anton-kask}
    - {object: char:ilse-kallas, field: location, to: loc:kivisadam-post-office}
    beats:
    - instruction: "Friday 4 November 1911, morning, the Kivisadam post office; warm, dry workplace comedy. Ilse wants Tamm's reference for February's telegraph course in Reval. Her savings book shows 71 roubles, the course costs 70, and it takes only clerks with a clean record. She has put off asking because it means leaving the man who taught her everything. Between customers she asks. Tamm, hiding his hurt, examines her on the regulations, ending with Regulation 48: a clerk must report detained mail within a day. 'Whoever has detained it?' he asks, and she says yes. He promises the reference. As always he opens the American bag himself and keeps the foreign mail register to himself. He asks her the time, his clock being away for repair these many months. He hands her Juhan's monthly letter for the widow Marta Rebane, already sorted, from his breast pocket; it is dry, though the bags are wet. She idly notes the stamp's torn left corner. He asks her to tell him how Marta likes it."
      words: 950
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:august-tamm, char:marta-rebane, loc:kivisadam-post-office, obj:ilse-s-savings-book, obj:the-november-letter, obj:the-foreign-mail-register, fact:august-tamm-writing-juhan-s, fact:letters-marta-since-december, thread:the-letters-from-america]
      opening: On a wet mail morning Ilse has counted her savings again and resolved to ask the postmaster for a reference.
      closing: With the reference promised, Ilse sets off happily up Net Lane with the letter from America.
      actions:
      - name: give
        args: {giver: char:august-tamm, thing: obj:the-november-letter, receiver: char:ilse-kallas}
    - instruction: "Friday 4 November, noon, Marta's cottage; an intimate ritual, rudely interrupted. Ilse wants to give the nearly blind Marta her monthly pleasure. She reads Juhan's letter aloud: the lame dog Admiral, who has gone missing, the pear tree, and 'Keep your feet dry.' Marta listens with her head on one side, like someone judging a sermon. She takes the letter and puts its three roubles under Juhan's mattress, though her sugar bowl is empty. She has Ilse reread a thin old letter from the tin, curt and misspelt, in which Juhan admits, without apology, that he took his father's brass net needle. Marta asks who taught him to spell since. Ilse suggests night school; Marta says it must be a good one. Osvald calls, hearty and ashamed, about his 140-rouble note, due on 1 January on pain of the cottage. He suggests she use the American money. Marta says it is not for spending and shows him out, losing any hope of an extension. She tells Ilse to tell the postmaster it was a good letter."
      words: 1100
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:marta-rebane, char:osvald-rebane, char:juhan-rebane, loc:marta-s-cottage, obj:the-november-letter, obj:marta-s-letter-tin, obj:osvald-s-note, fact:marta-known-since-first, fact:letters-marta-since-december, thread:the-letters-from-america]
      opening: At noon Ilse sits in the second chair in Marta's cottage and slits the envelope.
      closing: Ilse leaves with Marta's message for the postmaster, uneasy only about the debt, and goes on with her round.
      actions:
      - name: go
        args: {who: char:ilse-kallas, to: loc:marta-s-cottage}
      - name: give
        args: {giver: char:ilse-kallas, thing: obj:the-november-letter, receiver: char:marta-rebane}
      - name: go
        args: {who: char:osvald-rebane, to: loc:marta-s-cottage}
      - name: go
        args: {who: char:osvald-rebane, to: loc:the-harbour}
    - instruction: "Friday 4 November, dusk, the harbour; banter between friends that turns earnest. Having seen the outgoing bags aboard, Ilse wants to tell Liisa her good news about the Reval reference. Anton, on his way to light the red lamp, stops and talks to Liisa about the coming ice, plainly meaning something else. When he has gone, Liisa asks whether today's letter mentioned her. It did not. Joking at first, she confides that she loves Anton, and has refused him twice only because Juhan's letter of March 1910 said 'Tell Liisa I think of her.' She cannot desert a man who is thinking of her. Anton has a post at Libau from the new year and wants a last answer by Christmas. She begs Ilse to find out from the mails whether Juhan means to return: does he write to anyone else, or to a shipping agent? Ilse objects that a clerk does not pry, and she has just been promised a clean reference. Then she gives her word. End as she goes back to lock the post office, suspecting nothing."
      words: 950
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:liisa-sepp, char:anton-kask, char:juhan-rebane, loc:the-harbour, loc:kivisadam-post-office, fact:liisa-refusing-anton-kask, thread:what-a-kindness-costs]
      opening: At dusk, her round done, Ilse finds Liisa outside the smokehouse as the steamer casts off.
      closing: Ilse locks up the post office, having promised to pry. The next American bag is due on Tuesday.
      actions:
      - name: go
        args: {who: char:ilse-kallas, to: loc:the-harbour}
      - name: tell
        args: {speaker: char:liisa-sepp, listener: char:ilse-kallas, fact: fact:liisa-refusing-anton-kask}
      - name: go
        args: {who: char:ilse-kallas, to: loc:kivisadam-post-office}
  - title: Regulation 48
    purpose: "Tuesday 8 Nov, post office: to keep her promise to Liisa, Ilse opens the American bag before Tamm can, and finds nothing from Astoria. She recalls the torn stamp: she saw it in his album last summer. That night she breaks his rule and takes the foreign mail register: nothing from Juhan since August 1909, only a consular item of 20 Nov 1909, never signed for. She knows the letters are forged, and hides the register under the counter. Friday 11 Nov, harbour: she tests kinder explanations on the Linda's mailbags, and fobs Liisa off with her first lie. Tuesday 15 Nov, Tamm's room, night: she demands the truth. He confesses the drowning (19 Sept 1909), the lent fare, Marta singing as he stood at her gate, the guidebook, the sold clock. 'Keep your feet dry' was his wife Helmi's saying. He gives her the consular envelope with the brass needle, and her signed reference, and cites Regulation 48 against himself. Stop on 16 Nov at six, as she lets the day run out. No lawyer yet."
    key_changes:
    - {object: obj:the-foreign-mail-register, field: holder, to: char:ilse-kallas}
    - {object: char:ilse-kallas, field: knows, op: append, to: fact:letters-marta-since-december}
    - {object: char:ilse-kallas, field: knows, op: append, to: fact:juhan-rebane-drowned-two}
    - {object: char:ilse-kallas, field: knows, op: append, to: fact:august-tamm-writing-juhan-s}
    - {object: obj:the-consular-envelope, field: holder, to: char:ilse-kallas}
    - {object: char:ilse-kallas, field: knows, op: append, to: fact:ilse-kept-silent-about}
    - {object: thread:the-letters-from-america, field: status, to: developing}
    - {object: thread:what-a-kindness-costs, field: status, to: developing}
    beats:
    - instruction: "Tuesday 8 November 1911, the post office; solitary detective work. Ilse has promised Liisa to find out whether Juhan means to return. She opens the American bag before Tamm can and finds nothing from Astoria, then realises that she has never seen one of Juhan's thick letters come out of a bag. A torn label brings back the blue stamp on last Friday's letter, with its torn left corner: she saw that very stamp in Tamm's album last summer. Tamm mildly reproves her about the bag and goes up early, coughing. That night she breaks his one rule and takes the foreign mail register from his desk. It shows five letters from Juhan, the last in August 1909, and none of the 24 she has read to Marta since. There is one other entry for Marta, an item from the San Francisco consulate on 20 November 1909, never signed for. She counts twice, and knows the letters are forged, though not why, and will not yet think by whom. Hearing his step overhead, she hides the register under the counter."
      words: 1000
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:august-tamm, char:juhan-rebane, loc:kivisadam-post-office, obj:the-foreign-mail-register, obj:the-november-letter, fact:letters-marta-since-december, fact:august-tamm-writing-juhan-s, fact:juhan-rebane-drowned-two, thread:the-letters-from-america]
      opening: Tuesday's mail has come while Tamm is still upstairs, and Ilse has the American bag in front of her.
      closing: Ilse knows the letters never crossed the sea. She has hidden the register, and hopes for an innocent explanation.
      actions:
      - name: time_passes
        args: {days: 4}
      - name: take
        args: {who: char:ilse-kallas, thing: obj:the-foreign-mail-register}
      - name: learn
        args: {who: char:ilse-kallas, fact: fact:letters-marta-since-december}
      state_changes:
      - {object: thread:the-letters-from-america, field: status, from: planted, to: developing}
    - instruction: "Friday 11 November, the harbour, in sleet and bustle; rueful comedy. Tamm has said nothing about the missing register, and has been making his entries on a loose sheet. Meeting the steamer Linda with the handcart, Ilse wants any kinder explanation of the forged letters. She questions the mate: could a letter travel outside the bags, come by a sailor's hand, or be entered in Reval instead? He cheerfully demolishes each idea and shows her the seals. Anton, helping with the bags, remarks that the postmaster's lamp burns until three on the last nights of every month; he could steer by it. Then Liisa runs out of the smokehouse with hot sprats in paper and asks what Ilse has found. Ilse could say that something is wrong. To shield Tamm she tells her friend her first lie: the register is all in order, and these things take time. Liisa thanks her, steps back from Anton's offered arm, and says Ilse is the one person who never softens things. Ilse cannot eat the sprats."
      words: 850
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:liisa-sepp, char:anton-kask, char:august-tamm, loc:the-harbour, obj:the-foreign-mail-register, fact:letters-marta-since-december, fact:liisa-refusing-anton-kask, fact:august-tamm-writing-juhan-s, thread:what-a-kindness-costs]
      opening: Three days later Ilse waits on the quay for the Linda's mailbags, with three innocent explanations ready to test.
      closing: Her explanations are gone and she has lied to Liisa. She wheels the mail back, knowing she must ask Tamm.
      actions:
      - name: time_passes
        args: {days: 3}
      - name: go
        args: {who: char:ilse-kallas, to: loc:the-harbour}
      state_changes:
      - {object: thread:what-a-kindness-costs, field: status, from: planted, to: developing}
    - instruction: "Tuesday 15 November, night, Tamm's room; give the confession room. Ilse lays the register before Tamm, names the torn stamp and demands the truth. He confesses that Juhan drowned on the Columbia River bar on 19 September 1909. Tamm had lent him the fare. He carried the notice to Marta's gate, heard her singing and turned back, meaning to write only once. America comes from a guidebook, the dog is invented, and he sold his clock for the monthly three roubles. 'Keep your feet dry' was his wife Helmi's saying. Ilse says he made her read them aloud, and asks about Liisa; he had thought that line a courtesy. He gives her the consular envelope, with the brass needle inside, and her reference, already signed so that it cannot be a bribe. He cites Regulation 48 against himself: she has one day to report detained mail. She keeps the register. End with a short coda at the counter on 16 November: the report form stays blank, six strikes, and she buttons the envelope into her coat."
      words: 1150
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:august-tamm, char:juhan-rebane, loc:tamm-s-room, loc:kivisadam-post-office, obj:the-foreign-mail-register, obj:the-consular-envelope, fact:juhan-rebane-drowned-two, fact:august-tamm-writing-juhan-s, fact:ilse-kept-silent-about, thread:the-letters-from-america, thread:what-a-kindness-costs]
      opening: After closing on 15 November, Ilse carries the register up to Tamm's room, where he has set out two glasses.
      closing: At six on 16 November Ilse lets the day for reporting run out. The envelope is in her coat and the silence is now hers.
      actions:
      - name: time_passes
        args: {days: 4}
      - name: go
        args: {who: char:august-tamm, to: loc:tamm-s-room}
      - name: go
        args: {who: char:ilse-kallas, to: loc:tamm-s-room}
      - name: tell
        args: {speaker: char:august-tamm, listener: char:ilse-kallas, fact: fact:juhan-rebane-drowned-two}
      - name: tell
        args: {speaker: char:august-tamm, listener: char:ilse-kallas, fact: fact:august-tamm-writing-juhan-s}
      - name: give
        args: {giver: char:august-tamm, thing: obj:the-consular-envelope, receiver: char:ilse-kallas}
      - name: go
        args: {who: char:ilse-kallas, to: loc:kivisadam-post-office}
      - name: learn
        args: {who: char:ilse-kallas, fact: fact:ilse-kept-silent-about}
  - title: Clause Four
    purpose: "Tuesday 22 Nov, post office: Ilse wants the lie to stay harmless. Ehrlich arrives, Osvald at his heels pressing his note, and explains clause four: a living Juhan may sign 2,400 roubles over to Marta; otherwise Osvald takes all. False attestation means prison. He leaves the deed with Tamm for posting, and will be at the hotel on 17 Dec to see the register and its proof of dispatch. Friday 2 Dec, cottage: Ilse reads a 25th forged letter, with no money in it; Marta asks only after the postmaster's cough. Tuesday 13 Dec, Tamm's room: he has not posted the deed. He offers to sign as Juhan if Ilse will enter it and attest its return in January. Thinking of Marta's roof, she takes it, still blank, meaning to agree. Thursday 15 Dec, the frozen mole: Liisa says she will send Anton away tonight. Ilse tells her of the drowning and the forgery, and that she has known for a month. Liisa says, 'You counted the days, I suppose,' and ends the friendship. Stop with Ilse alone at the lamp."
    key_changes:
    - {object: char:ilse-kallas, field: knows, op: append, to: fact:if-juhan-died-before}
    - {object: obj:the-deed-of-acceptance, field: holder, to: char:august-tamm}
    - {object: obj:the-deed-of-acceptance, field: holder, to: char:ilse-kallas}
    - {object: char:ilse-kallas, field: location, to: loc:the-harbour}
    - {object: char:liisa-sepp, field: knows, op: append, to: fact:juhan-rebane-drowned-two}
    - {object: char:liisa-sepp, field: knows, op: append, to: fact:ilse-kept-silent-about}
    beats:
    - instruction: "Tuesday 22 November 1911, the post office; a brisk, crowded comedy that turns cold. Ilse, who has hidden Juhan's death for a week, wants the lie to stay harmless. The lawyer Konrad Ehrlich comes off the steamer with Osvald at his heels, and asks for Juhan's address. Numbering his points, he explains that Juhan's uncle has left him 2,400 roubles, which a living Juhan may sign over to Marta; under clause four, if Juhan died first, Osvald takes all. Osvald flourishes Marta's 140-rouble note, due on 1 January, and says the bank will not let him wait. A postal official must attest the deed's return from abroad, and false attestation means prison. Ehrlich asks Ilse whether Juhan writes regularly. She chooses her words: a letter is delivered every month. He notices the phrasing. He hands Tamm the deed for posting, and says he will be at the Hotel Stadt Riga on 17 December to see proof of dispatch in the register. Tamm steadily charges him the postage."
      words: 950
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:august-tamm, char:konrad-ehrlich, char:osvald-rebane, loc:kivisadam-post-office, obj:the-deed-of-acceptance, obj:osvald-s-note, obj:the-foreign-mail-register, fact:if-juhan-died-before, fact:juhan-rebane-drowned-two, fact:ilse-kept-silent-about, thread:the-signature]
      opening: Mail day, 22 November. Ilse is at the counter, a week into her silence, when a stranger in galoshes comes in with Osvald.
      closing: Ehrlich and Osvald have gone. Tamm holds a deed addressed to a dead man, and Ilse has entered the postage.
      actions:
      - name: go
        args: {who: char:august-tamm, to: loc:kivisadam-post-office}
      - name: go
        args: {who: char:konrad-ehrlich, to: loc:kivisadam-post-office}
      - name: go
        args: {who: char:osvald-rebane, to: loc:kivisadam-post-office}
      - name: tell
        args: {speaker: char:konrad-ehrlich, listener: char:ilse-kallas, fact: fact:if-juhan-died-before}
      - name: tell
        args: {speaker: char:konrad-ehrlich, listener: char:august-tamm, fact: fact:if-juhan-died-before}
      - name: tell
        args: {speaker: char:konrad-ehrlich, listener: char:osvald-rebane, fact: fact:if-juhan-died-before}
      - name: give
        args: {giver: char:konrad-ehrlich, thing: obj:the-deed-of-acceptance, receiver: char:august-tamm}
      - name: go
        args: {who: char:osvald-rebane, to: loc:the-harbour}
    - instruction: "Tuesday 13 December, night, Tamm's room; a quiet temptation. On the stairs Ilse briefly recalls 2 December, when she read Marta a 25th forged letter, the first with no money in it, and Marta asked only after the postmaster's cough. Ilse wants to know what they will show Ehrlich on Saturday. Tamm, feverish and with nothing left to sell, takes the deed from his desk: he never posted it. He shows her a page of perfect practice signatures. He will sign as Juhan, making the money over to Marta, if Ilse will enter the dispatch in the register and attest the deed's return in January; one hand cannot safely do both. She objects that it robs Osvald's four daughters and means prison. He answers with Marta on the road on New Year's Day, and does not plead their seven years together, which makes it worse. Thinking of the roof, Ilse takes the deed, still wholly blank, meaning to agree. She says she will bring it back for his signature on Friday night. He burns the practice page."
      words: 950
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:august-tamm, char:marta-rebane, loc:tamm-s-room, obj:the-deed-of-acceptance, obj:the-foreign-mail-register, fact:if-juhan-died-before, fact:august-tamm-writing-juhan-s, fact:ilse-kept-silent-about, fact:marta-known-since-first, thread:the-signature, obj:the-consular-envelope]
      opening: Three weeks later, with the bay frozen and Ehrlich due in four days, Ilse climbs to Tamm's room after closing.
      closing: Ilse goes down with the blank deed in her coat beside the consular envelope, meaning to do as he asks.
      actions:
      - name: time_passes
        args: {days: 21}
      - name: go
        args: {who: char:august-tamm, to: loc:tamm-s-room}
      - name: go
        args: {who: char:ilse-kallas, to: loc:tamm-s-room}
      - name: give
        args: {giver: char:august-tamm, thing: obj:the-deed-of-acceptance, receiver: char:ilse-kallas}
      state_changes:
      - {object: thread:the-signature, field: status, from: planted, to: developing}
    - instruction: "Thursday 15 December, dusk, the frozen mole; a raw quarrel in the open air. Ilse has the blank deed in her coat and has all but resolved to attest a forged signature to save Marta's roof. Liisa walks her out to the red lamp, joking too fast, and says she will send Anton away for good tonight: a man who writes so faithfully to his mother must mean to come home. She asks Ilse to hear her rehearse the refusal. Ilse sees that keeping Juhan alive on paper will use up Liisa's whole life. She tries hints, which Liisa loyally beats down. So she says it: Juhan drowned in September 1909, and every letter since December 1909 is forged, including 'Tell Liisa I think of her.' She will not name the writer. Liisa asks how long she has known. Ilse could say since yesterday; she says thirty days. Liisa says, 'You counted the days, I suppose.' She gives Ilse until noon tomorrow to tell Marta, says never to speak to her again, and walks off. End with Ilse alone at the lamp."
      words: 1100
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:liisa-sepp, char:anton-kask, char:juhan-rebane, loc:the-harbour, obj:the-deed-of-acceptance, fact:juhan-rebane-drowned-two, fact:letters-marta-since-december, fact:liisa-refusing-anton-kask, fact:ilse-kept-silent-about, thread:the-signature]
      opening: Two days later Liisa catches Ilse after work and takes her out along the frozen mole, where nobody can hear.
      closing: Liisa has ended the friendship. Ilse stands alone at the red lamp with the unsigned deed, and Marta still to be told.
      actions:
      - name: time_passes
        args: {days: 2}
      - name: go
        args: {who: char:ilse-kallas, to: loc:the-harbour}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:liisa-sepp, fact: fact:juhan-rebane-drowned-two}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:liisa-sepp, fact: fact:letters-marta-since-december}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:liisa-sepp, fact: fact:ilse-kept-silent-about}
  - title: In His Own Hand
    purpose: "Friday 16 Dec, cottage: Ilse, wanting to be first with the truth, reads Marta the consular notice and gives her the needle. Marta has known since the first forged letter begged her pardon, but now must hear it said. She refuses a false signature and shows 72 unspent roubles under the mattress. Saturday 17 Dec, hotel: Ilse returns the deed unsigned, with the register. Tamm owns up and says she knew nothing; she corrects him, admitting her silence and forfeiting Reval. Ehrlich must report both, but seeks no prosecution; Tamm loses post and pension. Osvald inherits. Saturday 31 Dec, harbour: the bank will swallow the legacy, so Ilse adds 68 roubles of her savings to Marta's 72, as a loan Marta insists on repaying; the note is burnt. Liisa, leaving by sledge with Anton, does not forgive her but leaves a Libau address. Friday 6 Jan, cottage: Ilse, still junior clerk, climbs with Tamm, who has a letter in his own name. This time he passes the gate. Marta asks what became of the dog."
    key_changes:
    - {object: char:ilse-kallas, field: location, to: loc:marta-s-cottage}
    - {object: obj:the-consular-envelope, field: holder, to: char:marta-rebane}
    - {object: char:marta-rebane, field: knows, op: append, to: fact:juhan-rebane-drowned-two}
    - {object: char:ilse-kallas, field: knows, op: append, to: fact:marta-known-since-first}
    - {object: char:ilse-kallas, field: location, to: loc:hotel-stadt-riga}
    - {object: obj:the-deed-of-acceptance, field: holder, to: char:konrad-ehrlich}
    - {object: thread:the-letters-from-america, field: status, to: resolved}
    - {object: thread:the-signature, field: status, to: resolved}
    - {object: thread:what-a-kindness-costs, field: status, to: resolved}
    beats:
    - instruction: "Friday 16 December 1911, early morning, Marta's cottage; still and grave. Having told Liisa last night, Ilse wants to reach Marta before anyone else does. Marta observes that it is not a first Friday. Ilse says she has a letter two years late. Marta says she need not read it; Ilse asks her leave, waits, and reads the consular notice of Juhan's drowning. She hands over the envelope, and Marta knows the brass net needle by touch. Marta says she has known since the first thick letter begged her pardon, which Juhan never would, and she knew Tamm's phrases. She kept quiet for the Fridays, and so as not to hear it said; now it has been said. Let her grieve. She had not known what Liisa was waiting on, and that shames her. Ilse admits her month of silence, shows the blank deed and explains that one false signature would save the roof. Marta refuses: her son will not be put to work dead. She has Ilse lift the mattress and count 72 unspent roubles, then asks to hear the date again."
      words: 1050
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:marta-rebane, char:juhan-rebane, loc:marta-s-cottage, obj:the-consular-envelope, obj:the-deed-of-acceptance, fact:juhan-rebane-drowned-two, fact:marta-known-since-first, fact:august-tamm-writing-juhan-s, fact:if-juhan-died-before, fact:ilse-kept-silent-about, thread:the-letters-from-america]
      opening: The morning after the mole, Ilse comes to Marta's door before the office opens, with the consular envelope in her hand.
      closing: Marta has the notice and the needle and has refused the fraud. Ilse leaves with the blank deed; Ehrlich is due tomorrow.
      actions:
      - name: time_passes
        args: {days: 1}
      - name: go
        args: {who: char:ilse-kallas, to: loc:marta-s-cottage}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:marta-rebane, fact: fact:juhan-rebane-drowned-two}
      - name: give
        args: {giver: char:ilse-kallas, thing: obj:the-consular-envelope, receiver: char:marta-rebane}
      - name: tell
        args: {speaker: char:marta-rebane, listener: char:ilse-kallas, fact: fact:marta-known-since-first}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:marta-rebane, fact: fact:ilse-kept-silent-about}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:marta-rebane, fact: fact:if-juhan-died-before}
    - instruction: 'Saturday 17 December, the back parlour of the Hotel Stadt Riga; formal, overheated and dryly comic. Last night Ilse told Tamm only that she would not attest and that Marta has the notice. Now, before Tamm and Osvald, she hands the lawyer Ehrlich the unsigned deed and the register, open at 20 November 1909, and says that Juhan drowned before his uncle died. Osvald inherits, and for once cannot name a price. Tamm stands, owns up to the detained notice and the letters in two sentences, and declares that Miss Kallas knew nothing until yesterday. Ehrlich, who sees more than he says, holds his pen and offers to write that down. It would save her place on the Reval telegraph course. Ilse corrects the postmaster: she has known since 15 November, and broke Regulation 48. Ehrlich must report both but will seek no prosecution, since nothing was signed. Tamm will lose his post and pension, and Ilse her clean record and Reval. Tamm checks her statement, finds no error, and blots it for her.'
      words: 900
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:august-tamm, char:konrad-ehrlich, char:osvald-rebane, loc:hotel-stadt-riga, obj:the-deed-of-acceptance, obj:the-foreign-mail-register, fact:juhan-rebane-drowned-two, fact:august-tamm-writing-juhan-s, fact:ilse-kept-silent-about, fact:if-juhan-died-before, thread:the-signature]
      opening: Next day Ilse crosses the square to the hotel with the deed and the register, Tamm walking beside her in uniform.
      closing: The statements are signed. Tamm's pension and Ilse's Reval are lost, and Marta's note still falls due at New Year.
      actions:
      - name: time_passes
        args: {days: 1}
      - name: go
        args: {who: char:ilse-kallas, to: loc:hotel-stadt-riga}
      - name: go
        args: {who: char:august-tamm, to: loc:hotel-stadt-riga}
      - name: go
        args: {who: char:konrad-ehrlich, to: loc:hotel-stadt-riga}
      - name: give
        args: {giver: char:ilse-kallas, thing: obj:the-deed-of-acceptance, receiver: char:konrad-ehrlich}
      - name: give
        args: {giver: char:ilse-kallas, thing: obj:the-foreign-mail-register, receiver: char:konrad-ehrlich}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:konrad-ehrlich, fact: fact:juhan-rebane-drowned-two}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:konrad-ehrlich, fact: fact:ilse-kept-silent-about}
    - instruction: "Friday 6 January 1912, Net Lane and Marta's cottage; spare, with a little light. Ilse, still junior clerk, climbs with Tamm, now dismissed. While he rests she recalls 31 December at the harbour. The bank was swallowing Osvald's legacy, so she added 68 roubles of her savings to Marta's 72, a loan Marta insists on repaying, and Osvald burnt the note. That day Liisa left by sledge with Anton; she did not forgive Ilse, but pushed a Libau address into her hand. Now Tamm carries one page signed with his own name, and knows from Ilse that Marta was never deceived. At the gate he stops as he did two years ago, and asks Ilse to deliver it. She refuses: it has no stamp. He passes the gate. Marta, mending with the brass needle, says he is late, offers no pardon, and points to the second chair. He begins to read; she interrupts to ask what became of the lame dog, Admiral. Ilse leaves them to it. End the book in two or three lines as she takes the rest of the post down to the Hotel Stadt Riga."
      words: 1050
      viewpoint: char:ilse-kallas
      entities: [char:ilse-kallas, char:august-tamm, char:marta-rebane, char:liisa-sepp, char:osvald-rebane, char:anton-kask, loc:marta-s-cottage, loc:hotel-stadt-riga, obj:osvald-s-note, fact:marta-known-since-first, thread:the-letters-from-america, thread:what-a-kindness-costs]
      opening: On the first Friday of January, Ilse and Tamm climb Net Lane through the snow, stopping for his cough.
      closing: Tamm sits in Marta's second chair, answering for the dog in his own name, and Ilse finishes her round at the hotel.
      actions:
      - name: time_passes
        args: {days: 14}
      - name: go
        args: {who: char:ilse-kallas, to: loc:the-harbour}
      - name: destroy
        args: {thing: obj:osvald-s-note}
      - name: time_passes
        args: {days: 6}
      - name: go
        args: {who: char:ilse-kallas, to: loc:marta-s-cottage}
      - name: go
        args: {who: char:august-tamm, to: loc:marta-s-cottage}
      - name: tell
        args: {speaker: char:ilse-kallas, listener: char:august-tamm, fact: fact:marta-known-since-first}
      - name: go
        args: {who: char:ilse-kallas, to: loc:hotel-stadt-riga}
      state_changes:
      - {object: thread:the-letters-from-america, field: status, from: developing, to: resolved}
      - {object: thread:the-signature, field: status, from: developing, to: resolved}
      - {object: thread:what-a-kindness-costs, field: status, from: developing, to: resolved}
