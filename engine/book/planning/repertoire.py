"""What a planner is offered: the domain's actions, and raw changes where no action serves."""

from dataclasses import dataclass, replace
from typing import Self

from canonlog.compiler import Action, Field, type_of
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.wording import joined, listed, within
from canonlog.engine.llm import clip

# Each action swells the schema too. The fields of those that are left over are changed raw.
_ACTION_TOKENS, _MAX_ACTIONS = 500, 14
_FIELD_TOKENS = 200


@dataclass(frozen=True)
class AllowedSteps:
    """`fields` are those that may be changed raw, by type."""

    actions: list[Action]
    fields: dict[str, list[Field]]

    @classmethod
    def of(cls, conventions: Conventions, slot: Slot) -> Self:
        fitting = [a for a in conventions.domain.actions.values() if _fits(a, conventions, slot)]
        actions = fitting[: len(within(map(_explained, fitting[:_MAX_ACTIONS]), _ACTION_TOKENS))]
        served = {place for action in actions for place in action.writes}
        fields = {
            name: [f for f in conventions.moving_fields(name) if (name, f.name) not in served]
            for name in conventions.shares
        }
        return cls(actions, fields)

    @property
    def has_fields(self) -> bool:
        return any(self.fields.values())

    def reaching(self, conventions: Conventions, slot: Slot) -> Self:
        """With the fields of the key changes too: an author may set one that no action makes."""
        wanted = {(type_of(goal.object), goal.field) for goal in slot.goals}
        fields = {
            name: [
                f for f in conventions.moving_fields(name) if f in own or (name, f.name) in wanted
            ]
            for name, own in self.fields.items()
        }
        return replace(self, fields=fields)

    def in_words(self) -> str:
        actions = (f"- {_explained(action)}" for action in self.actions)
        fields = (
            f"{name}: {', '.join(map(described, own))}" for name, own in self.fields.items() if own
        )
        if not self.actions:
            return listed("What can change:", fields, _FIELD_TOKENS)
        rest = listed("What else can change:", fields, _FIELD_TOKENS)
        return joined("Actions:", *actions, rest, gap="\n")


def obstacle(action: Action, slot: Slot) -> str | None:
    """Why no plan for the slot can hold a call of the action, whoever writes it."""
    if action.rolls:
        return "it rolls dice, so what comes of it is not known ahead"
    if (action.creates or action.deletes) and not slot.is_outline:
        return "it creates or deletes, which only a beat can do"
    return None


def described(field: Field) -> str:
    if field.kind == "text" and not field.is_many:
        return field.name  # A small model would give "text" as its value.
    kinds = field.targets or [str(value) for value in field.values[:8]] or [field.kind]
    return f"{field.name} ({'list of ' * field.is_many}{'|'.join(kinds)})"


def _fits(action: Action, conventions: Conventions, slot: Slot) -> bool:
    lasts = any(conventions.is_cast(type_name) for type_name, _ in action.writes)
    is_barred = obstacle(action, slot) or any(conventions.is_fixed(*p) for p in action.writes)
    return not is_barred and (slot.is_outline or lasts)


def _explained(action: Action) -> str:
    return joined(str(action), clip(action.description or "", 50), gap=" ")
