# A worked world: the starter's types and rules, a cast, and two rules of its own.
name: black-key
description: A key that opens a dead governor's vault passes between four people in a river town.
extends: narrative

entities:
  loc:inn:   {name: the inn}
  loc:ferry: {name: the ferry}
  loc:vault: {name: the vault}

  fact:vault-empty:   {name: the vault is empty}
  fact:vault-of-gold: {name: the vault is full of gold, is_true: false}

  char:lin-zheng: {name: Lin Zheng, aliases: [Lin], pronouns: he, location: loc:inn}
  char:shen-yan:  {name: Shen Yan, pronouns: she, location: loc:inn, believes: [fact:vault-of-gold]}
  char:zhao-qi:   {name: Zhao Qi, pronouns: he, location: loc:ferry, knows: [fact:vault-empty]}
  char:mei:       {name: Mei, pronouns: she, location: loc:inn}

  obj:black-key: {name: the black key, holder: char:lin-zheng}
  obj:sword:     {name: the sword, holder: char:zhao-qi}

  thread:vault: {name: what the vault holds}

constraints:
  - id: shen-yan-in-the-dark
    rule: Shen Yan does not learn that the vault is empty before chapter 40
    when: clock["story"].chapter < 40
    check: fact["vault-empty"] not in char["shen-yan"].knows

  - id: tone
    rule: Nobody explains the key   # It has no check, so it is shown to the model and not enforced.

assertions:
  zhao-qi-alive: char["zhao-qi"].alive
