"""Bind constraints and `never` claims: the entity that each is about, and what can break it."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from canonlog.compiler.binding.checks import IN_A_RULE, CheckBinder, require_keys
from canonlog.compiler.binding.operands import CALLER_FIELDS, Frame, Typed, with_locations
from canonlog.compiler.diagnostics import Location, Mistakes, located, mistake, path_of
from canonlog.compiler.language import kinds
from canonlog.compiler.language.expressions import RESERVED, ExpressionBinder
from canonlog.compiler.language.source import Source, conjuncts
from canonlog.compiler.rules.checks import Combination, Exists, In, Not, Range, all_of
from canonlog.compiler.rules.declarations import Rule
from canonlog.compiler.rules.operands import Caller, Path, Subject
from canonlog.compiler.rules.steps import StepCheck
from canonlog.compiler.rules.tree import Check
from canonlog.compiler.rules.watches import ANY_FIELD, Everyone, Watch
from canonlog.compiler.schema import Glob, is_name, unknown_type
from canonlog.compiler.spec import CheckSpec, ClaimSpec, ConstraintSpec, DomainSpec
from canonlog.compiler.state import ID
from canonlog.compiler.values import Value, members

# Each rule has a binder of its own, which notes what that rule reads.
NewBinder: TypeAlias = Callable[[], CheckBinder]
_Placed: TypeAlias = tuple[str | CheckSpec, Location]


def bind_rule(binder: CheckBinder, spec: ConstraintSpec, at: Location, check_at: Location) -> Rule:
    """Bind a constraint or a named assertion."""
    heading = Rule(spec.id, spec.rule, spec.severity)
    if spec.check is None:
        if spec.when:
            raise mistake((*at, "when"), 'a constraint with "when" needs a "check"')
        return heading
    whole, when = spec.check, with_locations(spec.when, (*at, "when"))
    subject = rule_subject(binder, spec.for_, [(whole, check_at), *when], at)
    if isinstance(whole, CheckSpec) and whole.type == "count" and spec.for_ is None:
        whole, when, subject = _narrow_count(binder, whole, when, subject, check_at)

    frame = Frame(subject)
    guards = [part for guard, place in when for part in binder.conditions(guard, frame, place)]
    if isinstance(whole, CheckSpec) and whole.type == "unique":
        require_keys(whole, check_at)
        of_peers = tuple(filter(_is_timeless, guards))
        inside = binder.enter(whole, frame, check_at)
        check: Check = binder.unique(whole, inside, check_at, of_peers)
    else:
        check = all_of(binder.conditions(whole, frame, check_at))
    if any(map(_holds_of_what_did_not_exist, guards)):
        guards.insert(0, Exists(Path((ID,), before=True)))
    return build_rule(binder, heading, subject, guards, check)


def rule_subject(
    binder: CheckBinder, written: str | None, checks: Sequence[_Placed], at: Location
) -> Glob | None:
    """Bind a `for`, which is a type, a glob or an ID. Without one, take that of the checks."""
    if written is None:
        return _subject_of(binder, checks)
    with located((*at, "for")):
        is_type = is_name(written) and (written in binder.type_names or not binder.schema.types)
        if is_name(written) and not is_type:
            raise unknown_type(written, binder.type_names)
        return binder.glob(f"{written}:*" if is_type else written)


def build_rule(
    binder: CheckBinder, heading: Rule, subject: Glob | None, guards: Sequence[Check], check: Check
) -> Rule:
    """Give a rule its bound checks, and work out which changes can concern it."""
    reads = tuple(watch for part in (*guards, check) for watch in part.watches())
    triggers = _required_change(guards, check)
    if subject and any(Everyone() not in watch.route for watch in reads):
        reads += (Watch(ID),)
    elif subject and binder.reads_caller and not triggers:
        # It reads no field of its subject, so it says who may touch that at all.
        reads += (Watch(ANY_FIELD),)
        triggers = reads if binder.reads_self else reads[-1:]
    elif binder.reads_self:
        reads += (Watch(ID),)
    else:
        subject = None  # Every instance would find the same.
    return replace(
        heading,
        subject=subject,
        guards=tuple(guards),
        check=check,
        reads=reads,
        triggers=triggers or reads,
        named_ids=frozenset(binder.named_ids),
        reads_before=binder.reads_before,
        reads_caller=binder.reads_caller,
        reads_now=binder.reads_now,
        reads_self=binder.reads_self,
        judged_each_change=binder.judged_each_change,
    )


def _subject_of(binder: CheckBinder, checks: Sequence[_Placed]) -> Glob | None:
    """Find the rule's one glob, wherever that stands, or else the first entity that it names."""
    targets = []
    for check, at in checks:
        for text, place in _objects(check, at):
            with located(place):
                targets.append(binder.glob(text))
    return min(targets, key=lambda target: target.is_one_id, default=None)


def _objects(spec: str | CheckSpec, at: Location) -> Iterator[tuple[str, Location]]:
    if isinstance(spec, str):
        return
    if spec.object is not None and spec.type != "count":
        yield spec.object, (*at, "object")
    for key, parts in (("any", spec.any), ("all", spec.all), ("not", spec.not_)):
        for part, place in with_locations(parts, (*at, key)):
            yield from _objects(part, place)


