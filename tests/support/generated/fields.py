"""The fields that both types of a generated domain, `a` and `b`, have."""

STATES = ["p", "q", "r"]
EITHER = ["a", "b"]

# One of each of these kinds may be derived.
DERIVABLE = {
    "number": {"type": "decimal"},
    "whole": {"type": "int"},
    "truth": {"type": "bool"},
    "entity": {"type": "ref", "to": EITHER},
    "entities": {"type": "set", "of": "ref", "to": EITHER},
    "numbers": {"type": "list", "of": "decimal"},
}


def plain_fields(link):
    return {
        "n": {"type": "int", "nullable": True, "default": 1},
        "d": {"type": "decimal", "nullable": True},
        "s": {"type": "enum", "values": STATES, "nullable": True},
        "to": {"type": "ref", "to": link, "nullable": True},
        "all": {"type": "set", "of": "ref", "to": EITHER},
        "tags": {"type": "set", "of": "text"},
    }


def more_fields():
    return plain_fields(EITHER) | {
        "up": {"type": "ref", "to": "a", "nullable": True},
        "queue": {"type": "list", "of": "ref", "to": EITHER},
        "marks": {"type": "list", "of": "int"},
    }
