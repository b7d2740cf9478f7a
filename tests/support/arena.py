"""A small domain with dice, time, a list, triggers, derived fields, and actions that create."""

FIGHTER = {"type": "ref", "to": "fighter"}
ARENA = {
    "name": "arena",
    "types": {
        "fighter": {
            "fields": {
                "hp": {"type": "int", "default": 10},
                "alive": {"type": "bool", "default": True},
                "moves": {"type": "list", "of": "text"},
                "luck": {"type": "int", "nullable": True},
                "staked": {
                    "type": "int",
                    "derived": "sum(b.stake for b in bet if b.backs == self)",
                },
            }
        },
        "bet": {
            "fields": {
                "backs": FIGHTER,
                "stake": {"type": "int"},
                "placed": {"type": "datetime", "nullable": True},
            }
        },
    },
    "entities": {"fighter:a": {"name": "Ann"}, "fighter:b": {"name": "Bo"}},
    "actions": {
        "hit": {
            "description": "A fighter takes a blow.",
            "params": {"who": FIGHTER, "by_how_much": {"type": "int", "default": 1}},
            "do": 'assert who.alive, "The dead are not hit"\nwho.hp -= by_how_much',
        },
        "pray": {"params": {"who": FIGHTER}, "do": 'who.luck = roll("d1000000")'},
        "move": {"params": {"who": FIGHTER, "how": {"type": "text"}}, "do": "who.moves += how"},
        "wager": {
            "params": {"who": FIGHTER, "stake": {"type": "int", "default": 1}},
            "do": 'assert who.alive, "Nobody backs the dead"\n'
            "create(bet, backs=who, stake=stake, placed=now)",
        },
        "double": {
            "params": {"which": {"type": "ref", "to": "bet"}},
            "do": "which.stake += which.stake",
        },
        "twin": {"params": {"who": FIGHTER}, "do": "create(fighter, name=who.name, hp=who.hp)"},
    },
    "triggers": [
        {
            "id": "death",
            "rule": "A fighter with no hit points dies",
            "for": "fighter",
            "when": "hp <= 0 and alive",
            "do": "alive = False",
        }
    ],
}
ANN, BO = "fighter:a", "fighter:b"
