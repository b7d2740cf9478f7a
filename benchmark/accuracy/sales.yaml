domain:
  name: pipeline
  extends: sales
  # The cast alone has no owners yet.
  without: [deal-is-complete, closes-after-engaging, no-negative-price]
  types:
    agent:
      fields:
        pronouns: {type: text, nullable: true}
    deal:
      fields:
        agent: {type: ref, to: agent, nullable: true,
                reading: {happens: "Does {value} take over {subject}?", holds: "Does {value} own {subject}?"}}
        stage: {type: enum, values: [Prospecting, Engaging, Won, Lost], default: Prospecting,
                reading: {happens: {Engaging: "Have talks on {subject} begun?",
                                    Won: "Is {subject} won?", Lost: "Is {subject} lost?"}}}
        units: {type: int, default: 20, ask: "How many units is {subject} for?",
                reading: {happens: "Does the number of units in {subject} change?",
                          rises: "Does {subject} grow by {value} units?", falls: "Does {subject} shrink by {value} units?"}}
        close_value: {type: decimal, nullable: true, ask: "For how much was {subject} won?",
                      reading: {happens: "Is {subject} won for {value}?"}}
  constraints:
    - id: some-units
      rule: A deal is for at least one unit
      check: {type: range, object: "deal:*", field: units, min: 1}

notes: >-
  Every deal starts as Prospecting, for 20 units. It is Engaging once talks with the buyer have
  begun, and ends as Won or Lost.

graded:
  deal.agent:       {question: "Who owns {subject}?"}
  deal.stage:       {question: "At what stage is {subject}?"}
  deal.units:       {question: "How many units is {subject} for?"}
  deal.close_value: {question: "For how much was {subject} won?", blank: not won}

headings: {agent: Agents, deal: Deals}

names:
  given: {Priya: she, Marcus: he, Elena: she, Kwame: he, Sofia: she, Dmitri: he,
          Naomi: she, Felix: he, Aisha: she, Hugo: he, Greta: she, Yusuf: he}
  family: [Raman, Bell, Costa, Mensah, Berg, Orlov, Sato, Wagner, Karim, Laurent, Holm, Demir]
  firms: [Alder, Brightwell, Calloway, Dunmore, Eastlake, Fenwick, Garnet, Halden, Ironside,
          Juniper, Kestrel, Larkin, Marlow]
  trades: [Foods, Freight, Paper, Water, Dairy, Plastics, Mining, Textiles, Brewing, Glass, Timber,
           Chemicals, Farms]

phrases:
  owns:
    - "{a} [owns|is running|is responsible for] {d}."
    - "{d} [sits with|belongs to|is on the list of] {a}."
  reassign:
    - "{a} [handed|passed|turned] {d} over to {b}[| this morning| after the team call]."
    - "{b} [has taken|picked up|inherited] {d} from {a}."
    - "{a} is overloaded, so {d} [now belongs to|has moved to] {b}."
    - "{a} briefed {b} on {d}. From today it is no longer with {a}, but with {b}."
  grow:
    - "The buyer added {n} units to {d}."
    - "{d} [grew|went up] by {n} units[| after a site visit]."
    - "{a} [talked them into|got agreement on] {n} more units for {d}."
  shrink:
    - "The buyer [cut|struck] {n} units from {d}."
    - "{d} [shrank|came down] by {n} units[| in the budget review]."
    - "{a} had bad news on {d}. It is for {n} units fewer."
  engage:
    - "{a} [opened talks|held the first real meeting] on {d}."
    - "The buyer finally [called back|sat down with us], and negotiation of {d} is under way."
    - "{d} has moved on from prospecting to active talks."
  win:
    - "{a} [closed|won|landed] {d} [at|for] {n} dollars."
    - "The contract for {d} came back signed. It is worth {n} dollars."
    - "{d} is ours, for {n} dollars."
  lose:
    - "{d} [went to a competitor|fell through for good]."
    - "{a} heard back on {d}. The answer is a final no."
    - "We lost {d}[| on price| on delivery dates]."
  refuse:
    - "{a} [offered|tried to pass] {d} to {b}, who [declined|had no room for it]."
    - "{b} asked to take over {d}, and was turned down."
  ask_size:
    - "There was talk of changing {d} by {n} units, but nothing came of it."
    - "{a} proposed {n} more units for {d}. The buyer said no to that."
  hope:
    - "{a} [hopes|expects] to close {d} at {n} dollars, but nothing is signed."
    - "If {d} is ever won, it might bring {n} dollars."
  muse:
    - "{a} looked over the file on {d}, and did nothing about it."
  scenery:
    - "[The printer|The coffee machine|The lift|The video link] [on the second floor|by reception|in the annex] [is out of order again|has been mended|is due to be replaced]."
    - "[Expense claims|Holiday requests|Timesheets|Training forms] are due [on Friday|by the end of the month|next week], [says finance|as usual|with no exceptions]."
    - "{a} [spent the morning|lost an hour|was busy all day] [on email|with the new software|in a workshop|tidying {a.his} notes], and [complained about it|seemed cheerful|skipped lunch]."
    - "{a} [thinks|says|is sure] that [the brochure|the price list|the website|the trade fair stand] [needs work|is better than last year's|confuses people]."
    - "The [file|folder|correspondence] on {d} [has been scanned|was moved to the shared drive|has a typo on its cover]."
    - "[The market|Demand in the north|The exchange rate|Shipping] [looks steady|is hard to read|has been in the news] [this quarter|for now|according to the trade press]."

goals:
  reassign: {instruction: "Whoever owns {d} hands it to {b}.", question: "Does {d} pass from {a} to {b}?", unlike: refuse}
  grow:     {instruction: "{d} grows by {n} units.", question: "Does {d} grow by {n} units?", unlike: ask_size}
  shrink:   {instruction: "{d} shrinks by {n} units.", question: "Does {d} shrink by {n} units?", unlike: ask_size}
  engage:   {instruction: "The owner of {d} opens talks on it.", question: "Do talks open on {d}?", unlike: muse}
  win:      {instruction: "{d} is signed for {n} dollars.", question: "Is {d} signed for {n} dollars?", unlike: hope}
  lose:     {instruction: "{d} falls through for good.", question: "Does {d} fall through?", unlike: muse}
