"""Who the search submits as: those who were given, or those whom the domain compares `by` with."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from canonlog.compiler import (
    COMMON_FIELDS,
    ID,
    Attribute,
    Caller,
    Check,
    Domain,
    Field,
    Local,
    Operand,
    Path,
    Predicate,
    Role,
    Rule,
    Schema,
    State,
    Subject,
    Value,
    type_of,
)
from canonlog.engine.fuzz.links import Links

_BY = Caller("$by")
_STRANGERS = 0.05


@dataclass(frozen=True)
class Callers:
    """The callers in play. If they were chosen, every entity of `types` is among them."""

    names: Sequence[str]
    types: tuple[str, ...] = ()

    @classmethod
    def of_role(cls, domain: Domain, role: Role, rules: Sequence[Rule], state: State) -> "Callers":
        """Find whom a role takes its caller for: by what it sees, or else by what it must pass."""
        sights = [_Placed(s.check, key.split(".")[0]) for key, s in role.sees.items() if s.check]
        actions = (action for name, action in domain.actions.items() if role.may_call(name))
        tests = [_Placed(each.check, None, a.params) for a in actions for each in a.conditions]
        for rule in rules:
            about = type_of(rule.subject.pattern) if rule.subject else None
            tests += (_Placed(test, about) for test in rule.tests())
        found = [each for placed in sights for each in placed.callers(domain.schema)]
        found = found or [each for placed in tests for each in placed.callers(domain.schema)]
        types = tuple(dict.fromkeys(glob[:-2] for glob in found if glob.endswith(":*")))
        names = [name for name in found if not name.endswith(":*")]
        names += (entity_id for name in types for entity_id in state.ids(f"{name}:"))
        return cls(list(dict.fromkeys(names)) or ["user"], types)

    @property
    def usual(self) -> str:
        """The caller of a move that names none."""
        return self.names[0]

    def near(self, entity_id: str | None, links: Links, random: Random) -> str:
        """Pick a caller: mostly one whom an entity belongs with, and sometimes a stranger."""
        if entity_id and self.types and random.random() > _STRANGERS:
            owners = links.around(entity_id, self.types, random)
            if owners := [owner for owner in owners if owner in self.names]:
                return random.choice(owners)
        # Those named outright come first, and would be lost among many entities.
        is_named = type_of(self.usual) not in self.types and random.random() < 0.5
        named = [name for name in self.names if type_of(name) not in self.types] if is_named else []
        return random.choice(named or self.names)

    def some(self, hints: Sequence[Value], random: Random) -> Sequence[str]:
        """List callers worth trying: all that were given, or those hinted at and one other."""
        if not self.types:
            return self.names
        return [*(hint for hint in hints if hint in self.names), random.choice(self.names)]


@dataclass(frozen=True)
class _Placed:
    """A check, with the type of its `self` and the parameters that it may read."""

    check: Check
    subject_type: str | None = None
    params: Mapping[str, Field] | None = None

    def callers(self, schema: Schema) -> Iterator[str]:
        """Yield the names, and as `TYPE:*` the types, that it takes the caller for."""
        for node in self.check.walk():
            if isinstance(node, Attribute) and node.holder == _BY:
                owners = (name for name, kind in schema.types.items() if node.name in kind.fields)
                yield from (f"{name}:*" for name in owners if node.name not in COMMON_FIELDS)
            elif isinstance(node, Predicate) and _BY in (node.operand, node.against):
                other = node.against if node.operand == _BY else node.operand
                yield from (value for value in other.literals if isinstance(value, str))
                yield from (f"{name}:*" for name in self._types_of(other, schema))

    def _types_of(self, operand: Operand, schema: Schema) -> Iterable[str]:
        if isinstance(operand, Subject) or list(operand.field_names) == [ID]:
            return [self.subject_type] if self.subject_type else []
        if isinstance(operand, Local):
            param = (self.params or {}).get(operand.text)
            return param.targets if param else ()
        return [
            target
            for name in operand.field_names[-1:]
            for holder in self._holders(operand, schema)
            if (field := schema.field(f"{holder}:*", name))
            for target in field.targets
        ]

    def _holders(self, operand: Operand, schema: Schema) -> Iterable[str]:
        """The types whose field is read, or all types where that is not known."""
        if isinstance(operand, Attribute):
            return self._types_of(operand.holder, schema) or schema.types
        is_own = isinstance(operand, Path) and len(operand.fields) == 1 and not operand.anchor
        return [self.subject_type] if is_own and self.subject_type else schema.types
