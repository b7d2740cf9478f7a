"""Compile rows that are too many to hold at once: types part by part, and all else at the end.

To the rules a load is one step, from the state before its first part to the state after its last.
So neither the order of the rows nor the size of the parts has a bearing on the verdict.
Rows say how things stand, and not what happens, so they fire no trigger.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from canonlog.compiler.creation import EntityRequest, create
from canonlog.compiler.diagnostics import Diagnostic, Fault, Location, SetBy, located
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import Draft, StaleFields, TalliedState, replace_entities
from canonlog.compiler.effect import Change, Effect, Verdict
from canonlog.compiler.fields import Resolve
from canonlog.compiler.judge import RuleJudge
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.declarations import Rule
from canonlog.compiler.rules.tree import Scope
from canonlog.compiler.rules.watches import ANY_FIELD, Due, Touches, Watch, Watchlist
from canonlog.compiler.schema import is_id, type_of
from canonlog.compiler.state import ID, Index, Layer, State, reference_key
from canonlog.compiler.values import Entity, Number, members, nfc

IMPORT_OPERATION = "import"

# For each entity that was touched, what its changed fields held, or None if it was created.
_OldValues: TypeAlias = Mapping[str, Entity | None]
_SetByLookup: TypeAlias = Callable[[str, str], SetBy | None]

_JUDGED_AT_ONCE = 5000
_MAX_REMEMBERED = 50_000


class BulkLoad:
    """An import under way, compiled part by part.

    A diagnostic's `path` starts with the ID of the row that is to blame, if one is.
    """

    def __init__(
        self, domain: Domain, state: State, by: str, set_by: _SetByLookup, now: str | None = None
    ) -> None:
        """`set_by` must go on answering for the present state once the parts are written."""
        self._domain = domain
        self._judge = RuleJudge(domain, {"$by": by, "$operation": IMPORT_OPERATION, "$now": now})
        self._set_by = set_by
        self._tallies = {key: state.tally(key) for key in domain.totals}
        self._earlier: dict[str, Entity | None] = {}
        self._stale: StaleFields = {}
        self._awaited: set[str] = set()
        self._early_checks = {
            rule: _EarlyCheck(rule) for rule in domain.rules if _EarlyCheck.suits(rule)
        }

    def part(self, state: State, rows: Mapping[str, Entity]) -> Verdict:
        """Compile rows that each create or update an entity. The effect omits faulty ones."""
        if self._domain.derivations:
            # An exported table has these columns. Like a formula's, they are worked out afresh.
            rows = {i: self._domain.schema.without_derived(i, fields) for i, fields in rows.items()}
        new = {i: fields for i, fields in rows.items() if state.entity(i) is None}
        resolve = self._resolver(Layer(state, self._domain.index, new))
        requests = (EntityRequest(i, fields, (i,)) for i, fields in new.items())
        creation = create(self._domain, state, requests, resolve)
        for entity_id, _ in creation.refused_fields:
            creation.entities.pop(entity_id, None)
        faults, changes = creation.diagnostics, []
        for entity_id in (i for i in rows if i not in new):
            try:
                changes += self._changes(entity_id, state, rows[entity_id], resolve)
            except Fault as fault:
                faults.append(fault.at((entity_id,), object=entity_id))
        effect = self._with_derived(state, Effect(creation.entities, tuple(changes)), only=rows)
        self._awaited -= effect.creates.keys()
        self._awaited |= new.keys() - effect.creates.keys()
        return Verdict(tuple(faults), effect, self._take(state, effect))

    def last_part(self, state: State) -> Verdict:
        """Compile what is derived from the rows in other entities, once for all parts."""
        effect = self._with_derived(state, Effect(), only=None)
        return Verdict((), effect, self._take(state, effect))

    def has_touched(self, entity_id: str) -> bool:
        """Whether a part has created or changed an entity."""
        return entity_id in self._earlier

    def dangling(self, state: State) -> Iterator[Diagnostic]:
        """Report references to entities that no part created, and to new ones that have such."""
        missing = sorted(i for i in self._awaited if state.entity(i) is None)
        reported = set()
        for target in missing:
            for referrer in state.find(reference_key(target)):
                if referrer in self._earlier and referrer not in reported:
                    reported.add(referrer)
                    missing += [referrer] if self._earlier[referrer] is None else []
                    fields = (state.entity(referrer) or {}).items()
                    name = next(name for name, value in fields if target in members(value))
                    fault = Fault("unknown-object", f"it refers to {target}, which is not taken")
                    yield fault.at((referrer,), object=referrer, field=name, actual=target)

    def violations(self, state: State) -> Iterator[Diagnostic]:
        """Judge the whole load by the rules. `state` is the one that `last_part` left."""
        assert not any(self._stale.values())
        domain = self._domain
        undone = _StateBefore(state, self._earlier, domain.index, self._tallies, self._set_by)
        before, after = TalliedState(undone, domain), TalliedState(state, domain)
        scope = Scope(domain.schema, before, after, None, self._judge.caller)
        rules = [rule for rule in domain.rules if rule.triggers]
        unchecked = [rule for rule in rules if rule not in self._early_checks]
        # Many rows may lead to one instance of these, so they wait until all rows have been seen.
        far: dict[Rule, Due] = {rule: {} for rule in rules if rule.reads_other_entities}
        touched = iter(self._earlier.items() if rules else ())
        while page := dict(islice(touched, _JUDGED_AT_ONCE)):
            changed = {i: fields for i, fields in page.items() if fields}
            due = _due(unchecked, page, scope) | _due(list(self._early_checks), changed, scope)
            for rule, early in self._early_checks.items():
                due.setdefault(rule, {}).update((i, (i,)) for i in page if i in early.suspects)
            for rule, subjects in far.items():
                subjects |= due.pop(rule, {})
            yield from self._judge.instances(due, before, after, {})
        for rule in domain.caller_rules if self._earlier else ():
            far[rule] = {None: ()}
        for rule, subjects in far.items():
            # A subject answers for itself if it is a row, and no one row answers for the world.
            subjects |= {i: (i,) if i else () for i in subjects if not i or i in self._earlier}
            yield from self._judge.instances({rule: subjects}, before, after, {})

    def _with_derived(self, state: State, effect: Effect, only: Collection[str] | None) -> Effect:
        if not self._domain.derivations:
            return effect
        with located(()):
            return Draft(self._domain, state, self._stale).take(effect, only)

    def _resolver(self, state: State) -> Resolve:
        """A full ID may be that of a row in a later part."""
        existing = Resolver(state)

        def resolve(text: str, types: tuple[str, ...]) -> str:
            if not types or type_of(text) in types:
                if state.entity(text) is not None:
                    return text
                if is_id(text):
                    self._awaited.add(nfc(text))
                    return nfc(text)
            return existing(text, types)

        return resolve

    def _changes(self, entity_id: str, state: State, row: Entity, resolve: Resolve) -> list[Change]:
        entity, changes = state.entity(entity_id) or {}, []
        for name, value in row.items():
            field = self._domain.schema.require_field(entity_id, name)
            old, new = entity.get(field.name), field.store(value, resolve)
            if not field.same(old, new):
                changes.append(Change(entity_id, field.name, old, new))
        return changes

    def _check_early(self, state: State, effect: Effect) -> None:
        after = Layer(state, self._domain.index, effect.creates)
        scope = Scope(self._domain.schema, state, after, None, self._judge.caller)
        changed_again = [c.object for c in effect.changes if c.object in self._earlier]
        for early in self._early_checks.values():
            early.take(effect.creates, scope)
            early.suspects.update(changed_again)

    def _take(self, state: State, effect: Effect) -> Mapping[str, Number]:
        """Notes how to undo the effect, and gives the tallies that follow from it."""
        self._check_early(state, effect)
        touched: dict[str, Entity | None] = dict.fromkeys(effect.creates)
        for change in effect.changes:
            others = touched.get(change.object) or {}
            touched[change.object] = {**others, change.field: change.old}
        for entity_id, fields in touched.items():
            first = self._earlier.setdefault(entity_id, fields)
            if fields and first and first is not fields:
                self._earlier[entity_id] = {**fields, **first}
        watches = [w for total in self._domain.totals.values() for w in total.member_watches()]
        if not watches:
            return {}
        start, entities = TalliedState(state, self._domain), effect.fold(state.entity)
        touches = _touches(touched, Layer(state, self._domain.index, entities), watches)
        after = replace_entities(self._domain, start, entities, touches)
        return start.tallies | after.tallies


def _due(rules: list[Rule], touched: _OldValues, scope: Scope) -> dict[Rule, Due]:
    watches = [watch for rule in rules for watch in rule.triggers]
    touches = _touches(touched, scope.after, watches) if watches else {}
    watchlist = Watchlist((rule, rule.triggers) for rule in rules)
    return watchlist.readers(touches, scope.before, scope.after)


def _touches(touched: _OldValues, state: State, watches: Iterable[Watch]) -> Touches:
    """Of a new entity, only the fields that are watched, which is most often a few of many."""
    watched = dict.fromkeys(watch.field for watch in watches)
    touches: dict[tuple[str, str], Location] = {}
    for entity_id, changed in touched.items():
        entity = state.entity(entity_id) or {}
        for name in changed or (ID, *filter(entity.__contains__, watched)):
            touches[entity_id, name] = (entity_id,)
    return touches


class _EarlyCheck:
    """Tries a rule on new entities while they are at hand, and once for all with equal values."""

    def __init__(self, rule: Rule) -> None:
        # Those that must be judged in the end.
        self.suspects: set[str] = set()
        self._rule = rule
        self._names = [name for name in dict.fromkeys(w.field for w in rule.reads) if name != ID]
        self._sound: set[str] = set()

    @staticmethod
    def suits(rule: Rule) -> bool:
        """One watch on the ID is there to notice new entities. A second means that it is read."""
        names = [watch.field for watch in rule.reads]
        is_by_values = not (rule.reads_other_entities or rule.reads_self)
        return is_by_values and names.count(ID) == 1 and ANY_FIELD not in names

    def take(self, new: Mapping[str, Entity], scope: Scope) -> None:
        if len(self._sound) > _MAX_REMEMBERED:
            self._sound.clear()
        for entity_id, entity in new.items():
            values = repr([type_of(entity_id), *map(entity.get, self._names)])
            if values not in self._sound and self._rule.applies_to(entity_id, scope.after):
                if self._rule.failures(scope.about(entity_id)):
                    self.suspects.add(entity_id)
                else:
                    self._sound.add(values)


@dataclass
class _StateBefore:
    """The state before a load, read from the state after it and from what the load replaced."""

    _after: State
    _earlier: _OldValues
    _index: Index
    _tallies: Mapping[str, Number | None]
    _set_by: _SetByLookup

    def entity(self, entity_id: str) -> Entity | None:
        if entity_id not in self._earlier:
            return self._after.entity(entity_id)
        fields = self._earlier[entity_id]
        return fields and {**(self._after.entity(entity_id) or {}), **fields}

    def was_deleted(self, entity_id: str) -> bool:
        return self._after.was_deleted(entity_id)

    def ids(self, prefix: str = "") -> Iterable[str]:
        return (i for i in self._after.ids(prefix) if self._earlier.get(i, True))

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        untouched = (i for i in self._after.find(key, field) if i not in self._earlier)
        changed = {i for i, name in self._holders.get(key, ()) if field in (None, name)}
        return heapq.merge(untouched, sorted(changed))

    def tally(self, key: str) -> Number | None:
        return self._tallies.get(key)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return self._set_by(entity_id, field) if self._earlier.get(entity_id, True) else None

    @cached_property
    def _holders(self) -> Mapping[str, list[tuple[str, str]]]:
        holders = defaultdict(list)
        for entity_id in filter(self._earlier.get, self._earlier):
            for key, name in self._index.entries(entity_id, self.entity(entity_id)):
                holders[key].append((entity_id, name))
        return holders
