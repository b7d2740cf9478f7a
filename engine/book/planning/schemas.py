"""The steps that a planner is allowed, and the JSON Schemas that hold its replies to them.

The schemas are valid in OpenAI's strict mode, and bounded for a small model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from canonlog.compiler import Action, Entity, Field, type_of
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import LANGUAGE_TAG
from canonlog.engine.book.planning.caps import NAME, PARAGRAPH, PHRASE, SENTENCE, WORD, PlanCaps
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.llm import (
    NULL,
    JsonSchema,
    array_of,
    bullet_list,
    clip,
    joined,
    lines_within,
    none_or_some,
    object_of,
    one_of,
    scalar_of,
    text_of,
)

# Each action swells the schema too. The fields of those that are left over are changed raw.
_ACTION_TOKENS, _MAX_ACTIONS = 500, 14
_FIELD_TOKENS = 200
LENGTHS = ("short", "usual", "long")
# The fewest and the most of each type.
Quotas: TypeAlias = Mapping[str, tuple[int, int]]
_MAX_ENUM = 40
_MAX_KINDS_OF_STEP = 16


@dataclass(frozen=True)
class AllowedSteps:
    """The domain's actions that a planner may call, and by type the `fields` that it may change."""

    conventions: Conventions
    actions: list[Action]
    fields: dict[str, list[Field]]

    @classmethod
    def of(cls, conventions: Conventions, slot: Slot) -> Self:
        """Offer the actions that suit a slot, and the fields that none of them writes."""
        known = conventions.domain.actions.values()
        fitting = [a for a in known if _is_offered(a, conventions, slot)][:_MAX_ACTIONS]
        actions = fitting[: len(lines_within(map(_describe_action, fitting), _ACTION_TOKENS))]
        served = {place for action in actions for place in action.writes}
        fields = {
            name: [f for f in conventions.changeable_fields(name) if (name, f.name) not in served]
            for name in conventions.shares
        }
        return cls(conventions, actions, fields)

    def keys_for(self, of_calls: str, of_changes: str) -> list[str]:
        """Return those of a reply's two keys for steps under which something is allowed."""
        offered = {of_calls: self.actions, of_changes: any(self.fields.values())}
        return [key for key in offered if offered[key]]

    def reaching(self, slot: Slot) -> Self:
        """Add the fields of the key changes: an author may set one that no action makes."""
        wanted = {(type_of(goal.object), goal.field) for goal in slot.goals}
        wanted |= {(name, field.name) for name, own in self.fields.items() for field in own}
        fields = {
            name: [f for f in self.conventions.changeable_fields(name) if (name, f.name) in wanted]
            for name in self.fields
        }
        return replace(self, fields=fields)

    def in_words(self) -> str:
        """List them for a prompt."""
        actions = (f"- {_describe_action(action)}" for action in self.actions)
        fields = (
            f"{name}: {', '.join(map(describe_field, own))}"
            for name, own in self.fields.items()
            if own
        )
        if not self.actions:
            return bullet_list("What can change:", fields, _FIELD_TOKENS)
        rest = bullet_list("What else can change:", fields, _FIELD_TOKENS)
        return joined("Actions:", *actions, rest, gap="\n")


def why_unplannable(action: Action, slot: Slot) -> str | None:
    """Say why no plan for the slot can call the action, whoever writes it, or return None."""
    if action.rolls:
        return "it rolls dice, so what comes of it is not known ahead"
    if (action.creates or action.deletes) and not slot.is_outline:
        return "it creates or deletes, which only a beat can do"
    return None


def describe_field(field: Field) -> str:
    """Name a field for a prompt, with what it may hold."""
    if field.kind == "text" and not field.is_many:
        return field.name  # A small model would give "text" as its value.
    kinds = field.targets or [str(value) for value in field.values[:8]] or [field.kind]
    return f"{field.name} ({'list of ' * field.is_many}{'|'.join(kinds)})"


