# shortest: 6. A level costs two wins, each of which is counted singly.
types:
  player:
    fields:
      wins:  {type: int, default: 0}
      level: {type: int, default: 0}
      coins: {type: int, default: 7}
      hat:   {type: text, nullable: true}
entities: {player:a: {}, player:b: {}, player:c: {}, player:d: {}, player:e: {}, player:f: {}}
constraints:
  - {id: closed, check: {type: count, object: "player:*", value: 6}}
  - {id: no-swaps, check: {type: unchanged, object: "player:*", field: $id}}
  - id: one-win-at-a-time
    check: {type: range, object: "player:*", field: wins, max: {sum: [{field: wins, at: before}, 1]}}
  - id: one-level-at-a-time
    check: {type: range, object: "player:*", field: level, max: {sum: [{field: level, at: before}, 1]}}
  - id: levels-are-earned
    check: {type: range, object: "player:*", field: wins, min: {product: [{field: level}, 2]}}
never:
  - {type: range, object: "player:*", field: level, min: 2}
