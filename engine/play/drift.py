"""Check that a retry still does what the first attempt meant.

A rejected model tends to find any change that passes. A retry may mend what was at fault, and add
what a rule demands. It may not put something else in place of what was forbidden.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from canonlog.compiler import (
    Action,
    Diagnostic,
    Fault,
    Resolver,
    State,
    Transaction,
    Value,
    has_member,
    path_of,
    same,
    show,
)

_FORBIDDING = ("requirement", "constraint")


class TransactionItem(NamedTuple):
    """A create, a call, a change or a delete, with its names resolved."""

    key: str
    number: int
    verb: str
    parts: Mapping[str, Value]
    words: str
    # The fields that it may write.
    writes: Collection[str] = ()
    is_quoted: bool = False

    @property
    def path(self) -> str:
        return path_of((self.key, self.number))

    def is_blamed_by(self, fault: Diagnostic) -> bool:
        """Whether a fault's path points into this item."""
        return fault.path == self.path or fault.path.startswith(f"{self.path}.")

    def differences(self, other: "TransactionItem") -> int:
        """Counts the parts that differ, aside from a claim about the old value."""
        names = (self.parts.keys() | other.parts.keys()) - {"from"}
        return sum(not same(self.parts.get(name), other.parts.get(name)) for name in names)

    def is_the_same(self, other: "TransactionItem") -> bool:
        """Whether both do the same. Claims about the old value count only if both make one."""
        claims = [item.parts["from"] for item in (self, other) if "from" in item.parts]
        claims_agree = len(claims) < 2 or same(*claims)
        return self.verb == other.verb and not self.differences(other) and claims_agree


@dataclass(frozen=True)
class Intent:
    """The first attempt, and what was wrong with it."""

    items: Sequence[TransactionItem]
    faults: Sequence[Diagnostic]
    # The entities and the numbers that the instruction gives, in its order.
    named: list[Value]

    def drift(
        self,
        retry: Sequence[TransactionItem],
        is_demanded: Callable[[TransactionItem], bool],
        *,
        has_text: bool,
    ) -> Iterator[Diagnostic]:
        """Reports what a retry alters, adds or drops."""
        dropped, added = list(self.items), []
        for item in retry:
            if twin := next(filter(item.is_the_same, dropped), None):
                dropped.remove(twin)
            else:
                added.append(item)
        for item in list(added):
            if mended := next((old for old in dropped if self._mends(item, old)), None):
                dropped.remove(mended)
                added.remove(item)
                message = f'the retry turned "{mended.words}" into "{item.words}"'
                yield _remark("changed-on-retry", message, item)

        forbidden = list(filter(self._is_forbidden, dropped))
        for item in added:
            message = f'the retry added "{item.words}", which the first attempt did not have'
            remark = _remark("added-on-retry", message, item)
            is_unshown = has_text and not item.is_quoted and item.key != "creates"
            if not (forbidden or is_unshown) or is_demanded(item):
                yield remark
            elif forbidden:
                yield _refused(remark, "do what the instruction says, or decline")
            else:
                yield _refused(remark, "quote the words of the text that show it, or leave it out")
        for item in dropped:
            remark = _remark("dropped-on-retry", f'the retry dropped "{item.words}"', item)
            remark = replace(remark, path="")
            was_asked_for = item.key == "actions" and item in forbidden and self._given(item)
            yield _refused(remark, "do it all, or decline") if was_asked_for else remark

    def _is_forbidden(self, item: TransactionItem) -> bool:
        """By a rule, and not for its form. A fault that blames no item may be any's."""
        return any(
            item.is_blamed_by(fault) or not any(d.is_blamed_by(fault) for d in self.items)
            for fault in self.faults
            if fault.code in _FORBIDDING
        )

    def _mends(self, new: TransactionItem, old: TransactionItem) -> bool:
        is_forbidden = self._is_forbidden(old)
        if not (is_forbidden or any(map(old.is_blamed_by, self.faults))):
            return False
        if is_forbidden and not self._keeps_what_was_given(new, old):
            return False
        if not {old.key, new.key} <= {"actions", "state_changes"}:
            return new.key == old.key
        if old.key == new.key == "state_changes":
            return new.differences(old) <= 1
        return new.verb == old.verb or not old.writes or not {*old.writes}.isdisjoint(new.writes)

    def _keeps_what_was_given(self, new: TransactionItem, old: TransactionItem) -> bool:
        """Each in its own part, unless the retry puts them in the instruction's order."""
        given = self._given(old)
        if new.verb == old.verb and all(same(new.parts.get(k), v) for k, v in given.items()):
            return True
        kept = list(self._given(new).values())
        if not all(has_member(kept, value) for value in given.values()):
            return False
        first = next((value for value in self.named if has_member(kept, value)), None)
        return new.verb != old.verb or (new.key == "actions" and same(first, kept[0]))

    def _given(self, item: TransactionItem) -> dict[str, Value]:
        named = list(map(str, self.named))
        return {k: v for k, v in item.parts.items() if k != "from" and str(v) in named}


def items_in(
    transaction: Transaction, actions: Mapping[str, Action], state: State
) -> Iterator[TransactionItem]:
    """Yields a transaction's creates, calls, changes and deletes."""

    def resolved(value: Value, types: tuple[str, ...] = ()) -> Value:
        with suppress(Fault):
            return Resolver(state, suggestions=0)(value, types) if isinstance(value, str) else value
        return value

    for index, new in enumerate(transaction.creates):
        entity = new if isinstance(new, str) else new.id
        yield TransactionItem("creates", index, "create", {"object": entity}, f"create {entity}")
    for index, call in enumerate(transaction.actions):
        action = actions.get(call.name)
        types = {name: param.targets for name, param in action.params.items()} if action else {}
        ordered = [name for name in dict.fromkeys([*types, *call.args]) if name in call.args]
        args = {name: resolved(call.args[name], types.get(name, ())) for name in ordered}
        words = str(call.model_copy(update={"args": args}))
        writes = {name for _, name in action.writes} if action else ()
        yield TransactionItem("actions", index, call.name, args, words, writes, bool(call.quote))
    for index, c in enumerate(transaction.state_changes):
        parts = {"object": resolved(c.object), "field": c.field, "to": resolved(c.to)}
        parts |= {"from": resolved(c.from_)} if c.claims_from else {}
        claim = f" from {show(parts['from'])} to" if c.claims_from else ""
        words = f"{c.op} {parts['object']}.{c.field}{claim} {show(parts['to'])}"
        yield TransactionItem("state_changes", index, c.op, parts, words, [c.field], bool(c.quote))
    for index, doomed in enumerate(map(resolved, transaction.deletes)):
        yield TransactionItem("deletes", index, "delete", {"object": doomed}, f"delete {doomed}")


def _remark(code: str, message: str, item: TransactionItem) -> Diagnostic:
    if item.key == "actions":
        return Diagnostic(code, message, item.path, "warning", action=item.verb)
    entity, field = item.parts["object"], item.parts.get("field")
    return Diagnostic(code, message, item.path, "warning", entity, field)


def _refused(remark: Diagnostic, help: str) -> Diagnostic:
    return replace(remark, severity="error", help=help)
