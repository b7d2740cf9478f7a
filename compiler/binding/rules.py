"""Bind a constraint: find the entity that it is about, and the changes that can break it."""

from collections.abc import Iterator

from canonlog.compiler.binding.checks import CheckBinder, require_keys
from canonlog.compiler.binding.operands import Frame, placed
from canonlog.compiler.diagnostics import Location, located, mistake
from canonlog.compiler.documents import plain
from canonlog.compiler.ids import Glob
from canonlog.compiler.index import ID
from canonlog.compiler.rules.checks import Check, Not
from canonlog.compiler.rules.rule import Rule
from canonlog.compiler.rules.steps import StepCheck
from canonlog.compiler.rules.unique import Unique
from canonlog.compiler.rules.watches import ANY_FIELD, Watch
from canonlog.compiler.spec import CheckSpec, ConstraintSpec, many
from canonlog.compiler.values import Value

_TIMED = ("changed", "unchanged", "transition", "monotonic", "before", "$by", "$operation")


def bind_rule(binder: CheckBinder, spec: ConstraintSpec, at: Location, check_at: Location) -> Rule:
    if spec.check is None:
        if spec.when:
            raise mistake((*at, "when"), 'a constraint with "when" needs a "check"')
        return Rule(spec.id, spec.rule, spec.severity)
    whole, when = spec.check, placed(spec.when, (*at, "when"))
    subject = _subject(binder, [(whole, check_at), *when])
    if whole.type == "count" and (subject is None or subject.is_one_id):
        whole, when, subject = _narrow_count(binder, whole, when, subject, check_at)

    frame = Frame(subject)
    guards = [binder.check(guard, frame, place) for guard, place in when]
    if whole.type == "unique":
        pairs = zip(guards, when, strict=True)
        of_peers = tuple(guard for guard, (written, _) in pairs if _is_timeless(written))
        check: Check = _unique(binder, whole, frame, of_peers, check_at)
    else:
        check = binder.check(whole, frame, check_at)

    reads = [watch for part in (*guards, check) for watch in part.watches()]
    if subject:
        reads.append(Watch(ID if reads else ANY_FIELD))
    return Rule(
        spec.id,
        spec.rule,
        spec.severity,
        subject,
        tuple(guards),
        check,
        reads=tuple(reads),
        triggers=_movement(guards, check) or tuple(reads),
        named_ids=frozenset(binder.named_ids),
        reads_before=binder.reads_before,
        reads_caller=binder.reads_caller,
        judged_each_change=binder.judged_each_change,
    )


def _subject(binder: CheckBinder, checks: list[tuple[CheckSpec, Location]]) -> Glob | None:
    """The rule's one glob, wherever that stands; or else the first entity that a check names."""
    targets = []
    for check, at in checks:
        for text, place in _objects(check, at):
            with located(place):
                targets.append(binder.glob(text))
    return min(targets, key=lambda target: target.is_one_id, default=None)


def _objects(spec: CheckSpec, at: Location) -> Iterator[tuple[str, Location]]:
    if spec.object is not None and spec.type != "count":
        yield spec.object, (*at, "object")
    for key, parts in (("any", spec.any), ("all", spec.all), ("not", spec.not_)):
        for part, place in placed(parts, (*at, key)):
            yield from _objects(part, place)


def _narrow_count(
    binder: CheckBinder,
    count: CheckSpec,
    when: list[tuple[CheckSpec, Location]],
    subject: Glob | None,
    at: Location,
) -> tuple[CheckSpec, list[tuple[CheckSpec, Location]], Glob | None]:
    """A count's guards that name no object say which entities it counts."""
    require_keys(count, at)
    with located((*at, "object")):
        counted = binder.glob(count.object or "")
    where, guards = [], []
    for guard, place in when:
        names_object = any(_objects(guard, place))
        if not names_object and _is_timeless(guard):
            binder.check(guard, Frame(counted), place)  # So that a mistake points at the guard.
            where.append(guard)
        else:
            guards.append((guard, place))
            subject = subject if names_object else counted
    return count.model_copy(update={"where": [*many(count.where), *where]}), guards, subject


def _is_timeless(spec: CheckSpec) -> bool:
    def mentions_time(data: Value) -> bool:
        if isinstance(data, list):
            return any(map(mentions_time, data))
        return isinstance(data, dict) and (
            any(data.get(key) in _TIMED for key in ("type", "at"))
            or data.get("field") in _TIMED[-2:]
            or mentions_time(list(data.values()))
        )

    return not mentions_time(plain(spec))


def _unique(
    binder: CheckBinder, spec: CheckSpec, frame: Frame, guards: tuple[Check, ...], at: Location
) -> Unique:
    require_keys(spec, at)
    frame = binder.enter(spec, frame, at)
    if not frame.subject or frame.subject.is_one_id or frame.anchor:
        raise mistake(at, 'unique needs a glob as its "object"')
    if not isinstance(spec.field, str) or spec.field.endswith((ANY_FIELD, ID)) or frame.before:
        raise mistake((*at, "field"), "unique needs a field or a path, read as it is now")
    path, _ = binder.path(spec.field, frame, (*at, "field"))
    return Unique(path, frame.subject, guards)


def _movement(guards: list[Check], check: Check) -> tuple[Watch, ...]:
    """The reads of a part without whose moving the rule cannot fail, if it has such a part."""
    for part in (*(guard.check for guard in guards if isinstance(guard, Not)), check):
        if isinstance(part, StepCheck):
            return tuple(part.watches())
    return ()
