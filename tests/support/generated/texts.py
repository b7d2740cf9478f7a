"""Texts that are nearly expressions and statements about the shop, with no regard for types."""

import re
from textwrap import indent

NAMES = [
    "self", "self", "x", "x", "y", "by", "now", "operation", "customer", "order", "line", "status",
    "placed", "due", "order['1']", "customer['ann']", "line[1]", "line['9']",
]  # fmt: skip
FIELDS = [
    "id", "name", "rank", "friends", "tags", "scores", "customer", "status", "placed", "due",
    "order", "price", "count", "aliases",
]  # fmt: skip
LITERALS = [
    "0", "1", "2", "-1", "0.5", "1e399", "1e-399", "9" * 19, "True", "None", "null", "''", "'new'",
    "'pending'", "'order:1'", "'2d6'", "'2026-03-01'", "'9999-12-31T23:59Z'", "'0001-01-01'",
    "'e\\u0301'", "'*'", "'$id'", "[]", "[1, 2]", "[None]", "days(1)", "hours(-1e7)",
]  # fmt: skip
FUNCTIONS = [
    "len", "sum", "min", "max", "any", "all", "abs", "round", "days", "hours", "minutes", "date",
    "before", "before", "changed", "at_start", "roll",
]  # fmt: skip
SIGNS = [
    "+", "+", "-", "-", "*", "/", "//", "%", "==", "==", "!=", "<", ">=", "in", "not in", "is",
    "and", "or",
]  # fmt: skip
FOREIGN = [
    *"()[]{},.:;=\\#'\"*@~\n\t\r\x0c\x00\ufeff\u2028é", "**", ":=", "...", "1j", "b''", "f'{", "!r",
    "\n    ", "\r\n", "lambda:", "await", "yield", "async", "for", "if", "else", "not", "import",
    "del", "return", "zip", "create", "delete", "__class__", "__import__('os')",
    "\ud800", "ｓｅｌｆ",
]  # fmt: skip

EXPRESSIONS = [
    *["<e>.<field>", "<name>.<field>", "(<e> <sign> <e>)", "<function>(<e>)"] * 4,
    "<function>(<e>, <e>)",
    "<function>(<loop>)",
    "<function>(<loop>)",
    "min(<e>, default=<e>)",
    "[<loop>]",
    "[<e>, <e>]",
    "<e>[<e>]",
    "(not <e>)",
    "(-<e>)",
    "(<e> < <e> <sign> <e>)",
    "(<e> if <e> else <e>)",
    'f"{<name>}:{<e>}"',
]
LOOPS = [
    "<e> for x in <source>",
    "<e> for x in <source> if <e>",
    "<e> for x in <source> if x.<field> <sign> <e>",
    "<e> for x in <source> for y in <source>",
    "<e> for x, y in zip(<source>, <source>)",
]
STATEMENTS = [
    *["<name>.<field> = <e>", "<name>.<field> <update> <e>"] * 3,
    "<field> = <e>",
    "y = <e>\nassert y",
    "y <update> <e>",
    "assert <e>",
    "assert <e>, <e>",
    "if <e>:\n<block>",
    "if <e>:\n<block>\nelse:\n<block>",
    "for x in <source>:\n<block>",
    "create(<type>, <field>=<e>)",
    "y = create(<type>, <field>=<e>)",
    "delete(<e>)",
    "other(<e>)",
]
_WORDS = {
    "name": NAMES,
    "field": FIELDS,
    "function": FUNCTIONS,
    "sign": SIGNS,
    "type": ["customer", "order", "line"],
    "update": ["+=", "+=", "-=", "*=", "/=", "%="],
}


def soup(random):
    words = random.choices([NAMES, FIELDS, LITERALS, FUNCTIONS, SIGNS, FOREIGN, FOREIGN], k=8)
    return random.choice(["", " "]).join(map(random.choice, words[: random.randint(1, 8)]))


def expression(random, depth=2):
    if depth <= 0 or random.random() < 0.25:
        return random.choice(random.choice([NAMES, LITERALS]))
    return _filled(random, EXPRESSIONS, depth - 1)


def statements(random, depth=2):
    return "\n".join(
        _filled(random, STATEMENTS, depth - 1) for _ in range(random.choice([1, 1, 2]))
    )


def damaged(random, text):
    """With one token lost, replaced or added."""
    tokens = re.findall(r"\w+|\W", text)
    place = random.randrange(len(tokens))
    tokens[place : place + random.randrange(2)] = random.choices(FOREIGN, k=random.randrange(2))
    return "".join(tokens)


def _filled(random, forms, depth):
    def part(hole):
        match hole[1]:
            case "e":
                return expression(random, depth)
            case "loop":
                return _filled(random, LOOPS, depth)
            case "source":
                return random.choice([*_WORDS["type"], expression(random, depth)])
            case "block":
                return indent(statements(random, depth) if depth >= 0 else "pass", "    ")
        return random.choice(_WORDS[hole[1]])

    return re.sub(r"<(\w+)>", part, random.choice(forms))