def _narrow_count(
    binder: CheckBinder, count: CheckSpec, when: list[_Placed], subject: Glob | None, at: Location
) -> tuple[CheckSpec, list[_Placed], Glob | None]:
    """A count's guards on the entities that it counts say which of them it counts."""
    require_keys(count, at)
    with located((*at, "object")):
        counted = binder.glob(count.object or "")
    if subject and not subject.is_one_id and subject != counted:
        return count, when, subject
    where, guards, about = [], list[_Placed](), []
    for guard, place in when:
        if isinstance(guard, str):
            help = 'write the check as one too, as in "len([x for x in TYPE if ...]) <= 3"'
            raise mistake(place, "the guard of a count cannot be an expression", help)
        target = _subject_of(binder, [(guard, place)]) or counted
        if target == counted and _is_timeless(binder.check(guard, Frame(counted), place)):
            where.append(guard)
            continue
        guards.append((guard, place))
        if guard.field not in CALLER_FIELDS or guard.object:
            about.append(target)
    narrowed = count.model_copy(update={"where": [*members(count.where), *where]})
    return narrowed, guards, min(about, key=lambda target: target.is_one_id, default=None)


def _is_timeless(guard: Check) -> bool:
    """Whether it reads one state, and nothing of the caller."""
    return not any(node.before or isinstance(node, Caller) for node in guard.walk())


def _holds_of_what_did_not_exist(guard: Check) -> bool:
    """`in` and `range` hold on null, yet "when it was Won or Lost" never means a new entity."""
    path = guard.operand if isinstance(guard, In | Range) else None
    return isinstance(path, Path) and path.before and path.anchor is None


def _required_change(guards: Sequence[Check], check: Check) -> tuple[Watch, ...]:
    """The reads of a part without whose moving the rule cannot fail, if it has such a part."""
    for part in (*(guard.check for guard in guards if isinstance(guard, Not)), check):
        if isinstance(part, StepCheck):
            return tuple(part.watches())
    return ()


# What should never happen. It has happened once some instance of each part passes its check.
Claim: TypeAlias = tuple[Rule, ...]


def bind_claims(new_binder: NewBinder, spec: DomainSpec, mistakes: Mistakes) -> list[Claim]:
    """Bind `never` claims: checks that hold at once, in which each glob means some entity."""
    claims = []
    for written, at in with_locations(spec.never, ("never",)):
        with mistakes.at(at):
            claims.append(_claim(new_binder, written, at))
    return claims


def _claim(new_binder: NewBinder, spec: Value, at: Location) -> Claim:
    is_resting = isinstance(spec, ClaimSpec)
    checks = with_locations(spec.claim, (*at, "claim")) if is_resting else with_locations(spec, at)
    if not checks:
        raise mistake(at, "a claim needs at least one check")
    heading = Rule(path_of(at), None)
    structured = [(check, place) for check, place in checks if isinstance(check, CheckSpec)]
    parts: list[Rule] = []
    for text, place in checks:
        if isinstance(text, str):
            parts += _of_expression(new_binder, heading, text, place)
    for subject, group in _by_subject(new_binder(), structured).items():
        binder, frame = new_binder(), Frame(subject, is_sought=True)
        bound = tuple(binder.check(check, frame, place) for check, place in group)
        parts.append(build_rule(binder, heading, subject, (), Combination(bound, needs_all=True)))
    return tuple(parts)


def _of_expression(new_binder: NewBinder, heading: Rule, text: str, at: Location) -> Iterator[Rule]:
    """`any(... for x in TYPE)` is a part about some entity, at which a search can aim."""
    source, whole = Source.expression(text, at)
    for node in conjuncts(whole):
        binder = ExpressionBinder(rule := new_binder(), source, IN_A_RULE)
        subject, tests = None, [node]
        match node:
            case ast.Call(
                ast.Name("any"),
                [ast.GeneratorExp(test, [ast.comprehension(ast.Name(name), over, ifs, 0)])],
                [],
            ) if (type_name := binder.type_named(over)) and name not in RESERVED:
                subject, tests = Glob(f"{type_name}:*"), [*ifs, test]
                member = Typed(Subject(name), kinds.entity(type_name))
                binder = replace(binder, locals={name: member})
                rule.reads_self = True
        checks = [binder.check(part) for test in tests for part in conjuncts(test)]
        yield build_rule(rule, heading, subject, (), Combination(tuple(checks), needs_all=True))


def _by_subject(
    binder: CheckBinder, checks: list[tuple[CheckSpec, Location]]
) -> dict[Glob | None, list[tuple[CheckSpec, Location]]]:
    """One glob is one entity throughout. A check that names none goes with the one before it."""
    current = _subject_of(binder, checks)
    has_glob = current is not None and not current.is_one_id
    groups: dict[Glob | None, list[tuple[CheckSpec, Location]]] = {}
    for check in checks:
        own = _subject_of(binder, [check])
        if own and not (own.is_one_id and has_glob):
            current = own
        groups.setdefault(current, []).append(check)
    return groups
