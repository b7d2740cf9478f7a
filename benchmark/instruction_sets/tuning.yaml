# Model-written and model-labelled, without sight of the prompts.
entities:
  loc:inn: {name: the Gannet Inn}
  loc:cellar: {name: the cellar, inside: loc:inn}
  loc:quay: {name: the quay}
  loc:lighthouse: {name: the old lighthouse}
  char:isolde: {name: Isolde Carrow, aliases: [Isolde, Carrow], pronouns: she, location: loc:inn, knows: [fact:bribes]}
  char:bram: {name: Bram Tully, aliases: [Bram, Tully], pronouns: he, location: loc:inn, believes: [fact:gold]}
  char:wren: {name: Wren Ashby, aliases: [Wren, Ashby], pronouns: they, location: loc:inn, knows: [fact:tunnel]}
  char:osric: {name: Osric Hale, aliases: [Osric, Hale, Captain Hale], pronouns: he, location: loc:quay, believes: [fact:gold]}
  char:nessa: {name: Nessa Pike, aliases: [Nessa, Pike], pronouns: she, location: loc:quay, knows: [fact:tunnel]}
  char:jory: {name: Jory Quill, aliases: [Jory, Quill], pronouns: he, location: loc:lighthouse}
  obj:spyglass: {name: the dented spyglass, holder: char:osric}
  obj:ledger: {name: the black ledger, holder: char:isolde}
  obj:key: {name: the iron key, holder: char:bram}
  obj:letter: {name: the sealed letter, holder: char:wren}
  obj:pistol: {name: the flintlock pistol, left_at: loc:inn}
  obj:chart: {name: the tide chart, left_at: loc:quay}
  fact:bribes: {name: The magistrate takes bribes from the smugglers}
  fact:tunnel: {name: A secret tunnel runs under the chapel}
  fact:gold: {name: The wreck on the reef is full of gold, is_true: false}
