# The cast of the story in the screenshot. Its scenes are in tide-bell.jsonl.
name: The Tide Bell
description: A harbour's warning bell goes silent on the night of a wreck.
extends: narrative

entities:
  loc:quay:    {name: the quay}
  loc:customs: {name: the customs house}
  loc:tower:   {name: the bell tower}
  loc:marsh:   {name: the marsh}
  loc:chapel:  {name: the chapel}

  fact:silenced: {name: the bell was silenced on purpose}
  fact:paid:     {name: Corvin was paid for the wreck}
  fact:asleep:   {name: Osk slept through his watch, is_true: false}

  char:ilse:   {name: Ilse, location: loc:quay}
  char:osk:    {name: Osk, location: loc:tower}
  char:corvin: {name: Corvin, location: loc:customs, knows: [fact:silenced, fact:paid]}
  char:wren:   {name: Wren, location: loc:marsh}
  char:maud:   {name: Mother Maud, aliases: [Maud], location: loc:chapel}

  obj:clapper: {name: the clapper, left_at: loc:marsh}
  obj:ledger:  {name: the ledger, holder: char:corvin}
  obj:key:     {name: the tower key, holder: char:osk}
  obj:lantern: {name: the lantern, holder: char:ilse}

  thread:bell: {name: why the bell was silent}