def _is_offered(action: Action, conventions: Conventions, slot: Slot) -> bool:
    lasts = any(conventions.is_cast(type_name) for type_name, _ in action.writes)
    is_fixed = any(conventions.is_fixed(*place) for place in action.writes)
    return not (is_fixed or why_unplannable(action, slot)) and (slot.is_outline or lasts)


def _describe_action(action: Action) -> str:
    return joined(str(action), clip(action.description or "", 50), gap=" ")


def cast_schema(conventions: Conventions, quotas: Quotas, caps: PlanCaps) -> JsonSchema:
    """Return the schema of new entities."""

    def entity(type_name: str) -> JsonSchema:
        more = dict.fromkeys(conventions.describing_fields(type_name), _or_null(text_of(WORD)))
        return object_of({"name": text_of(NAME), "definition": text_of(caps.definition), **more})

    listed = {name: _array(entity(name), *quota) for name, quota in quotas.items()}
    return object_of({"entities": object_of(listed)})


def bible_schema(
    conventions: Conventions, quotas: Quotas, caps: PlanCaps, *, with_language: bool
) -> JsonSchema:
    """Return the schema of a title, a cast and a style."""
    style = {key: text_of(PHRASE) for key in ("register", "spelling", "sentences", "pacing")}
    style["restricted_words"] = _array(text_of(WORD), 0, 6)
    keys = {"language": {"type": "string", "pattern": LANGUAGE_TAG}} if with_language else {}
    keys |= {"title": text_of(NAME)} | ({} if caps.is_small else {"blurb": text_of(PARAGRAPH)})
    keys |= cast_schema(conventions, quotas, caps)["properties"]
    return object_of(keys | {"style": object_of(style)})


def wishes_schema(count: int) -> JsonSchema:
    """Return the schema of a wish shared out among beats."""
    return object_of({"beats": _array(_or_null(text_of(PARAGRAPH)), count, count)})


