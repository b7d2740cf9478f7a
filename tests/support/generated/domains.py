"""Random domains of two types that refer to each other, under rules that hold at the start."""

from dataclasses import replace

from tests.support.generated import programs
from tests.support.generated.checks import Checks
from tests.support.generated.expressions import Expressions
from tests.support.generated.fields import DERIVABLE, more_fields, plain_fields
from tests.support.generated.transactions import value
from tests.support.reference import Malformed, Model

IDS = ("a:0", "a:1", "b:0", "b:1")


def domain(random):
    """With structured checks, and nothing else."""
    document = {
        "types": {name: {"fields": plain_fields(random.choice("ab"))} for name in "ab"},
        "entities": {entity_id: {} for entity_id in IDS},
    }
    return _with_rules(random, document, Checks(random).constraint)


def programmed_domain(random):
    """With derived fields, actions, triggers, and rules of both forms."""
    entities = {i: {k: value(random, spec, IDS) for k, spec in more_fields().items()} for i in IDS}
    document = {"types": {"a": {"fields": {}}}, "entities": entities, "constraints": []}
    document = with_derived_fields(random, document, more=random.randint(0, 3))
    write, actions = Expressions(random, _derived_kinds(document)), {}
    for number in range(random.randint(0, 3)):
        actions[f"act{number}"] = programs.action(write, list(actions))
    drawn = [programs.trigger(write, list(actions)) for _ in range(random.randint(0, 2))]
    drawn += programs.rivals(write) if random.random() < 0.3 else []
    triggers = [{"id": f"trigger-{number}"} | trigger for number, trigger in enumerate(drawn)]
    document |= {"actions": actions, "triggers": triggers}
    return _with_rules(random, document, lambda: _constraint(write))


def with_derived_fields(random, document, more):
    """With new formulas for those that it has, and some more.

    Each may read those drawn before it, which are not always those declared before it.
    """
    kinds = [*_derived_kinds(document).values(), *random.choices(list(DERIVABLE), k=more)]
    while True:
        fields, write = {name: {} for name in "ab"}, Expressions(random, depth=2).about("self")
        for kind in kinds:
            name = f"{kind}{len(write.derived)}"
            for drawn in fields.values():
                drawn[name] = DERIVABLE[kind] | {"derived": _formula(write, kind)}
            write = replace(write, derived=write.derived | {name: kind})
        fields["b"] = dict(reversed(fields["b"].items()))
        types = {name: {"fields": more_fields() | drawn} for name, drawn in fields.items()}
        try:
            Model(document | {"types": types})
        except Malformed:
            continue
        return document | {"types": types}


def with_tripwires(random, document):
    """Its rules are broken by any change in the value of an expression, and by nothing else."""
    write, rules = Expressions(random, _derived_kinds(document)), []
    for number in range(4):
        subject = random.choice([{"for": "a"}, {"for": "b"}, {"for": random.choice(IDS)}, {}])
        watched = (write.about("self") if subject else replace(write, has_caller=True)).anything()
        check = random.choice([f"not changed({watched})", f"{watched} == before({watched})"])
        rules.append({"id": f"wire-{number}", "check": check} | subject)
    return document | {"constraints": rules}


def _derived_kinds(document):
    """A derived field is named by its kind and a digit."""
    fields = document["types"]["a"]["fields"]
    return {name: name[:-1] for name in fields if "derived" in fields[name]}


def _formula(write, kind):
    formula = write.of(kind)
    return f"[m for m in {formula} if m != None]" if kind in ("entities", "numbers") else formula


def _constraint(write):
    subject = write.pick({"for": "a"}, {"for": "b"}, {"for": "*"}, {"for": "a:0"}, {})
    write = write.about("self") if subject else write
    past, watched = replace(write, pasts=("before", "before", "at_start")), write.anything()
    changed = write.pick(watched, "self" if subject else watched)
    caller = write.pick([], ["operation != 'force'"], ["by == 'user'"])
    rules = [
        {"check": write.of("truth")},
        {"when": write.of("truth"), "check": write.of("truth")},
        {"when": [f"changed({changed})", *caller], "check": past.of("truth")},
        {"when": [f"{watched} != before({watched})", *caller], "check": past.of("truth")},
    ]
    if subject:
        structured = Checks(write.random)
        rules.append({"when": [structured.simple_check()], "check": write.of("truth")})
        rules.append({"when": f"changed({changed})", "check": structured.simple_check()})
    return write.pick(*rules) | subject


def _with_rules(random, document, draw):
    rules, wanted = [], random.randint(1, 3)
    while len(rules) < wanted:
        rule = {"id": f"rule-{len(rules)}"} | draw()
        if not Model(document | {"constraints": [rule]}).violations():
            rules.append(rule)
    return document | {"constraints": rules}
