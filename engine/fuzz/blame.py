"""Trace the refusal of a call to the arguments at fault, and to values that might do better."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from canonlog.compiler import (
    Caller,
    Fault,
    Local,
    RequirementFailed,
    Value,
    Verdict,
    has_member,
    members,
)
from canonlog.engine.fuzz.experience import is_trait
from canonlog.engine.fuzz.goals import Subgoal
from canonlog.engine.fuzz.value_pool import shifted_by


class Blame(NamedTuple):
    """The parameters that a refusal may be due to, and the values that its test met."""

    params: list[str]
    hints: list[Value]
    reads_caller: bool = False
    # The entities of which the test read an enum or a boolean: others of their sort may fail too.
    of_wrong_sort: Sequence[str] = ()

    @classmethod
    def of(cls, verdict: Verdict, arguments: Mapping[str, Value]) -> "Blame":
        """Work it out from the `assert` that failed, or else from the diagnostics."""
        if verdict.unmet:
            # What a requirement left unread may not be fit to read.
            with suppress(Fault):
                return _of_requirement(verdict.unmet, arguments)
        errors = verdict.errors
        if named := [n for n in arguments if any(e.path.endswith(f".args.{n}") for e in errors)]:
            return cls(named, [])
        expected = (error.expected for error in errors if error.code == "constraint")
        bounds = (each.values() if isinstance(each, dict) else members(each) for each in expected)
        hints = [
            each for values in bounds for each in values if isinstance(each, str | int | float)
        ]
        return cls(list(arguments), hints, any(error.field == "$by" for error in errors))


def _of_requirement(unmet: RequirementFailed, arguments: Mapping[str, Value]) -> Blame:
    scope = unmet.scope
    tests = Subgoal(unmet.check, scope.subject).unmet_tests(scope)
    params: dict[str, None] = {}
    hints: list[Value] = []
    of_wrong_sort, reads_caller = [], False
    for operand, inner in (pair for test in tests for pair in test.check.operands(scope)):
        for value, entity_id, name, *_ in operand.read(inner):
            hints += members(value)
            if entity_id and name and is_trait(scope.schema.field(entity_id, name)):
                of_wrong_sort.append(entity_id)
        reads_caller |= operand == Caller("$by")
        if isinstance(operand, Local):
            params |= dict.fromkeys(_traced(operand, inner.names, arguments))
    gaps = [gap for test in tests for gap in test.gaps(scope)]
    hints += [near for hint in hints for near in shifted_by(hint, [1])]
    hints += [near for name in params for near in shifted_by(scope.names.get(name), gaps)]
    # An amount that traces to no argument may follow from what the action changed by any.
    suspects = params or (() if reads_caller else arguments)
    return Blame(list(suspects), hints, reads_caller, of_wrong_sort)


def _traced(local: Local, names: Mapping[str, Value], arguments: Mapping[str, Value]) -> list[str]:
    """The parameters behind a name. In a loop, or an action that is called, it has their value."""
    found = []
    for name in (local.text, *local.follows):
        if name in arguments:
            found.append(name)
        elif (value := names.get(name)) is not None:
            found += (p for p, a in arguments.items() if has_member([a, *members(a)], value))
    return found
