# What users' scripts rely on. Add to it; never take away from it.

# Each command's arguments and options, beside --json and --debug.
options:
  init: WORLD --domain --allow-violations --by
  demo: --model --base-url --timeout
  act: WORLD ACTION ARGUMENTS --role --dry-run --by --now --branch
  apply:
    WORLD FILE --role --dry-run --expect-seq --keep-going --atomic --resume --again --allow-violations --by
    --now --branch
  evolve: WORLD FILE --domain --allow-violations --dry-run --by --branch
  do:
    WORLD INSTRUCTION --role --attempts --as --budget --prose --no-prose --prose-check --dry-run --by
    --model --base-url --timeout --branch
  play:
    WORLD --role --attempts --as --budget --prose --no-prose --prose-check --by --model --base-url
    --timeout --branch --player --premise --domain
  context: WORLD INSTRUCTION --role --as --budget --prose --no-prose --model --base-url --branch
  mcp: WORLD --role --read-only --by --model --base-url --timeout --branch
  log: WORLD --role --last -n --since --branch
  rejections: WORLD --role --last -n --branch
  rules: WORLD --role --at --branch
  actions: WORLD --role --at --branch
  state: WORLD SELECTOR --role --where --count --sum --limit --at --branch
  view: WORLD --output -o --force --role --by --as --branch
  why: WORLD TARGET --role --at --branch
  ingest: WORLD FILE --page --force --discover --dry-run --encoding --model --base-url --timeout --branch
  lint: WORLD FILE --page --force --at --encoding --model --base-url --timeout --branch
  dismiss: WORLD IDS --undo --branch
  ask: WORLD QUESTION --at --as --model --base-url --timeout --branch
  search: WORLD WORDS --at --limit --branch
  bible: WORLD FILE --at --force --branch
  merge: WORLD KEEP OTHER --dry-run --by --branch
  correct: WORLD TARGET VALUE --remove --allow-violations --dry-run --by --branch
  import:
    WORLD FILES --type --key --sheet --map --alias --ignore-extra --extend --allow-violations
    --overwrite --rejects --force --dry-run --by --branch --date-format --decimal --null --coerce
    --no-totals --delimiter --encoding --header
  infer:
    FILES --type --key --sheet --map --date-format --decimal --null --coerce --no-totals --delimiter
    --encoding --header
  export: WORLD FILE --role --type --where --format --at --force --branch
  branches: WORLD --branch
  fork: WORLD NAME --at --switch --branch
  switch: WORLD NAME
  undo: WORLD --steps -n --branch
  diff: WORLD SINCE UNTIL --role --branch
  revise: WORLD SEQ FILE --drop --insert --name --dry-run --allow-violations --by --branch
  repair:
    WORLD SEQ FILE --drop --keep --ask --all --print --abandon --name --dry-run --allow-violations
    --by --attempts --model --base-url --timeout --branch
  rename: WORLD ENTITY NAME --alias --only --dry-run --by --branch
  audit: WORLD --at --branch
  verify: WORLD --head --branch
  fuzz: WORLD --never --seed --tries --seconds --by --role --branch
  dump: WORLD FILE --output -o --force --branch
  restore: WORLD FILE
  rebuild: WORLD --branch
  domains: NAME
  domain: WORLD --at --branch
  schema: KIND
  explain: CODE
  models check: --model --base-url --timeout
  book new:
    WORLD --premise --words --domain --title --author --language --style --avoid --chapters
    --beat-words --voice --branch
  book run:
    WORLD --workers --until --attempts --prose-check --plan-check --max-tokens --max-cost --model
    --frontier --mid --fast --base-url --timeout --branch
  book status: WORLD --beats --branch
  book bible: WORLD --branch
  book plan: WORLD --branch
  book load: WORLD FILE --to --drop-own-text --dry-run --by --branch
  book show: WORLD PATH --prompt --text --branch
  book accept: WORLD PATH --by --branch
  book redo:
    WORLD PATH --note --failed --workers --attempts --prose-check --plan-check --model --base-url
    --timeout --branch
  book estimate: WORLD --until --prose-check --model --frontier --mid --fast --branch
  book audit: WORLD --branch
  book export: WORLD FILE --allow-gaps --force --branch
  book revise:
    WORLD PATH WISH --plan-only --workers --attempts --prose-check --plan-check --max-tokens
    --max-cost --model --mid --fast --base-url --timeout --branch
  book edit:
    WORLD PATH FILE --revise --plan-only --encoding --workers --attempts --prose-check --plan-check
    --max-tokens --max-cost --by --model --base-url --timeout --branch
  book extend: WORLD --words --premise --branch
  book abandon: WORLD --branch
  bench continuity: FOLDER --book --arm --step --out --workers --model --base-url --timeout
  bench held-out: SOURCES FOLDER
  bench cast: FILE --first --skip --out --workers --model --base-url --timeout
  bench lint: --words --large-words
  bench accuracy:
    FOLDER --model --small --task --corpus --arm --length --runs --size --changes --chapters
    --budget --seed --judge --babi --novel --base-url --timeout
  bench estimate:
    --model --small --task --corpus --arm --length --runs --size --changes --chapters --budget
    --seed --judge --babi --novel --speed
  bench report: FOLDER
  bench instructions:
    --set --prose --no-prose --prose-check --first --replies --model --base-url --timeout
  bench book: --words --large-words --compare --judge --no-judge --replies --model --base-url --timeout
  bench tables: --rows --large-rows --rounds
  bench policy: FOLDER
  bench engine: --rounds
  bench growth: --appends --rounds --rows
  bench scale: --entities --events --rounds
  bench stores: URL --rounds

