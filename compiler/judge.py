"""Check rules against states, and turn their failures into diagnostics with evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from canonlog.compiler.diagnostics import Diagnostic, Fault, Location, path_of
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import TalliedState
from canonlog.compiler.explaining import explained
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.aggregates import Unique
from canonlog.compiler.rules.checks import Among, Contains, Exists, Predicate
from canonlog.compiler.rules.declarations import GuardResults, Rule
from canonlog.compiler.rules.operands import Path
from canonlog.compiler.rules.tree import Check, CheckFailure, Scope
from canonlog.compiler.rules.watches import Due, Touches
from canonlog.compiler.schema import type_of
from canonlog.compiler.state import State, all_entities
from canonlog.compiler.values import Value, members, show

_FAILURES_SHOWN = 3
_AUDITED_IN_FULL = 1000


@dataclass
class RuleJudge:
    """Judges the rules that one transaction's changes concern."""

    domain: Domain
    caller: Mapping[str, Value]
    start: State | None = None
    skipped: int = 0
    # How many failures of each rule get evidence. An import may have a million.
    explains: int = 20
    _failures: Counter[str] | None = None
    # What faulty changes would have set. Rules that read it are not judged: one fault, one report.
    _unsettled: dict[tuple[str, str], Location] = field(default_factory=dict)
    _unplaced_fields: set[str] = field(default_factory=set)

    def skip(self, entity_id: str | None, field_name: str) -> None:
        """Note a change that could not be made, so that rules which read it are not judged."""
        self.skipped += 1
        if entity_id is None:
            self._unplaced_fields.add(field_name)
        else:
            self._unsettled[entity_id, field_name] = ()

    def is_unsettled(self, entity_id: str, field_name: str) -> bool:
        """Whether a change to this field was skipped."""
        return (entity_id, field_name) in self._unsettled

    def step(self, before: State, after: State, touches: Touches) -> list[Diagnostic]:
        """Judge the rules that hold of each single change."""
        due = self.domain.step_rules.readers(touches, before, after)
        return self.instances(due, before, after, touches)

    def result(self, before: State, after: State, touches: Touches) -> list[Diagnostic]:
        """Judge the rules that hold of the transaction as a whole."""
        due = self.domain.result_rules.readers(touches, before, after)
        for rule in self.domain.caller_rules:
            due.setdefault(rule, {None: ()})
        return self.instances(due, before, after, touches)

    def assertion(self, rule: Rule, before: State, after: State, at: Location) -> list[Diagnostic]:
        """Judge a named assertion that the transaction claims."""
        scope = Scope(self.domain.schema, before, after, None, self.caller)
        # A claim about an entity that does not exist is held against nulls, not passed over.
        named = rule.subject and rule.subject.is_one_id and [rule.subject.pattern]
        subjects = self._settled(rule, named or rule.instances(after), scope)
        severity = self.domain.severity("assertion-failed")
        return [
            replace(_diagnose(rule, found, about, at), code="assertion-failed", severity=severity)
            for about, found in _failing_instances(rule, subjects, scope)
        ]

    def instances(
        self, due: Mapping[Rule, Due], before: State, after: State, touches: Touches
    ) -> list[Diagnostic]:
        """Judge rules for the subjects that are `due`, and report what is new or worse.

        `touches` are all that changed, or none where they are too many to list.
        """
        if not due:
            return []
        scope = Scope(self.domain.schema, before, after, None, self.caller, start=self.start)
        diagnostics = []
        tried: GuardResults = {}
        for rule in self.domain.rules:
            if (blamed := due.get(rule)) is None:
                continue
            subjects = rule.subjects_due(blamed, scope)
            if touches and rule.each_member:
                subjects = rule.each_member.in_doubt(subjects, touches, scope)
            if self.skipped:
                subjects = self._settled(rule, subjects, scope)
            for about, found in _failing_instances(rule, subjects, scope, tried):
                if fresh := _not_inherited(rule, found, about):
                    source = fresh[0].source
                    at = blamed.get(about.subject, blamed.get(None, ()))
                    at = touches.get((source.entity or "", source.field or ""), at)
                    diagnostics.append(self._diagnose(rule, fresh, about, at))
        return diagnostics

    def _diagnose(
        self, rule: Rule, failures: list[CheckFailure], scope: Scope, at: Location
    ) -> Diagnostic:
        self._failures = counts = self._failures or Counter()
        counts[rule.id] += 1
        return _diagnose(rule, failures, scope, at, explains=counts[rule.id] <= self.explains)

    def _settled(
        self, rule: Rule, subjects: Iterable[str | None], scope: Scope
    ) -> Iterable[str | None]:
        if any(watch.route and watch.field in self._unplaced_fields for watch in rule.reads):
            return ()
        readers = self.domain.readers.readers(self._unsettled, scope.before, scope.after)
        doubtful = readers.get(rule, {})
        return () if None in doubtful else [one for one in subjects if one not in doubtful]


