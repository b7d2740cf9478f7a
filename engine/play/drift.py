"""Valid is not the same as true: a bounced model tends to find any change that passes.

So a retry is held against the attempt that first said what the model meant. It may mend what was
at fault, and add what a rule demands. It may not put another deed in place of a forbidden one.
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


class Deed(NamedTuple):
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
        return fault.path == self.path or fault.path.startswith(f"{self.path}.")

    def differences(self, other: "Deed") -> int:
        # A claim about the old value counts only where both make one.
        names = (self.parts.keys() | other.parts.keys()) - {"from"}
        return sum(not same(self.parts.get(name), other.parts.get(name)) for name in names)

    def is_the_same(self, other: "Deed") -> bool:
        claims = [deed.parts["from"] for deed in (self, other) if "from" in deed.parts]
        claims_agree = len(claims) < 2 or same(*claims)
        return self.verb == other.verb and not self.differences(other) and claims_agree


@dataclass(frozen=True)
class Intent:
    """The first attempt, and what was wrong with it."""

    deeds: Sequence[Deed]
    faults: Sequence[Diagnostic]
    # The entities and the numbers that the instruction gives, in its order.
    named: list[Value]

    def drift(
        self, retry: Sequence[Deed], is_demanded: Callable[[Deed], bool], *, has_text: bool
    ) -> Iterator[Diagnostic]:
        """Reports what a retry alters, adds or drops."""
        dropped, added = list(self.deeds), []
        for deed in retry:
            if twin := next(filter(deed.is_the_same, dropped), None):
                dropped.remove(twin)
            else:
                added.append(deed)
        for deed in list(added):
            if mended := next((old for old in dropped if self._mends(deed, old)), None):
                dropped.remove(mended)
                added.remove(deed)
                message = f'the retry turned "{mended.words}" into "{deed.words}"'
                yield _remark("changed-on-retry", message, deed)

        forbidden = list(filter(self._is_forbidden, dropped))
        for deed in added:
            message = f'the retry added "{deed.words}", which the first attempt did not have'
            remark = _remark("added-on-retry", message, deed)
            is_unshown = has_text and not deed.is_quoted and deed.key != "creates"
            if not (forbidden or is_unshown) or is_demanded(deed):
                yield remark
            elif forbidden:
                yield _refused(remark, "do what the instruction says, or decline")
            else:
                yield _refused(remark, "quote the words of the text that show it, or leave it out")
        for deed in dropped:
            remark = _remark("dropped-on-retry", f'the retry dropped "{deed.words}"', deed)
            remark = replace(remark, path="")
            was_asked_for = deed.key == "actions" and deed in forbidden and self._given(deed)
            yield _refused(remark, "do it all, or decline") if was_asked_for else remark

    def _is_forbidden(self, deed: Deed) -> bool:
        """By a rule, and not for its form. A fault that blames no deed may be any's."""
        return any(
            deed.is_blamed_by(fault) or not any(d.is_blamed_by(fault) for d in self.deeds)
            for fault in self.faults
            if fault.code in _FORBIDDING
        )

    def _mends(self, new: Deed, old: Deed) -> bool:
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

    def _keeps_what_was_given(self, new: Deed, old: Deed) -> bool:
        """Each in its own part, unless the retry puts them in the instruction's order."""
        given = self._given(old)
        if new.verb == old.verb and all(same(new.parts.get(k), v) for k, v in given.items()):
            return True
        kept = list(self._given(new).values())
        if not all(has_member(kept, value) for value in given.values()):
            return False
        first = next((value for value in self.named if has_member(kept, value)), None)
        return new.verb != old.verb or (new.key == "actions" and same(first, kept[0]))

    def _given(self, deed: Deed) -> dict[str, Value]:
        named = list(map(str, self.named))
        return {k: v for k, v in deed.parts.items() if k != "from" and str(v) in named}


def deeds_in(transaction: Transaction, actions: Mapping[str, Action], state: State) -> list[Deed]:
    def resolved(value: Value, types: tuple[str, ...] = ()) -> Value:
        with suppress(Fault):
            return Resolver(state, suggestions=0)(value, types) if isinstance(value, str) else value
        return value

    deeds = []
    for index, new in enumerate(transaction.creates):
        entity = new if isinstance(new, str) else new.id
        deeds.append(Deed("creates", index, "create", {"object": entity}, f"create {entity}"))
    for index, call in enumerate(transaction.actions):
        action = actions.get(call.name)
        types = {name: param.targets for name, param in action.params.items()} if action else {}
        ordered = [name for name in dict.fromkeys([*types, *call.args]) if name in call.args]
        args = {name: resolved(call.args[name], types.get(name, ())) for name in ordered}
        words = str(call.model_copy(update={"args": args}))
        writes = {name for _, name in action.writes} if action else ()
        deeds.append(Deed("actions", index, call.name, args, words, writes, bool(call.quote)))
    for index, c in enumerate(transaction.state_changes):
        parts = {"object": resolved(c.object), "field": c.field, "to": resolved(c.to)}
        parts |= {"from": resolved(c.from_)} if c.claims_from else {}
        claim = f" from {show(parts['from'])} to" if c.claims_from else ""
        words = f"{c.op} {parts['object']}.{c.field}{claim} {show(parts['to'])}"
        deeds.append(Deed("state_changes", index, c.op, parts, words, [c.field], bool(c.quote)))
    for index, doomed in enumerate(map(resolved, transaction.deletes)):
        deeds.append(Deed("deletes", index, "delete", {"object": doomed}, f"delete {doomed}"))
    return deeds


def _remark(code: str, message: str, deed: Deed) -> Diagnostic:
    if deed.key == "actions":
        return Diagnostic(code, message, deed.path, "warning", action=deed.verb)
    entity, field = deed.parts["object"], deed.parts.get("field")
    return Diagnostic(code, message, deed.path, "warning", entity, field)


def _refused(remark: Diagnostic, help: str) -> Diagnostic:
    return replace(remark, severity="error", help=help)