class PlanSchemas:
    """Builds the schema for a prompt that shows `entities`. What recurs is defined once."""

    def __init__(
        self, allowed: AllowedSteps, entities: Mapping[str, Entity], caps: PlanCaps
    ) -> None:
        self._caps = caps
        self._conventions, self._allowed, self._entities = allowed.conventions, allowed, entities
        self._definitions: list[JsonSchema] = []

    def parts(
        self, key: str, gist: str, count: int, changes: int, newcomers: Sequence[str]
    ) -> JsonSchema:
        """Return the schema of arcs or chapters, after the starting values of new entities."""
        # Asked for a title first, a small model copies an ID.
        part = {gist: text_of(self._caps.for_parts(count).account)}
        part |= {"title": text_of(NAME)} if count > 1 else {}
        part |= self._calls("key_actions", changes) | self._changes("key_changes", changes)
        starts = {i: self._shared(object_of(own)) for i in newcomers if (own := self._start(i))}
        keys = {"start": object_of(starts)} if starts else {}
        return self._whole(keys | {key: _array(object_of(part), count, count)})

    def beats(self, count: int, changes: int) -> JsonSchema:
        """Return the schema of some beats."""
        beat = self._beat(count, changes) | ({"length": one_of(LENGTHS)} if count > 1 else {})
        return self._whole({"beats": _array(object_of(beat), count, count)})

    def _beat(self, count: int, changes: int) -> dict[str, JsonSchema]:
        beat = {"instruction": text_of(self._caps.for_parts(count).account)}
        if everyone := self._ids(tuple(self._conventions.shares)):
            beat["entities"] = _array(everyone, 1, self._caps.in_play)
        if viewers := self._ids((self._conventions.spec.viewpoint or "",)):
            beat["viewpoint"] = _or_null(viewers)
        beat |= self._calls("actions", changes) | self._changes("state_changes", changes)
        return beat | {"opening": text_of(SENTENCE), "closing": text_of(SENTENCE)}

    def _whole(self, properties: dict[str, JsonSchema]) -> JsonSchema:
        named = {f"def{n}": each for n, each in enumerate(self._definitions)}
        return object_of(properties) | ({"$defs": named} if named else {})

    def _start(self, entity_id: str) -> dict[str, JsonSchema]:
        fields = self._conventions.starting_fields(type_of(entity_id))
        return {field.name: held for field in fields if (held := self._held(field))}

    def _calls(self, key: str, most: int) -> dict[str, JsonSchema]:
        """Actions that take the same arguments share a form of call."""
        alike: dict[str, tuple[list[str], JsonSchema]] = {}
        for action in self._allowed.actions if most else ():
            if args := self._arguments(action):
                alike.setdefault(repr(args), ([], args))[0].append(action.name)
        kinds = [object_of({"name": one_of(names), "args": args}) for names, args in alike.values()]
        return {key: none_or_some({"anyOf": kinds}, most)} if kinds else {}

    def _arguments(self, action: Action) -> JsonSchema | None:
        """None if it needs an entity of a type that the prompt shows none of."""
        args = {}
        for name, param in action.params.items():
            if held := self._held(param):
                args[name] = held
            elif param.is_required:
                return None
        return object_of(args)

    def _changes(self, key: str, most: int) -> dict[str, JsonSchema]:
        if not most:
            return {}
        kinds = [
            change
            for type_name, fields in self._allowed.fields.items()
            for field in fields
            if (change := self._change(type_name, field))
        ]
        if len(kinds) > _MAX_KINDS_OF_STEP - len(self._allowed.actions):
            kinds = [self._any_change()]
        return {key: none_or_some({"anyOf": kinds}, most)} if kinds else {}

    def _change(self, type_name: str, field: Field) -> JsonSchema | None:
        subjects, value = self._ids((type_name,)), self._value(field)
        if not subjects or not value:
            return None
        # Asked for the object first, a small model names the subject of its sentence.
        keys = {"field": one_of([field.name]), "object": subjects}
        if field.is_many:
            return object_of(keys | {"op": one_of(["append", "remove"]), "to": value})
        if field.kind == "bool":
            own = (e for i, e in self._entities.items() if type_of(i) == type_name)
            value = value | {"enum": sorted({not entity.get(field.name) for entity in own})}
        return object_of(keys | {"to": _or_null(value) if field.nullable else value})

    def _any_change(self) -> JsonSchema:
        """For a domain so rich that its every field would swell the schema past the prompt."""
        scalars = [text_of(PHRASE), {"type": "number"}, {"type": "boolean"}, NULL]
        keys = {"object": self._ids(tuple(self._conventions.shares)) or text_of(NAME)}
        keys |= {"field": text_of(NAME), "op": one_of(["set", "append", "remove"])}
        return object_of(keys | {"to": {"anyOf": scalars}})

    def _held(self, field: Field) -> JsonSchema | None:
        """The whole value of a field or a parameter."""
        if not (value := self._value(field)):
            return None
        if field.is_many:
            return none_or_some(value, self._caps.members)
        return _or_null(value) if field.nullable else value

    def _value(self, field: Field) -> JsonSchema | None:
        if field.kind == "ref":
            return self._ids(field.targets or tuple(self._conventions.shares))
        return scalar_of(field, NAME) if len(field.values) <= _MAX_ENUM else text_of(NAME)

    def _ids(self, type_names: tuple[str, ...]) -> JsonSchema | None:
        ids = [i for i in self._entities if type_of(i) in type_names]
        return self._shared(one_of(ids)) if ids else None

    def _shared(self, schema: JsonSchema) -> JsonSchema:
        if schema not in self._definitions:
            self._definitions.append(schema)
        return {"$ref": f"#/$defs/def{self._definitions.index(schema)}"}


def _or_null(schema: JsonSchema) -> JsonSchema:
    return {"anyOf": [schema, NULL]}


def _array(items: JsonSchema, least: int, most: int) -> JsonSchema:
    return array_of(items, most) | ({"minItems": least} if least else {})
