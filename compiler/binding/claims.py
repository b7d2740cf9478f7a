"""Bind a `never` claim: checks that hold at once, in which each glob means some entity."""

import ast
from collections.abc import Callable, Iterator
from typing import TypeAlias

from canonlog.compiler.binding.checks import IN_A_RULE, CheckBinder
from canonlog.compiler.binding.operands import Frame, Typed, placed
from canonlog.compiler.binding.rules import assembled, subject_of
from canonlog.compiler.diagnostics import Location, mistake, path_of
from canonlog.compiler.ids import Glob
from canonlog.compiler.language import kinds
from canonlog.compiler.language.expressions import RESERVED, ExpressionBinder, Names
from canonlog.compiler.language.source import Source, conjuncts
from canonlog.compiler.rules.checks import Combination
from canonlog.compiler.rules.expressions import Subject
from canonlog.compiler.rules.rule import Claim, Rule
from canonlog.compiler.spec import CheckSpec, ClaimSpec, ConstraintSpec

WrittenClaim: TypeAlias = ClaimSpec | str | CheckSpec | list[str | CheckSpec]
_Placed: TypeAlias = tuple[CheckSpec, Location]


def bind_claim(new_binder: Callable[[], CheckBinder], spec: WrittenClaim, at: Location) -> Claim:
    checks = placed(spec.claim, (*at, "claim")) if isinstance(spec, ClaimSpec) else placed(spec, at)
    if not checks:
        raise mistake(at, "a claim needs at least one check")
    heading = ConstraintSpec.model_construct(id=path_of(at))
    structured = [(check, place) for check, place in checks if isinstance(check, CheckSpec)]
    parts: list[Rule] = []
    for text, place in checks:
        if isinstance(text, str):
            parts += _of_expression(new_binder, heading, text, place)
    for subject, group in _by_subject(new_binder(), structured).items():
        binder, frame = new_binder(), Frame(subject, is_sought=True)
        bound = tuple(binder.check(check, frame, place) for check, place in group)
        parts.append(assembled(binder, heading, subject, (), Combination(bound, needs_all=True)))
    return Claim(tuple(parts))


def _of_expression(
    new_binder: Callable[[], CheckBinder], heading: ConstraintSpec, text: str, at: Location
) -> Iterator[Rule]:
    """`any(... for x in TYPE)` is a part about some entity, at which a search can aim."""
    source, whole = Source.expression(text, at)
    for node in conjuncts(whole):
        binder = ExpressionBinder(rule := new_binder(), source, IN_A_RULE)
        subject, names, tests = None, Names(), [node]
        match node:
            case ast.Call(
                ast.Name("any"),
                [ast.GeneratorExp(test, [ast.comprehension(ast.Name(name), over, ifs, 0)])],
                [],
            ) if (type_name := binder.type_named(over, names)) and name not in RESERVED:
                subject, tests = Glob(f"{type_name}:*"), [*ifs, test]
                names = Names(locals={name: Typed(Subject(name), kinds.entity(type_name))})
                rule.reads_self = True
        checks = [binder.check(part, names) for test in tests for part in conjuncts(test)]
        yield assembled(rule, heading, subject, (), Combination(tuple(checks), needs_all=True))


def _by_subject(binder: CheckBinder, checks: list[_Placed]) -> dict[Glob | None, list[_Placed]]:
    """One glob is one entity throughout. A check that names none goes with the one before it."""
    current = subject_of(binder, checks)
    has_glob = current is not None and not current.is_one_id
    groups: dict[Glob | None, list[_Placed]] = {}
    for check in checks:
        own = subject_of(binder, [check])
        if own and not (own.is_one_id and has_glob):
            current = own
        groups.setdefault(current, []).append(check)
    return groups
