"""Valid is not the same as true: a bounced model tends to find any change that passes.

So a retry is held against the attempt that first said what the model meant.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from canonlog.compiler.diagnostics import Diagnostic, Fault, path_of
from canonlog.compiler.names import Resolver
from canonlog.compiler.state import State
from canonlog.compiler.transaction import Transaction
from canonlog.compiler.values import Value, same, show

_WHOLE = "*"


class _Act(NamedTuple):
    """A create, a change or a delete, with its names resolved."""

    path: str
    op: str
    object: str
    field: str = _WHOLE
    to: Value = None
    claim: tuple[Value, ...] = ()
    is_quoted: bool = False

    def differences(self, other: "_Act") -> int:
        alike = (self.object == other.object, self.field == other.field, same(self.to, other.to))
        return alike.count(False)

    def is_the_same(self, other: "_Act") -> bool:
        claims_agree = not (self.claim and other.claim) or same(self.claim[0], other.claim[0])
        return self.op == other.op and not self.differences(other) and claims_agree

    def describe(self) -> str:
        if self.field == _WHOLE:
            return f"{self.op} {self.object}"
        claim = f" from {show(self.claim[0])} to" if self.claim else ""
        return f"{self.op} {self.object}.{self.field}{claim} {show(self.to)}"


def drift(
    first: Transaction, faults: Iterable[Diagnostic], retry: Transaction, state: State
) -> tuple[Diagnostic, ...]:
    """What the retry adds, alters or drops. An addition that the text does not show is an error."""
    paths = [fault.path for fault in faults]
    unmatched, novel = list(_acts(first, state)), []
    for act in _acts(retry, state):
        if twin := next(filter(act.is_the_same, unmatched), None):
            unmatched.remove(twin)
        else:
            novel.append(act)

    found = []
    for act in novel:
        if faulted := next((old for old in unmatched if _repairs(act, old, paths)), None):
            unmatched.remove(faulted)
            message = f'the retry turned "{faulted.describe()}" into "{act.describe()}"'
            found.append(_remark("changed-on-retry", message, act))
        else:
            found.append(_addition(act, has_text=bool(retry.text or first.text)))
    for act in unmatched:
        message = f'the retry dropped "{act.describe()}"'
        found.append(_remark("dropped-on-retry", message, act._replace(path="")))
    return tuple(found)


def _repairs(new: _Act, old: _Act, fault_paths: list[str]) -> bool:
    was_faulted = any(path == old.path or path.startswith(f"{old.path}.") for path in fault_paths)
    if _WHOLE in (new.field, old.field):
        return was_faulted and new.op == old.op
    return was_faulted and new.differences(old) <= 1


def _addition(act: _Act, *, has_text: bool) -> Diagnostic:
    message = f'the retry added "{act.describe()}", which the first attempt did not have'
    remark = _remark("added-on-retry", message, act)
    if has_text and not act.is_quoted and act.op != "create":
        help = "quote the words of the text that show it, or leave it out"
        return replace(remark, severity="error", help=help)
    return remark


def _remark(code: str, message: str, act: _Act) -> Diagnostic:
    field = None if act.field == _WHOLE else act.field
    return Diagnostic(code, message, act.path, "warning", act.object, field)


def _acts(transaction: Transaction, state: State) -> Iterator[_Act]:
    def resolved(value: Value) -> Value:
        with suppress(Fault):
            return Resolver(state, suggestions=0)(value) if isinstance(value, str) else value
        return value

    for index, new in enumerate(transaction.creates):
        yield _Act(path_of(("creates", index)), "create", new if isinstance(new, str) else new.id)
    for index, c in enumerate(transaction.state_changes):
        claim = (resolved(c.from_),) if c.claims_from else ()
        path = path_of(("state_changes", index))
        yield _Act(path, c.op, resolved(c.object), c.field, resolved(c.to), claim, bool(c.quote))
    for index, doomed in enumerate(transaction.deletes):
        yield _Act(path_of(("deletes", index)), "delete", resolved(doomed))
