"""The entities, fields and values that a domain suggests for the search to choose from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from itertools import count, islice
from random import Random

from canonlog.compiler import (
    COMMON_FIELDS,
    NUMERIC,
    Check,
    Domain,
    Fault,
    Field,
    Glob,
    Number,
    Path,
    Rule,
    State,
    Total,
    Value,
    add,
    all_entities,
    as_date,
    exact,
    identity,
    is_id,
    is_number,
    is_unused,
    members,
    type_of,
)

_EDGE_NUMBERS = (-1, 0, 1, 2, 100, 1_000_000)
_NEW_PER_TYPE = 12
_SEEN_PER_FIELD = 8
_ENTITIES_OFFERED = 24


class ValuePool:
    """The IDs and values worth trying. Values are pooled by the name of their field."""

    def __init__(self, domain: Domain, rules: Sequence[Rule], state: State) -> None:
        self._schema = domain.schema
        self.read_fields = {watch.field for rule in rules for watch in rule.reads}
        self._values: defaultdict[str, dict[str, Value]] = defaultdict(dict)
        # An open domain has no types to say these things, so they are gathered from use.
        self._fields: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._sets: set[str] = set()
        self._links: set[str] = set()

        self._old_ids = [self._note_entity(*item) for item in all_entities(state)]
        globs = [Glob(f"{name}:*") for name in self._schema.types or self._fields]
        procedures = *domain.actions.values(), *domain.triggers
        checks = [test for rule in rules for test in rule.tests()]
        checks += (each.check for procedure in procedures for each in procedure.conditions)
        checks += (trigger.condition.fulfilment for trigger in domain.triggers)
        written = (value for check in checks for node in check.walk() for value in node.literals)
        # Every value that is written in a rule, a claim or an action's test.
        self._literals = list({identity(value): value for value in written}.values())
        self._for_parameter: dict[str, list[list[Value]]] = {}
        for rule in rules:
            globs += self._note_rule(rule)
        new_ids = (i for glob in dict.fromkeys(globs) for i in self._unused_ids(glob, state))
        self._new_ids = list(dict.fromkeys(new_ids))
        self.types = list(dict.fromkeys(map(type_of, (*self._old_ids, *self._new_ids))))
        self._matches: dict[Glob, tuple[list[str], list[str]]] = {}
        self._near: Callable[[str], list[str]] = lambda type_name: []

    @contextmanager
    def keeping_to(self, near: Callable[[str], list[str]]) -> Iterator[None]:
        """Offer of each type only the entities that `near` gives, if it gives any."""
        wider, self._near = self._near, cache(near)
        try:
            yield
        finally:
            self._near = wider

    def existing(self, glob: Glob, state: State, random: Random) -> list[str]:
        """List the entities that match, or a sample where there are many."""
        old, new = self._matching(glob)
        old = list(filter(glob.matches, self._near(type_of(glob.pattern)))) or old
        if len(old) > _ENTITIES_OFFERED:
            old = [random.choice(old) for _ in range(_ENTITIES_OFFERED)]
        return [entity_id for entity_id in (*old, *new) if state.entity(entity_id) is not None]

    def unused(self, glob: Glob, state: State) -> list[str]:
        """Give one ID that could be created, if any is left."""
        free = (i for i in self._matching(glob)[1] if is_unused(i, state))
        return list(islice(free, 1))

    def fields(self, entity_id: str) -> list[Field]:
        """List the fields worth editing: names only if a rule reads them, or there is no other."""
        kind = self._schema.types.get(type_of(entity_id))
        names = kind.fields if kind else self._fields[type_of(entity_id)]
        names = {name: None for name in names if not self._schema.is_derived(entity_id, name)}
        useful = [name for name in names if name in self.read_fields or name not in COMMON_FIELDS]
        return [f for name in useful or ["name"] if (f := self._schema.field(entity_id, name))]

    def is_many(self, field: Field, current: Value) -> bool:
        """Whether a field is a set or a list, or in an open domain is used as one."""
        is_used_as_one = field.name in self._sets if current is None else isinstance(current, list)
        return field.is_many or (field.kind == "any" and is_used_as_one)

    def named(self, field_name: str) -> list[Value]:
        """List the values that the rules and the state name for a field."""
        return list(self._values[field_name].values())

    def values(self, field: Field, state: State, random: Random) -> list[Value]:
        """List values for a field, or members for a set. They are yet to be `fitted`."""
        named = self.named(field.name)
        if field.kind == "enum":
            return list(field.values)
        if field.kind != "ref" and not (field.kind == "any" and field.name in self._links):
            return named if field.kind == "any" and len(named) > 1 else [*named, *field.samples]
        types = field.targets or dict.fromkeys(map(type_of, filter(is_id, named))) or self.types
        globs = [Glob(f"{name}:*") for name in types]
        return [
            i for g in globs for i in (*self.existing(g, state, random), *self.unused(g, state))
        ]

    def for_parameter(self, param: Field, state: State, random: Random) -> list[list[Value]]:
        """List a parameter's plain values, and those at or beside a literal. It is no reference."""
        if (key := f"{param.name} {param.in_words}") not in self._for_parameter:
            plain = [
                *self.values(param, state, random),
                *(_EDGE_NUMBERS if param.kind in NUMERIC else ()),
            ]
            written = [
                near for value in self._literals for near in (value, *shifted_by(value, [1]))
            ]
            groups = (self.fitted(param, group, state) for group in (plain, written))
            self._for_parameter[key] = list(filter(None, groups)) or [[]]
        return self._for_parameter[key]

    def fitted(self, field: Field, values: Iterable[Value], state: State) -> list[Value]:
        """Keep the values that the field can hold, once each and in their stored form."""

        def resolve(text: str, types: tuple[str, ...]) -> str:
            is_usable = state.entity(text) is not None or self.can_create(text, state)
            if not is_usable or (types and type_of(text) not in types):
                raise Fault("unknown-object", text)
            return text

        stored = {}
        for value in values:
            with suppress(Fault):
                member = field.store_member(value, resolve)
                stored[identity(field.load(member))] = member
        return list(stored.values())

    def can_create(self, entity_id: Value, state: State) -> bool:
        """Whether an ID is one of the pool's new ones, and is still free."""
        return entity_id in self._new_ids and is_unused(entity_id, state)

    def _matching(self, glob: Glob) -> tuple[list[str], list[str]]:
        if glob not in self._matches:
            old, new = (list(filter(glob.matches, ids)) for ids in (self._old_ids, self._new_ids))
            self._matches[glob] = old, new
        return self._matches[glob]

    def _note_entity(self, entity_id: str, entity: Value) -> str:
        self._fields[type_of(entity_id)].update(dict.fromkeys(entity))
        for name, value in entity.items():
            if isinstance(value, list):
                self._sets.add(name)
            if len(self._values[name]) < _SEEN_PER_FIELD:
                self._note_values(name, members(value)[:_SEEN_PER_FIELD])
        return entity_id

    def _note_values(self, name: str, values: Iterable[Value]) -> None:
        for value in values:
            self._values[name].setdefault(identity(value), value)
            if is_id(value):
                self._links.add(name)

    def _note_rule(self, rule: Rule) -> Iterator[Glob]:
        """Gives the globs and IDs that it names."""
        yield from map(Glob, sorted(rule.named_ids))
        yield from [rule.subject] if rule.subject else []
        for test in rule.tests():
            self._note_test(test)
            for total in test.find(Total):
                self._links.update([total.by] if total.by else [])
                yield total.over
            for path in test.find(Path):
                if start := path.anchor or (rule.subject and rule.subject.prefix):
                    self._fields[type_of(start)][path.fields[0]] = None

    def _note_test(self, test: Check) -> None:
        """Every literal of a test is worth trying in every field that the test reads."""
        literals = [value for node in test.walk() for value in node.literals]
        for node in test.walk():
            if names := node.field_names:
                self._note_values(names[-1], literals)
                self._links.update(names[:-1])
            if node.takes_collection:
                self._sets.update(node.parts[0].field_names[-1:])

    def _unused_ids(self, glob: Glob, state: State) -> Iterator[str]:
        pattern = glob.pattern.replace("?", "x")
        head, star, tail = pattern.rpartition("*")
        stem = f"{head}new-{{}}{tail}".replace("*", "")
        spellings = (stem.replace("{}", str(n)) for n in count(1)) if star else [pattern]
        for entity_id in islice((i for i in spellings if is_unused(i, state)), _NEW_PER_TYPE):
            with suppress(Fault):
                yield self._schema.require_id(entity_id)


def shifted_by(value: Value, amounts: Iterable[Number]) -> list[Value]:
    """List a number, or a date in days, moved each way by each amount."""
    signed = [change for amount in amounts for change in (amount, -amount)]
    if is_number(value):
        return [add(exact(value), change) for change in signed]
    shifted = []
    if day := as_date(value):
        for change in signed:
            with suppress(OverflowError):
                shifted.append((day + timedelta(days=int(change))).isoformat())
    return shifted
