"""Random expressions that are well typed, with a method for each kind of value."""

from dataclasses import dataclass, field, replace
from random import Random

from tests.support.generated.fields import STATES

FIELDS = {
    "whole": ["n"],
    "number": ["n", "d"],
    "state": ["s"],
    "entity": ["to", "to", "up"],
    "entities": ["all", "queue"],
    "numbers": ["marks"],
    "texts": ["tags"],
}


@dataclass(frozen=True)
class Expressions:
    random: Random
    # The kind of each derived field that may be read.
    derived: dict = field(default_factory=dict)
    # The entities in scope: `self`, parameters and loop variables.
    entities_at_hand: tuple = ()
    # Those of `before` and `at_start` that may be used.
    pasts: tuple = ()
    has_caller: bool = False
    depth: int = 3

    def about(self, *names):
        return replace(self, entities_at_hand=(*self.entities_at_hand, *names))

    def only(self, name):
        return replace(self, entities_at_hand=(name,))

    def fresh_name(self):
        return f"x{len(self.entities_at_hand)}{self.depth}"

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, odds):
        return self.random.random() < odds

    def anything(self):
        kinds = ["number"] * 4 + ["truth", "truth", "entity", "entities", "numbers", "state"]
        text = self.of(self.pick(*kinds))
        return "self.id" if text == "self" else text

    def of(self, kind):
        if self.pasts and self.chance(0.15):
            return f"{self.pick(*self.pasts)}({replace(self, pasts=()).of(kind)})"
        if self.depth <= 0 or self.chance(0.3):
            return self._read(kind)
        inner = replace(self, depth=self.depth - 1)
        if self.chance(0.07):
            return f"({inner.of(kind)} if {inner.of('truth')} else {inner.of(kind)})"
        return inner.fill(self.pick(*FORMS.get(kind, ["{" + kind + "}"])))

    def fill(self, form):
        """Puts an expression of that kind for each `{kind}`, and a loop for each `{kind_loop}`."""
        return form.format_map(_Holes(self))

    def _read(self, kind):
        names = FIELDS.get(kind, []) + [name for name, k in self.derived.items() if k == kind] * 2
        if not names:
            return self.fill(self.pick("({whole} == 1)", "({state} != 'p')", "({number} > 1)"))
        if kind == "entity" and self.chance(0.4):
            return self.root()
        owner = self.of("entity") if self.depth > 0 and self.chance(0.25) else self.root()
        links = self.pick("", "", "", "to.", "to.", "up.", "to.to.")
        return f"{owner}.{links}{self.pick(*names)}".removeprefix(self.pick("self.", "self.", ""))

    def root(self):
        if not self.entities_at_hand or self.chance(0.08):
            return self.pick("a['0']", "b['0']", "b['1']")
        return self.pick(*self.entities_at_hand, self.entities_at_hand[-1])

    def loop(self, kind):
        """`ELEMENT for x in ... if ...`, in a form for the index, for a tally, or for neither."""
        name = self.fresh_name()
        inner, source, tests = self.about(name), self.pick("a", "b"), []
        form = self.pick("indexed", "indexed", "tallied", "scanned", "members", "members")
        if form == "indexed":
            tests = [self.link_test(name)]
        elif form == "tallied":
            inner = replace(self.only(name), pasts=())
        elif form == "members":
            source = self.of("entities")
        if self.chance(0.4):
            tests.insert(self.pick(0, 1), inner.of("truth"))
        clauses = f"for {name} in {source}" + "".join(
            f" {self.pick('if', 'and') if place else 'if'} {test}"
            for place, test in enumerate(tests)
        )
        if self.chance(0.1):
            second = f"{name}y"
            inner, clauses = inner.about(second), f"{clauses} for {second} in {name}.all"
        return f"{inner.of(kind)} {clauses}"

    def link_test(self, name):
        other = self.root() if self.chance(0.6) else self.of("entity")
        return self.pick(
            f"{name}.to == {other}",
            f"{other} == {name}.to",
            f"{name}.to == {self.pick('None', 'by' if self.has_caller else other)}",
            f'{name}.to == f"a:{{{self.root()}.n}}"',
            f"{name}.to.to == {other}",
            f"{name}.up.to == {other}",
            f"{other} in {name}.{self.pick('all', 'queue', 'to.all')}",
            f"{name}.to in {other}.{self.pick('all', 'queue')}",
            f"{self.only(name)._read('entity')} == {other}.to",
        )


class _Holes:
    def __init__(self, expressions):
        self._expressions = expressions

    def __getitem__(self, hole):
        if hole in LITERALS:
            return self._expressions.pick(*LITERALS[hole])
        kind = hole.removesuffix("_loop")
        return self._expressions.of(kind) if kind == hole else self._expressions.loop(kind)


LITERALS = {
    "small": [0, 1, 2, 3],
    "place": [0, 0, 1, -1],
    "member": [repr(state) for state in STATES],
    "type": ["a", "b"],
    "order": ["<", "<=", ">", ">=", "==", "!="],
    "is": ["==", "!="],
    "in": ["in", "not in"],
    "sign": ["+", "+", "-", "*"],
    "extreme": ["min", "max"],
}

FORMS = {
    "whole": [
        "({whole} {sign} {small})",
        "({whole} {sign} {whole})",
        "({whole} // 2)",
        "({whole} % {whole})",
        "len({entities})",
        "len({texts})",
        "len({type})",
        "len([{entity_loop}])",
        "sum({whole_loop})",
        "sum({truth_loop})",
    ],
    "number": [
        "{whole}",
        "{whole}",
        "({number} {sign} {number})",
        "({number} * 0.5)",
        "({number} / 4)",
        "round({number} / {whole}, 2)",
        "(-{number})",
        "abs({number})",
        "({number} or 0)",
        "{extreme}({number}, {number})",
        "{extreme}({number_loop})",
        "{extreme}({numbers}, default={number})",
        "sum({number_loop})",
        "sum({number_loop})",
        "sum({numbers})",
        "sum(p.n * q for p, q in zip({entities}, {numbers}))",
        "{numbers}[{place}]",
    ],
    "truth": [
        "({number} {order} {small})",
        "({number} {order} {number})",
        "(0 <= {number} < 3)",
        "({state} {is} {member})",
        "({state} {in} ['p', 'q'])",
        "({entity}.to {is} {entity})",
        "({entity} {is} None)",
        "({type}[{whole}] {is} None)",
        "({entity}.to {in} {entities})",
        "({entity} {in} {entity}.queue)",
        "('x' {in} {texts})",
        "({entity}.all {is} {entities})",
        "({entity}.queue {is} {entities})",
        "(not {entities})",
        "(not {truth})",
        "({truth} and {truth})",
        "({truth} or {truth})",
        "any({truth_loop})",
        "all({truth_loop})",
    ],
    "entity": ["{entity}.to", "({entity} or {entity})", "{entities}[{place}]", "{type}[{whole}]"],
    "entities": ["[{entity_loop}]", "({entities} + {entities})", "({entities} - {entities})"],
    "numbers": ["[{number_loop}]", "({numbers} + [{small}])", "({numbers} - {numbers})"],
}
