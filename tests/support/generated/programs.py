"""Random actions and triggers."""

from dataclasses import replace
from textwrap import indent

from tests.support.generated.fields import EITHER

PARAMS = {
    "it": {"type": "ref", "to": EITHER},
    "other": {"type": "ref", "to": EITHER, "nullable": True},
    "amount": {"type": "int", "default": 2},
}

# Each follows an entity and a dot. The remainders keep numbers small.
EDITS = [
    "n = {whole} % 4",
    "n += 1",
    "n -= {whole} % 3",
    "d = {number} % 8",
    "s = {member}",
    "s = {state}",
    "to = {entity}",
    "all += {entity}",
    "all -= {entity}",
    "all = [e for e in {entities} if e]",
    "queue -= {entities}",
    "marks += {small}",
    "marks -= [1, 2]",
    "tags += 'x'",
]


def action(write, callees):
    inner = replace(write, pasts=("before",), depth=2).about("other", "it", "it")
    opening = write.pick("it.n = amount", "it.d = amount / 2", "assert amount != 40, 'Too much'")
    return {"params": PARAMS, "do": f"{opening}\n{_block(inner, callees)}"}


def trigger(write, callees):
    """Its `when` holds just after a change, or until its `do` has run, or for good."""
    subject = write.pick("a", "b", "*", "a:0", None)
    write = replace(write, depth=2).about(*["self"] * bool(subject))
    when, body = write.of("truth"), _block(replace(write, pasts=("before", "at_start")), callees)
    form = write.pick("change", "change", "once", "once", "always")
    if form == "change":
        when = f"changed({write.anything()})" + write.pick("", f" and {when}")
    elif form == "once":
        flag = "s" if subject else "b['0'].s"
        when, body = f"{when} and {flag} == 'q'", f"{flag} = 'r'\n{body}"
    return {"when": when, "do": body} | ({"for": subject} if subject else {})


def rivals(write):
    """Two that are due together, of which the first may take away the second's reason."""
    watched = write.pick("n", *write.derived, *write.derived)
    shared = {"for": "*", "when": f"self.id and {watched} != at_start({watched})"}
    undo = "\n".join(f"{name} = at_start({name})" for name in ("n", "d", "s", "marks"))
    return [shared | {"do": undo}, shared | {"do": "tags += 'x'"}]


def _block(write, callees):
    return "\n".join(_statement(write, callees) for _ in range(write.pick(1, 1, 2)))


def _statement(write, callees):
    simple = ["edit"] * 8 + ["assert", "delete"] + ["call"] * 2 * bool(callees)
    nesting = ["create", "local", "if", "if", "for", "for", "for"]
    kind = write.pick(*simple, *nesting * (write.depth > 0))
    inner, name = replace(write, depth=write.depth - 1), f"s{write.fresh_name()}"

    def nested(scope):
        return indent(_block(scope, callees), "    ")

    match kind:
        case "edit":
            owner = write.root() + write.pick("", "", "", ".to")
            edit = f"{owner}.{write.fill(write.pick(*EDITS))}".removeprefix("self.")
            return f"if {owner}:\n    {edit}" if write.chance(0.9) else edit
        case "assert":
            return write.fill("assert {truth} or {truth}, 'No'")
        case "delete":
            return write.fill(write.pick("delete({entity})", "delete([{entity_loop}])"))
        case "create":
            made = write.fill("create({type}, to={entity}, d={number} % 8)")
            rest = f"    {name} = {made}\n    {name}.tags += 'y'\n{nested(inner.about(name))}"
            return f"if len(a) + len(b) < 7:\n{rest}"
        case "local":
            return f"{name} = {write.of('entity')}\nif {name}:\n{nested(inner.about(name))}"
        case "call":
            return write.pick(*callees) + f"({write.root()}, other={write.of('entity')})"
        case "if":
            return f"if {write.of('truth')}:\n{nested(inner)}" + write.pick(
                "", f"\nelse:\n{nested(inner)}"
            )
    body = nested(inner.about(name))
    if write.chance(0.5):
        return f"for {name} in {write.pick('a', 'b', write.of('entities'))}:\n{body}"
    test = f"if {write.link_test(name)}:\n{body}"
    return f"for {name} in {write.pick('a', 'b')}:\n{indent(test, '    ')}"