# Sessions of commands that are run in order with --json, and the keys that each must print.
json:
  world:
    init w.db --domain narrative-example: ok seq diagnostics
    act w.db go who=Mei to=ferry:
      ok seq diagnostics effect effect.changes.object effect.changes.field effect.changes.from
      effect.changes.to effect.changes.cause
    apply w.db back.json: ok seq diagnostics
    why w.db Mei.location:
      changes changes.seq changes.from changes.to changes.by changes.quote changes.cause
    diff w.db 1:
      creates changes deletes actions actions.seq actions.by actions.name actions.args
      actions.undone
    log w.db: seq branch prev time by kind transaction effect hash
    correct w.db Mei.location inn: ok seq diagnostics
    evolve w.db narrative-example: ok seq diagnostics rules
    rename w.db Mei May: ok seq diagnostics effect rules branch beats unsure
    state w.db: seq entities
    state w.db --count: seq count sums
    rejections w.db: rejections
    rules w.db: rules
    actions w.db: actions triggers
    audit w.db: ok diagnostics
    verify w.db: ok seq head diagnostics
    fuzz w.db --tries 50 --never 'char["mei"].location == "loc:ferry"':
      ok counterexample holes diagnostics claims seed tries accepted out_of_time holes.claim
      holes.counterexample holes.by
    view w.db: ok file bytes
    dump w.db w.jsonl: ok seq head
    restore copy.db w.jsonl: ok seq head
    rebuild copy.db: ok seq head
    domain w.db: name types entities constraints
    domains: domains
    explain stale-from: code explanation
    state absent.db: ok seq error diagnostics
  branches:
    init w.db --domain narrative-example: ok seq diagnostics
    apply w.db to-shen.json: ok seq diagnostics
    apply w.db back.json: ok seq diagnostics
    revise w.db 2 to-mei.json:
      ok broken warnings refused revision branch broken.seq broken.diagnostics broken.transaction
      broken.because
    repair w.db 3 --ask --dry-run MODEL: ok broken warnings refused revision branch answers
    repair w.db 3 --drop: ok broken warnings refused revision branch
    undo w.db: ok branch seq from undone
    fork w.db other: ok branch parent seq
    switch w.db other: ok branch seq
    branches w.db: current branches revisions
  model:
    init w.db --domain narrative-example: ok seq diagnostics
    context w.db "Mei takes the key." MODEL: messages schema tokens left_out
    do w.db "Mei takes the key." --no-prose --dry-run MODEL:
      ok seq diagnostics attempts transaction effect
    play w.db --no-prose MODEL: ok seq diagnostics attempts transaction effect
    lint w.db draft.md MODEL: ok diagnostics changes calls
    ingest w.db draft.md --dry-run: chapters skipped
    ingest w.db draft.md MODEL: ok seq sections changes created resumed_after diagnostics
    models check MODEL: ok models models.probes models.capabilities models.advice
  tables:
    import w.db plants.csv: ok seq rows created changed unchanged rejected tables sample diagnostics
    import w.db bad.csv --type plant:
      ok seq rows created changed unchanged rejected tables sample diagnostics diagnostics.count
      diagnostics.examples
    export w.db out.csv: ok rows types
    infer plants.csv: domain diagnostics
  book:
    init w.db --domain narrative-example: ok seq diagnostics
    book new w.db --premise "A key." --words 240: ok words arcs chapters beats
    book load w.db plan.json: ok branch new_branch kept to_write broken
    book estimate w.db: levels total
    book run w.db --prose-check off MODEL:
      ok stopped failed pending words calls tokens cost revision
    book status w.db: nodes words target
    book show w.db 1.1: path status plan changes text flags changes.status
    book plan w.db: metadata global_entities macro_arc
    book audit w.db: ok diagnostics words target changes style largest_prompt levels total
    book export w.db book.md: ok file words gaps
    book revise w.db 1.2 "Zhao Qi sleeps." --plan-only MODEL:
      ok stopped failed pending words calls tokens cost revision revision.branch revision.replanned
      revision.to_write revision.outdated
    book edit w.db 1.2 beat.txt MODEL: ok path words read diagnostics implied
    book extend w.db --words 500: ok words arcs chapters beats
