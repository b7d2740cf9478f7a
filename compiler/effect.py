"""What the compiler answers: a verdict, and the effect that is all that replay needs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import msgspec
from msgspec import Struct

from canonlog.compiler.diagnostics import Diagnostic, passes
from canonlog.compiler.dice import Roll
from canonlog.compiler.excerpts import is_excerpt, spliced
from canonlog.compiler.rules.declarations import RequirementFailed
from canonlog.compiler.values import Entity, Number, Value, members

DERIVED = "derived"


class Change(Struct, frozen=True, gc=False):
    """One field's move from an old value to a new one.

    `cause` is "action NAME", "trigger NAME" or "derived", and None for a change that was asked for
    as it stands. `call` is the place, among the transaction's actions, of one that made it.
    Inside the store, `old` and `new` may be excerpts of a long list.
    """

    object: str
    field: str
    old: Value = msgspec.field(name="from")
    new: Value = msgspec.field(name="to")
    quote: str | None = None
    span: tuple[int, int] | None = None
    cause: str | None = None
    call: int | None = None

    @property
    def is_consequence(self) -> bool:
        """Whether it followed by rule, without anybody asking for it."""
        return self.cause is not None and self.call is None

    def to_json(self) -> dict[str, Any]:
        """Give it as the log stores it."""
        data = {"object": self.object, "field": self.field, "from": self.old, "to": self.new}
        if self.span:
            data |= {"quote": self.quote, "span": list(self.span)}
        if self.cause:
            data["cause"] = self.cause
        return data if self.call is None else data | {"call": self.call}


class Effect(Struct, frozen=True):
    """What a transaction does, with nothing left to resolve.

    Creates come first, with their first values; then changes; then deletes, with their last.
    """

    creates: Mapping[str, Entity] = {}
    changes: tuple[Change, ...] = ()
    deletes: Mapping[str, Entity] = {}
    # The action or trigger that created an entity, and the one that deleted it, where one did.
    created_by: Mapping[str, str] = {}
    deleted_by: Mapping[str, str] = {}
    rolls: tuple[Roll, ...] = ()

    def fold(self, read: Callable[[str], Entity | None]) -> dict[str, Entity | None]:
        """Give the entities that it touches as it leaves them, with None for a deleted one."""
        touched: dict[str, Any] = {}
        for entity_id, entity in self.creates.items():
            touched[entity_id] = dict(entity)
        for change in self.changes:
            if change.object not in touched:
                touched[change.object] = dict(read(change.object) or {})
            fields, new = touched[change.object], change.new
            if is_excerpt(new):
                new = spliced(members(fields.get(change.field)), change.old, new)
            fields[change.field] = new
        for entity_id in self.deletes:
            touched[entity_id] = None
        return touched

    def to_json(self) -> dict[str, Any]:
        """Give it as the log stores it."""
        changes = list(map(Change.to_json, self.changes))
        data = {"creates": self.creates, "changes": changes, "deletes": self.deletes}
        if self.created_by:
            data["created_by"] = self.created_by
        if self.deleted_by:
            data["deleted_by"] = self.deleted_by
        if self.rolls:
            data["rolls"] = [roll.to_json() for roll in self.rolls]
        return data


class Verdict(Struct, frozen=True):
    """The compiler's answer. Its effect and tallies mean something only when it is `ok`."""

    diagnostics: tuple[Diagnostic, ...]
    effect: Effect = msgspec.field(default_factory=Effect)
    tallies: Mapping[str, Number] = {}
    # The `assert` that ended the transaction, for a search that wants to get past it.
    unmet: RequirementFailed | None = None

    @property
    def ok(self) -> bool:
        return not self.diagnostics or passes(self.diagnostics)

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.diagnostics if found.severity == "error"]


def as_warnings(diagnostics: Iterable[Diagnostic], codes: tuple[str, ...]) -> list[Diagnostic]:
    """Lower the errors of the given codes to warnings."""
    return [replace(d, severity="warning") if d.code in codes else d for d in diagnostics]