def _failing_instances(
    rule: Rule, subjects: Iterable[str | None], scope: Scope, tried: GuardResults | None = None
) -> Iterator[tuple[Scope, list[CheckFailure]]]:
    clashes: set[object] = set()
    for subject in subjects:
        about = scope.about(subject)
        found = rule.failures(about, tried)
        if found and isinstance(rule.check, Unique):
            # Two entities that share a value are one fault, not two.
            found = [f for f in found if (f.cause, f.source.entity, subject) not in clashes]
            clashes.update((f.cause, subject, f.source.entity) for f in found)
        if found:
            yield about, found


def summarize(failures: list[CheckFailure]) -> str:
    """Join the first few failures' messages into one."""
    messages = list(dict.fromkeys(failure.message for failure in failures))
    if len(messages) > _FAILURES_SHOWN:
        messages[_FAILURES_SHOWN:] = [f"and {len(messages) - _FAILURES_SHOWN} more"]
    return "; ".join(messages)


def _diagnose(
    rule: Rule, failures: list[CheckFailure], scope: Scope, at: Location, *, explains: bool = True
) -> Diagnostic:
    first, reason = failures[0], summarize(failures)
    entity_id, name = first.source.entity, first.source.field
    why = None if first.help else _why_it_applies(rule, scope)
    found = Diagnostic(
        "constraint",
        f"{(rule.words or rule.id).rstrip('. ')}: {reason}",
        path_of(at),
        rule.severity,
        object=first.object,
        field=first.field,
        constraint=rule.id,
        expected=first.expected,
        actual=first.actual,
        set_by=scope.before.set_by(entity_id, name) if entity_id and name else None,
        help=first.help or why,
        words=rule.words or rule.id,
    )
    return explained(found, reason, rule.check, scope, rule.guards, why) if explains else found


def _not_inherited(rule: Rule, failures: list[CheckFailure], scope: Scope) -> list[CheckFailure]:
    """A violation that was already there, and is no worse, is not this transaction's fault."""
    was_judged = scope.subject is None or rule.applies_to(scope.subject, scope.before)
    if not rule.reads_state_alone or not was_judged:
        return failures
    earlier = {f.cause: f.excess for f in rule.failures(scope.earlier)}
    return [f for f in failures if f.cause not in earlier or f.excess > earlier[f.cause]]


def _why_it_applies(rule: Rule, scope: Scope) -> str | None:
    """The facts that made a guarded rule apply, since those are what its author overlooked."""
    facts = []
    for path in filter(None, (_telling_path(guard, scope) for guard in rule.guards)):
        for reading in path.read(scope)[:1]:
            is_logged = reading in path.read_in(scope.before, scope)
            set_by = scope.before.set_by(reading.entity or "", reading.field or "")
            since = f" (since event {set_by.seq})" if set_by and is_logged else ""
            facts.append(f"{reading.entity}.{reading.field} is {show(reading.value)}{since}")
    return f"the rule applies because {' and '.join(facts)}" if facts else None


def _telling_path(guard: Check, scope: Scope) -> Path | None:
    """That a field has a value, or that something is not in an empty set, is not worth telling."""
    if not isinstance(guard, Predicate) or isinstance(guard, Exists):
        return None
    if isinstance(guard, Contains | Among) and not guard.positive:
        collection = guard.operand if isinstance(guard, Contains) else guard.against
        if not any(reading.value for reading in collection.read(scope)):
            return None
    return guard.operand if isinstance(guard.operand, Path) else None


def audit_state(domain: Domain, state: State) -> list[Diagnostic]:
    """Check a whole state: each value against its type, and each rule that needs no "before"."""
    scope = Scope.of(domain.schema, TalliedState(state, domain, trust_kept=False))
    violations = [
        _diagnose(rule, failures, about, (), explains=number < _AUDITED_IN_FULL)
        for rule in domain.rules
        if rule.check and rule.reads_state_alone
        for number, (about, failures) in enumerate(
            _failing_instances(rule, rule.instances(state), scope)
        )
    ]
    return [*_type_faults(domain, state), *violations]


def _type_faults(domain: Domain, state: State) -> Iterator[Diagnostic]:
    """Values that were admitted when the domain changed under them."""
    schema, resolve = domain.schema, Resolver(state)
    for entity_id, entity in all_entities(state):
        if schema.types and type_of(entity_id) not in schema.types:
            message = f"{entity_id} is of a type that the domain lacks"
            yield Diagnostic("unknown-type", message, object=entity_id)
            continue
        for name, value in entity.items():
            try:
                if members(value):
                    schema.require_field(entity_id, name).store(value, resolve)
            except Fault as fault:
                set_by = state.set_by(entity_id, name)
                yield fault.at((), object=entity_id, field=name, actual=value, set_by=set_by)
