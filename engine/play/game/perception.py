"""What is around a character, and the words for it. All that a player is shown comes from here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from canonlog.compiler import (
    COMMON_FIELDS,
    Domain,
    Effect,
    Entity,
    Observer,
    State,
    Value,
    Viewpoint,
    is_id,
    is_number,
    members,
    reference_key,
    show,
    type_of,
)
from canonlog.engine.llm import one_line
from canonlog.engine.play.game.settings import PlaySettings, play_settings
from canonlog.engine.reading import StateCopy
from canonlog.engine.text import name_of, named_in

# Of the entities that one field leads to or from. It keeps a turn's cost level as a world grows.
MOST_LINKED = 40


@dataclass(frozen=True)
class Sighting:
    """An entity in words: its name, what it is like, and sentences on how it stands."""

    name: str
    definition: str
    states: tuple[str, ...]

    def __str__(self) -> str:
        said = " ".join(filter(None, [self.definition, *self.states]))
        return f"{self.name}: {said}" if said else self.name


class Surroundings:
    """The entities near a character, as a viewpoint sees them. Use it while its state is open."""

    def __init__(self, seen: Viewpoint, player: str) -> None:
        self.seen, self.player, self.domain = seen, player, seen.domain
        self.settings: PlaySettings = play_settings(seen.domain)
        self._entities: dict[str, Entity | None] = {}
        place = self.entity(player).get(self.settings.place)
        self.place = place if isinstance(place, str) else None

    def entity(self, entity_id: str) -> Entity:
        """Gives what is seen of an entity, which may be nothing."""
        if entity_id not in self._entities:
            self._entities[entity_id] = self.seen.entity(entity_id)
        return self._entities[entity_id] or {}

    @cached_property
    def here(self) -> list[str]:
        """Who and what is in the place, each followed by what it holds."""
        place = members(self.place)
        found = (i for i in self._linked(place) if type_of(i) != type_of(self.place or ""))
        return self._with_contents(i for i in found if i != self.player)

    @cached_property
    def carried(self) -> list[str]:
        """What the character holds, each followed by its contents."""
        return self._with_contents(self._linked([self.player]))

    @cached_property
    def company(self) -> list[str]:
        """The other characters who are here."""
        return [i for i in self.here if type_of(i) == type_of(self.player)]

    @cached_property
    def journal(self) -> list[str]:
        """The entities that matter everywhere, such as quests and the clock."""
        kinds = self.settings.journal
        return [i for kind in kinds for i in islice(self.seen.ids(f"{kind}:"), MOST_LINKED)]

    def near(self, text: str = "") -> list[str]:
        """Lists all that a turn concerns, with those whom a text names, the nearest first."""
        named = named_in(text, self.seen) if text else []
        centre = [self.player, *members(self.place)]
        found = chain(centre, named, self.journal, self.company, self.carried, self.here)
        return list(dict.fromkeys(found))

    def targets(self, entity_ids: Iterable[str]) -> list[str]:
        """Lists the entities to which some others refer."""
        values = (value for i in entity_ids for value in self.entity(i).values())
        found = (m for value in values for m in members(value)[-MOST_LINKED:] if is_id(m))
        return [i for i in dict.fromkeys(found) if self.entity(i)]

    def _with_contents(self, entity_ids: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(j for i in entity_ids for j in (i, *self._linked([i]))))

    def _linked(self, entity_ids: Iterable[str]) -> Iterator[str]:
        """Those that are seen to refer to these. Hidden fields are only bookkeeping."""
        kinds = self.domain.schema.types
        for target in entity_ids:
            names = dict.fromkeys(
                field.name
                for kind, each in kinds.items()
                for field in each.fields.values()
                if type_of(target) in field.targets and not field.hidden
                if kind not in self.settings.journal
            )
            for name in names:
                holders = islice(self.seen.whole.find(reference_key(target), name), MOST_LINKED)
                yield from (i for i in holders if target in members(self.entity(i).get(name)))


class Perception(Surroundings):
    """What a character perceives of one state, in words and with no IDs."""

    def __init__(self, domain: Domain, state: State, player: str) -> None:
        observer = Observer(play_settings(domain).role, player, player)
        super().__init__(Viewpoint(domain, state, observer), player)

    def name(self, entity_id: str) -> str:
        """Gives what to call an entity that is seen."""
        return name_of(entity_id, self.entity(entity_id))

    def copy(self, entity_ids: Iterable[str]) -> StateCopy:
        """Copies what is seen of some entities, and of those to which they refer."""
        ids = list(entity_ids)
        return StateCopy(self.domain, {i: self.entity(i) for i in [*ids, *self.targets(ids)]})

    @property
    def ending(self) -> str | None:
        """How the story ended, if it has."""
        entity_id, _, name = (self.settings.ending or "").rpartition(".")
        ending = (self.seen.whole.entity(entity_id) or {}).get(name) if entity_id else None
        return str(ending) if ending else None

    @property
    def knowledge(self) -> list[str]:
        """The secrets that the character has learned."""
        return [self.name(i) for i in self.targets([self.player]) if self._is_secret(i)]

    def describe(self, entity_id: str) -> Sighting:
        """Puts an entity into words. That it is here or carried goes without saying."""
        entity, called, states = self.entity(entity_id), self.name(entity_id), []
        for name, value in entity.items():
            default = self.domain.schema.require_field(entity_id, name).default
            is_usual = not members(value) or (isinstance(value, bool) and value == bool(default))
            is_plain = value in (self.place, self.player) or any(
                map(self._is_secret, members(value))
            )
            if self._is_worded(entity_id, name) and not (is_usual or is_plain):
                said = self._statement(entity_id, name, value)
                states.append(
                    capitalized(said.removeprefix(capitalized(called)).lstrip(": ")) + "."
                )
        return Sighting(called, one_line(str(entity.get("definition") or "")), tuple(states))

    def changes_to(self, after: "Perception", effect: Effect) -> list[str]:
        """Words each change of an effect that the character could watch from start to end."""
        near, words = {*self.near(), *after.near()}, []
        for entity_id, name in dict.fromkeys((c.object, c.field) for c in effect.changes):
            is_watched = all(
                each.entity(entity_id) and each.seen.sees_field(entity_id, name)
                for each in (self, after)
            )
            is_told = name not in self.settings.quiet and self._is_worded(entity_id, name)
            if not (entity_id in near and is_watched and is_told):
                continue
            old, new = self.entity(entity_id).get(name), after.entity(entity_id).get(name)
            if gained := isinstance(new, list) and [m for m in new if m not in members(old)]:
                words.append(after._statement(entity_id, name, gained) + ".")
            elif old != new and f"{entity_id}.{name}" != self.settings.ending:
                was = f" (was {show(old)})" if is_number(old) else ""
                words.append(f"{after._statement(entity_id, name, new)}{was}.")
        return words

    def _is_worded(self, entity_id: str, name: str) -> bool:
        """A derived field with no wording is there for the rules."""
        field = self.domain.schema.require_field(entity_id, name)
        is_state = name not in (*COMMON_FIELDS, self.settings.report)
        return is_state and bool(field.says or not field.derived)

    def _statement(self, entity_id: str, name: str, value: Value) -> str:
        named = {
            i: self.entity(i) for i in [entity_id, *members(value)] if is_id(i) and self.entity(i)
        }
        return capitalized(StateCopy(self.domain, named).statement(entity_id, name, value))

    def _is_secret(self, value: Value) -> bool:
        kind = self.domain.schema.types.get(type_of(value)) if is_id(value) else None
        return bool(kind and kind.known_through)


def capitalized(text: str) -> str:
    """Puts a sentence on one line, with a capital first letter and the rest as it is."""
    text = one_line(text)
    return text[:1].upper() + text[1:]