cases:
  - {kind: one, says: "Bram heads down to the cellar.", changes: {char:bram.location: loc:cellar}}
  - {kind: none, says: "Isolde offers Wren the ledger.", changes: {}}
  - {kind: one, says: "Wren passes the letter across the table to Isolde.", changes: {obj:letter.holder: char:isolde}}
  - {kind: several, says: "Isolde picks up the pistol and walks out to the quay.", changes: {obj:pistol.holder: char:isolde, obj:pistol.left_at: null, char:isolde.location: loc:quay}}
  - {kind: one, says: "Three days pass.", changes: {clock:story.day: 4}}
  - {kind: one, says: "Nessa tells Hale about the tunnel under the chapel.", changes: {char:osric.knows: [fact:tunnel]}}
  - {kind: none, says: "Tully refuses to give Isolde the key.", changes: {}}
  - {kind: one, says: "Pike steals the captain's spyglass.", changes: {obj:spyglass.holder: char:nessa}}
  - {kind: several, says: "Jory comes to the inn, and Bram hands him the key.", changes: {char:jory.location: loc:inn, obj:key.holder: char:jory}}
  - {kind: one, says: "Jory dies in his sleep.", changes: {char:jory.alive: false}}
  - {kind: one, says: "Isolde burns the ledger to ashes.", changes: {obj:ledger.destroyed: true, obj:ledger.holder: null}}
  - {kind: none, says: "Jory wishes he were at the inn.", changes: {}}
  - {kind: several, says: "Wren goes to the lighthouse and leaves the letter there.", changes: {char:wren.location: loc:lighthouse, obj:letter.holder: null, obj:letter.left_at: loc:lighthouse}}
  - {kind: one, says: "Osric sets the spyglass down.", changes: {obj:spyglass.holder: null, obj:spyglass.left_at: loc:quay}}
  - {kind: one, says: "Quill finds out that the smugglers are paying off the magistrate.", changes: {char:jory.knows: [fact:bribes]}}
  - {kind: none, says: "Hale threatens to kill Nessa.", changes: {}}
  - {kind: several, says: "Bram grabs the pistol and shoots Isolde dead.", changes: {obj:pistol.holder: char:bram, obj:pistol.left_at: null, char:isolde.alive: false}}
  - {kind: one, says: "Nessa rowed out to the lighthouse.", changes: {char:nessa.location: loc:lighthouse}}
  - {kind: one, says: "Ashby picks the flintlock up off the floor.", changes: {obj:pistol.holder: char:wren, obj:pistol.left_at: null}}
  - {kind: none, says: "Wren thinks about burning the letter.", changes: {}}
  - {kind: one, says: "Bram convinces Wren that the wreck is full of gold.", changes: {char:wren.believes: [fact:gold]}}
  - {kind: several, says: "Nessa takes the chart. She brings it to the lighthouse and gives it to Jory.", changes: {obj:chart.holder: char:jory, obj:chart.left_at: null, char:nessa.location: loc:lighthouse}}
  - {kind: one, says: "Tully gave Carrow the iron key.", changes: {obj:key.holder: char:isolde}}
  - {kind: none, says: "Nessa asks Osric if she can borrow his spyglass.", changes: {}}
  - {kind: several, says: "Two days later, Captain Hale arrives at the Gannet.", changes: {clock:story.day: 3, char:osric.location: loc:inn}}
  - {kind: one, says: "Nessa kills Osric.", changes: {char:osric.alive: false}}
  - {kind: one, says: "The key slips from Bram's fingers and lands on the floor.", changes: {obj:key.holder: null, obj:key.left_at: loc:inn}}
  - {kind: none, says: "Isolde plans to visit the lighthouse tomorrow.", changes: {}}
  - {kind: one, says: "Wren hurries from the inn to the quay.", changes: {char:wren.location: loc:quay}}
  - {kind: several, says: "Isolde tells Bram that the magistrate takes bribes, then gives him the ledger.", changes: {char:bram.knows: [fact:bribes], obj:ledger.holder: char:bram}}
  - {kind: one, says: "The tide chart is torn to shreds by the gale.", changes: {obj:chart.destroyed: true, obj:chart.left_at: null}}
  - {kind: none, says: "Bram almost drops the key.", changes: {}}
  - {kind: one, says: "Carrow confides to Ashby that the magistrate is on the smugglers' payroll.", changes: {char:wren.knows: [fact:tunnel, fact:bribes]}}
  - {kind: several, says: "Bram snatches the letter from Wren and burns it.", changes: {obj:letter.destroyed: true, obj:letter.holder: null}}
  - {kind: one, says: "Skip ahead a week.", changes: {clock:story.day: 8}}
  - {kind: none, says: "Wren doesn't tell Bram about the tunnel.", changes: {}}
  - {kind: one, says: "Hale lends Nessa his spyglass.", changes: {obj:spyglass.holder: char:nessa}}
  - {kind: several, says: "Osric drops the spyglass and runs to the lighthouse.", changes: {obj:spyglass.holder: null, obj:spyglass.left_at: loc:quay, char:osric.location: loc:lighthouse}}
  - {kind: one, says: "Isolde discovers there is a hidden passage beneath the chapel.", changes: {char:isolde.knows: [fact:bribes, fact:tunnel]}}
  - {kind: none, says: "Osric stares out to sea and sighs.", changes: {}}
  - {kind: one, says: "Wren takes the ledger from Isolde.", changes: {obj:ledger.holder: char:wren}}
  - {kind: several, says: "Bram walks to the quay, where Nessa tells him about the secret tunnel.", changes: {char:bram.location: loc:quay, char:bram.knows: [fact:tunnel]}}
  - {kind: one, says: "Bram was poisoned by Isolde and died.", changes: {char:bram.alive: false}}
  - {kind: none, says: "Bram tries to steal the ledger, but Isolde holds on to it.", changes: {}}
  - {kind: one, says: "Jory turns up at the quay.", changes: {char:jory.location: loc:quay}}
  - {kind: several, says: "Wren hands Isolde the letter, and she carries it down to the cellar.", changes: {obj:letter.holder: char:isolde, char:isolde.location: loc:cellar}}
  - {kind: one, says: "Isolde leaves the black ledger on the bar.", changes: {obj:ledger.holder: null, obj:ledger.left_at: loc:inn}}
  - {kind: none, says: "Nessa promises to bring Jory the chart someday.", changes: {}}
  - {kind: several, says: "Nessa stabbed Hale to death, took his spyglass and fled to the inn.", changes: {char:osric.alive: false, obj:spyglass.holder: char:nessa, char:nessa.location: loc:inn}}
  - {kind: one, says: "Osric smashes his spyglass to pieces on the stones.", changes: {obj:spyglass.destroyed: true, obj:spyglass.holder: null}}
  - {kind: one, says: "Nessa hears from Hale that there's a fortune in gold aboard the wreck, and believes him.", changes: {char:nessa.believes: [fact:gold]}}
  - {kind: none, says: "Carrow wonders what is in Wren's letter.", changes: {}}
  - {kind: several, says: "Isolde puts down the ledger and Wren picks it up.", changes: {obj:ledger.holder: char:wren}}
  - {kind: one, says: "A day goes by.", changes: {clock:story.day: 2}}
  - {kind: one, says: "The captain pockets the tide chart.", changes: {obj:chart.holder: char:osric, obj:chart.left_at: null}}
  - {kind: none, says: "If the storm gets worse, Pike will go to the inn.", changes: {}}
  - {kind: several, says: "Jory learns about the tunnel under the chapel. The next day he goes to the quay.", changes: {char:jory.knows: [fact:tunnel], clock:story.day: 2, char:jory.location: loc:quay}}
  - {kind: one, says: "Move Isolde to the lighthouse.", changes: {char:isolde.location: loc:lighthouse}}
  - {kind: several, says: "Osric goes to the inn and tells Isolde the wreck is full of gold.", changes: {char:osric.location: loc:inn, char:isolde.believes: [fact:gold]}}
  - {kind: none, says: "Wren glances at the pistol but leaves it where it lies.", changes: {}}
