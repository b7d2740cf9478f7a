"""Bind a `never` claim: checks that hold at once, in which each glob means some entity."""

from collections.abc import Callable

from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.binding.operands import Frame, placed
from canonlog.compiler.binding.rules import Placed, assembled, subject_of
from canonlog.compiler.diagnostics import Location, mistake, path_of
from canonlog.compiler.ids import Glob
from canonlog.compiler.rules.checks import Combination
from canonlog.compiler.rules.rule import Claim
from canonlog.compiler.spec import CheckSpec, ConstraintSpec


def bind_claim(
    new_binder: Callable[[], CheckBinder], spec: CheckSpec | list[CheckSpec], at: Location
) -> Claim:
    checks = placed(spec, at)
    if not checks:
        raise mistake(at, "a claim needs at least one check")
    heading = ConstraintSpec.model_construct(id=path_of(at))
    parts = []
    for subject, group in _by_subject(new_binder(), checks).items():
        binder, frame = new_binder(), Frame(subject, is_sought=True)
        bound = tuple(binder.check(check, frame, place) for check, place in group)
        parts.append(assembled(binder, heading, subject, (), Combination(bound, needs_all=True)))
    return Claim(tuple(parts))


def _by_subject(binder: CheckBinder, checks: list[Placed]) -> dict[Glob | None, list[Placed]]:
    """One glob is one entity throughout. A check that names none goes with the one before it."""
    current = subject_of(binder, checks)
    has_glob = current is not None and not current.is_one_id
    groups: dict[Glob | None, list[Placed]] = {}
    for check in checks:
        own = subject_of(binder, [check])
        if own and not (own.is_one_id and has_glob):
            current = own
        groups.setdefault(current, []).append(check)
    return groups
