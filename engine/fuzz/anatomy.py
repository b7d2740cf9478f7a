"""The parts of a bound check: its single tests, their operands, and the fields that those read."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from canonlog.compiler import (
    Arithmetic,
    Attribute,
    Check,
    Combination,
    Comprehension,
    Entities,
    Expression,
    Not,
    Operand,
    Path,
    Predicate,
    Quantifier,
    Range,
    Rule,
    Scope,
    Size,
    StepCheck,
    Total,
    Unique,
    scopes_in,
)

_MEMBERS_FOLLOWED = 6


def checks_of(rule: Rule) -> tuple[Check, ...]:
    return (*rule.guards, rule.check) if rule.check else ()


def conditions_of(total: Total) -> list[Check]:
    return [condition for condition in total.where if isinstance(condition, Check)]


def tests_in(check: Check) -> Iterator[Check]:
    """Those that combine no others, with those inside its counts and totals."""
    if isinstance(check, Not):
        yield from tests_in(check.check)
    elif isinstance(check, Combination):
        for part in check.checks:
            yield from tests_in(part)
    else:
        yield check
        for total in totals_of(check):
            for condition in conditions_of(total):
                yield from tests_in(condition)


def operands_of(test: Check) -> list[Operand]:
    """Paths, totals, constants and the caller: what is left once the arithmetic is taken away.

    An expression stays, beside its parts, for what it reads by itself.
    """
    if isinstance(test, Quantifier):
        return [term for part in test.parts for term in _terms_in(part)]
    return [term for operand in _written_in(test) for term in terms_of(operand)]


def _written_in(test: Check) -> list[Operand]:
    if isinstance(test, Unique):
        return [test.path]
    written = [test.operand] if isinstance(test, Predicate | StepCheck) else []
    written += [test.against] if isinstance(test, Predicate) else []
    written += [test.upper] if isinstance(test, Range) else []
    return written


def terms_of(operand: Operand) -> list[Operand]:
    if isinstance(operand, Arithmetic):
        return [term for inner in operand.operands for term in terms_of(inner)]
    if isinstance(operand, Expression):
        return [operand, *(term for part in operand.parts for term in _terms_in(part))]
    return [operand.path if isinstance(operand, Size) else operand]


def _terms_in(part: Operand | Check) -> list[Operand]:
    if isinstance(part, Operand):
        return terms_of(part)
    return [operand for test in tests_in(part) for operand in operands_of(test)]


def paths_of(test: Check) -> list[Path]:
    return [operand for operand in operands_of(test) if isinstance(operand, Path)]


def totals_of(test: Check) -> list[Total]:
    return [operand for operand in operands_of(test) if isinstance(operand, Total)]


def reads_before(test: Check) -> bool:
    dated = (o for o in operands_of(test) if isinstance(o, Path | Total | Attribute | Entities))
    return isinstance(test, StepCheck) or any(operand.before for operand in dated)


def readers_in(part: Operand | Check, scope: Scope) -> Iterator[tuple[Operand, Scope]]:
    """The operands that read state, each with a scope in which its loops' names have values."""
    if isinstance(part, Quantifier | Comprehension):
        yield from ((source, scope) for source in part.loops[0].sources)
        unfiltered = tuple(replace(loop, conditions=()) for loop in part.loops)
        for inner in islice(scopes_in(unfiltered, scope), _MEMBERS_FOLLOWED):
            for each in part.parts:
                yield from readers_in(each, inner)
    elif isinstance(part, Check):
        inside = [part.check] if isinstance(part, Not) else _written_in(part)
        for each in part.checks if isinstance(part, Combination) else inside:
            yield from readers_in(each, scope)
    elif isinstance(part, Expression):
        yield part, scope
        for each in part.parts:
            yield from readers_in(each, scope)
    else:
        yield from ((term, scope) for term in terms_of(part))
