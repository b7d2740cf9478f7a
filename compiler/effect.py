"""What the compiler answers: a verdict, and the effect that is all that replay needs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from canonlog.compiler.diagnostics import Diagnostic, passes
from canonlog.compiler.dice import Roll
from canonlog.compiler.rules.declarations import RequirementFailed
from canonlog.compiler.values import Entity, Number, Value

DERIVED = "derived"


@dataclass(frozen=True, slots=True)
class Change:
    """One field's move from an old value to a new one.

    `cause` is "action NAME", "trigger NAME" or "derived", and None for a change that was asked for
    as it stands. `call` is the place, among the transaction's actions, of one that made it.
    """

    object: str
    field: str
    old: Value
    new: Value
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

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Read what `to_json` gave."""
        span = tuple(data["span"]) if "span" in data else None
        provenance = data.get("quote"), span, data.get("cause"), data.get("call")
        return cls(data["object"], data["field"], data["from"], data["to"], *provenance)


@dataclass(frozen=True, slots=True)
class Effect:
    """What a transaction does, with nothing left to resolve.

    Creates come first, with their first values; then changes; then deletes, with their last.
    """

    creates: Mapping[str, Entity] = field(default_factory=dict)
    changes: tuple[Change, ...] = ()
    deletes: Mapping[str, Entity] = field(default_factory=dict)
    # The action or trigger that created an entity, and the one that deleted it, where one did.
    created_by: Mapping[str, str] = field(default_factory=dict)
    deleted_by: Mapping[str, str] = field(default_factory=dict)
    rolls: tuple[Roll, ...] = ()

    def fold(self, read: Callable[[str], Entity | None]) -> dict[str, Entity | None]:
        """Give the entities that it touches as it leaves them, with None for a deleted one."""
        touched = {entity_id: dict(entity) for entity_id, entity in self.creates.items()}
        for change in self.changes:
            if change.object not in touched:
                touched[change.object] = dict(read(change.object) or {})
            touched[change.object][change.field] = change.new
        return {**touched, **dict.fromkeys(self.deletes)}

    def to_json(self) -> dict[str, Any]:
        """Give it as the log stores it."""
        changes = [change.to_json() for change in self.changes]
        data = {"creates": self.creates, "changes": changes, "deletes": self.deletes}
        rolls = [roll.to_json() for roll in self.rolls]
        rare = {"created_by": self.created_by, "deleted_by": self.deleted_by, "rolls": rolls}
        return data | {key: value for key, value in rare.items() if value}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Read what `to_json` gave."""
        return cls(
            data["creates"],
            tuple(map(Change.from_json, data["changes"])),
            data["deletes"],
            data.get("created_by", {}),
            data.get("deleted_by", {}),
            tuple(map(Roll.from_json, data.get("rolls", ()))),
        )


@dataclass(frozen=True, slots=True)
class Verdict:
    """The compiler's answer. Its effect and tallies mean something only when it is `ok`."""

    diagnostics: tuple[Diagnostic, ...]
    effect: Effect = field(default_factory=Effect)
    tallies: Mapping[str, Number] = field(default_factory=dict)
    # The `assert` that ended the transaction, for a search that wants to get past it.
    unmet: RequirementFailed | None = field(default=None, compare=False, repr=False)

    @property
    def ok(self) -> bool:
        return passes(self.diagnostics)

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.diagnostics if found.severity == "error"]


def as_warnings(diagnostics: Iterable[Diagnostic], codes: tuple[str, ...]) -> list[Diagnostic]:
    """Lower the errors of the given codes to warnings."""
    return [replace(d, severity="warning") if d.code in codes else d for d in diagnostics]
