"""The parts of a bound check: its single tests, their operands, and the fields that those read."""

from collections.abc import Iterator

from canonlog.compiler.rules.checks import Check, Combination, Not, Predicate, Range
from canonlog.compiler.rules.operands import Arithmetic, Operand, Path, Size, Total
from canonlog.compiler.rules.rule import Rule
from canonlog.compiler.rules.steps import StepCheck
from canonlog.compiler.rules.unique import Unique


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
    """Paths, totals, constants and the caller: what is left once the arithmetic is taken away."""
    if isinstance(test, Unique):
        return [test.path]
    written = [test.operand] if isinstance(test, Predicate | StepCheck) else []
    written += [test.against] if isinstance(test, Predicate) else []
    written += [test.upper] if isinstance(test, Range) else []
    return [term for operand in written for term in terms_of(operand)]


def terms_of(operand: Operand) -> list[Operand]:
    if isinstance(operand, Arithmetic):
        return [term for inner in operand.operands for term in terms_of(inner)]
    return [operand.path if isinstance(operand, Size) else operand]


def paths_of(test: Check) -> list[Path]:
    return [operand for operand in operands_of(test) if isinstance(operand, Path)]


def totals_of(test: Check) -> list[Total]:
    return [operand for operand in operands_of(test) if isinstance(operand, Total)]


def reads_before(test: Check) -> bool:
    dated: list[Path | Total] = [*paths_of(test), *totals_of(test)]
    return isinstance(test, StepCheck) or any(operand.before for operand in dated)
