metadata:
  title: The Key of the Flooded Chapel
  language: en
  pacing: slow
  style:
    register: formal and descriptive
    spelling: British
    sentences: mostly long, with a few short ones
    restricted_words: [desperation, tapestry]
global_entities:
  char:nell:
    name: Nell
    definition: A ferryman's daughter, a strong and determined young woman.
    pronouns: she/her
    location: loc:the-flooded-chapel
    knows: [fact:marlow-searching-key-years]
  char:marlow:
    name: Marlow
    definition: A mysterious stranger who seeks the key of the flooded chapel.
    pronouns: he/him
    location: loc:the-flooded-chapel
    knows: [fact:marlow-searching-key-years]
  loc:the-flooded-chapel: {name: the flooded chapel, definition: 'A chapel that has been flooded, with the door hidden behind a waterfall.'}
  obj:key-flooded-chapel: {name: the key of the flooded chapel, definition: A golden key that Nell has been keeping for a long time., holder: char:nell}
  fact:marlow-searching-key-years: {name: 'Marlow has been searching for the key for years,', definition: He is driven by a burning need to uncover the secrets of the chapel.}
  thread:nell-s-decision-give-key: {name: Nell's decision to give the key to Marlow, definition: 'She decides to trust him and hand over the key, despite the danger it poses.'}
macro_arc:
- title: ''
  summary: Nell gives the key to Marlow.
  chapters:
  - title: ''
    purpose: Nell gives the key to Marlow.
    beats:
    - instruction: Nell hands the key to Marlow.
      words: 300
      viewpoint: char:nell
      entities: [char:marlow, char:nell, loc:the-flooded-chapel, obj:key-flooded-chapel]
      opening: Nell is standing at the chapel's entrance, the golden key clutched in her hand.
      closing: Marlow's eyes widen as he takes the key, and he nods in gratitude. The two of them walk away from the chapel, the key safely in Marlow's possession.
      state_changes:
      - {object: obj:key-flooded-chapel, field: holder, from: char:nell, to: char:marlow}
    - instruction: Marlow thanks Nell and asks to see the chapel.
      words: 300
      viewpoint: char:marlow
      entities: [char:marlow, char:nell, loc:the-flooded-chapel]
      opening: Nell leads Marlow to the chapel, the key still clutched in her hand.
      closing: Marlow's eyes light up as he steps into the chapel, the golden key still in his hand. Nell watches him, a mixture of emotions on her face.
    - instruction: Nell decides to give the key to Marlow.
      words: 300
      viewpoint: char:nell
      entities: [char:marlow, char:nell, thread:nell-s-decision-give-key]
      opening: Nell's decision to give the key to Marlow is met with a mixture of emotions by the ferryman.
      closing: Nell's eyes narrow as she hands the key to Marlow, the two of them standing at the chapel's entrance, the key safely in Marlow's possession.
