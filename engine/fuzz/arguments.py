"""Choose an action's arguments, from the records near the caller and the entities aimed at."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Literal, NamedTuple

from canonlog.compiler import NUMERIC, Action, Field, Glob, Value, bare, is_id, members, type_of
from canonlog.engine.fuzz.experience import Experience, traits
from canonlog.engine.fuzz.sandbox import Position, Sandbox
from canonlog.engine.fuzz.value_pool import shifted_by

_LENGTHS = (1, 1, 1, 2, 2, 4)
_LOOKS = 6
# Chances.
_SHUFFLED = 0.1
_WILD = 0.25
_LEFT_OUT = 0.3


class ArgumentSource(NamedTuple):
    """Where an argument is looked for.

    `anchor` is a parameter, or `$by`, `$aim` or `$last` (what the move before named or changed).
    `at` takes the anchor itself if that fits, and `near` another that is reached `via` a type.
    """

    way: Literal["at", "near", "anywhere", "given"]
    anchor: str = ""
    via: str = ""


@dataclass
class ArgumentPicker:
    """The arguments of one call, as they are drawn, mended and varied."""

    sandbox: Sandbox
    position: Position
    random: Random
    experience: Experience
    action: Action
    # The entities behind `$by`, `$aim` and `$last`.
    anchors: Mapping[str, Sequence[str]]
    arguments: dict[str, Value] = field(default_factory=dict)
    # In the order in which the arguments were first drawn.
    sources: dict[str, ArgumentSource] = field(default_factory=dict)

    def draw_all(self, given: Mapping[str, Value]) -> None:
        """Draw each argument that is not given, with an eye on those before it."""
        names = list(self.action.params)
        if self.random.random() < _SHUFFLED:
            self.random.shuffle(names)
        for name in sorted(names, key=lambda name: name not in given):
            if name in given:
                self.arguments[name], self.sources[name] = given[name], ArgumentSource("given")
            else:
                self._draw(name)

    def hope(self) -> float:
        """Give the chance that the call is worth a try, from how such entities have fared."""
        return min(map(self.experience.hope, self._sorts()), default=1)

    def mended(self, name: str, hints: Sequence[Value]) -> "ArgumentPicker":
        """Give the call with another value for an argument that was blamed."""
        copy, param, old = self._copy(), self.action.params[name], members(self.arguments[name])
        fitting = [value for value in self._fitted(param, hints) if value not in old]
        # What a test of an entity reads is seldom the entity that would pass it.
        if fitting and self.random.random() < (0.2 if param.kind == "ref" else 0.7):
            new, place = self.random.choice(fitting), self.random.randrange(len(old) or 1)
            copy.arguments[name] = [*old[:place], new, *old[place + 1 :]] if param.is_many else new
            copy.sources[name] = ArgumentSource("given")
        else:
            copy._draw(name)
        return copy._following(name)

    def varied(self, name: str) -> "ArgumentPicker":
        """Give the call with one argument changed, at times to what is likely to be refused."""
        copy, is_wild = self._copy(), self.random.random() < _WILD
        if is_wild and isinstance(old := self.arguments[name], list):
            stray = self._one(self.action.params[name], ArgumentSource("anywhere"), None)
            odd = [[], old[:-1], old + old[-1:], old * 2, old[::-1], old + members(stray)]
            copy.arguments[name] = self.random.choice(odd)
        else:
            copy._draw(name, is_wild=is_wild)
        return copy._following(name) if self.random.random() > _WILD else copy

    def note_source(self, name: str, *, has_passed: bool) -> None:
        """Credit or blame the source of an argument."""
        self.experience.note((self.action.name, name, self.sources[name]), was_accepted=has_passed)

    def note_accepted(self) -> None:
        """Credit the source and the sort of each argument."""
        for name in self.arguments:
            self.note_source(name, has_passed=True)
        for sort in self._sorts():
            self.experience.note(sort, was_accepted=True)

    def note_refused(self, of_wrong_sort: Sequence[str]) -> None:
        """Blame the action, and the sorts of some entities among the arguments."""
        for choice in (self.action.name, *self._sorts(of_wrong_sort)):
            self.experience.note(choice, was_accepted=False)

    def _copy(self) -> "ArgumentPicker":
        return replace(self, arguments=dict(self.arguments), sources=dict(self.sources))

    def _following(self, changed: str) -> "ArgumentPicker":
        """Draws again whatever was drawn from an argument that has changed."""
        stale = {changed}
        for name, source in list(self.sources.items()):
            if source.anchor in stale:
                self._draw(name)
                stale.add(name)
        return self

    def _sorts(self, only: Sequence[str] | None = None) -> list[Hashable]:
        given = ((name, each) for name, value in self.arguments.items() for each in members(value))
        return [self._sort(name, value) for name, value in given if only is None or value in only]

    def _sort(self, name: str, value: Value) -> Hashable:
        return self.action.name, name, traits(self.position.state, value)

    def _draw(self, name: str, *, is_wild: bool = False) -> None:
        param, sources = self.action.params[name], list(self._sources_for(name))
        weigh = self.experience.hope if is_wild else self.experience.success
        # Until more is known, an argument is taken to have most to do with the other arguments.
        weights = [
            weigh((self.action.name, name, each)) * (3 if each.anchor in self.arguments else 1)
            for each in sources
        ]
        [source] = self.random.choices(sources, weights)
        self.sources[name] = source
        if not param.is_required and self.random.random() < _LEFT_OUT:
            self.arguments[name] = None
        elif param.is_many:
            self.arguments[name] = self._list(param, source)
        else:
            self.arguments[name] = self._one(param, source, self._any_anchor(source))

    def _sources_for(self, name: str) -> Iterator[ArgumentSource]:
        yield ArgumentSource("anywhere")
        params = self.action.params
        if params[name].kind in ("enum", "bool"):
            return
        drawn = list(self.sources)
        earlier = drawn[: drawn.index(name)] if name in drawn else drawn
        anchors = [*self.anchors, *(other for other in earlier if params[other].kind == "ref")]
        for anchor in filter(self._entities, anchors):
            yield ArgumentSource("at", anchor)
            if type_of(first := self._entities(anchor)[0]) in params[name].targets:
                ways = self.position.links.neighbours(first)
                yield from (ArgumentSource("near", anchor, via) for via in ways)

    def _entities(self, anchor: str) -> Sequence[str]:
        return self.anchors.get(anchor) or members(self.arguments.get(anchor))

    def _any_anchor(self, source: ArgumentSource) -> str | None:
        entities = self._entities(source.anchor)
        return self.random.choice(entities) if entities else None

    def _list(self, param: Field, source: ArgumentSource) -> list[Value]:
        """Member for member beside a list that it is drawn from, or else mostly as long as one."""
        if isinstance(beside := self.arguments.get(source.anchor), list):
            values = [self._one(param, source, anchor) for anchor in beside]
            return [value for value in values if value is not None]
        options = self._options(param, source, self._any_anchor(source))
        others = (value for name, value in self.arguments.items() if name != param.name)
        lengths = [len(value) for value in others if isinstance(value, list)]
        length = self.random.choice([*_LENGTHS, *lengths * len(_LENGTHS)])
        return self.random.sample(options, min(length, len(options)))

    def _one(self, param: Field, source: ArgumentSource, anchor: str | None) -> Value:
        """Of a few, one of a sort that is not always refused."""
        options = self._options(param, source, anchor)
        for value in self.random.sample(options, min(len(options), _LOOKS)):
            if self.random.random() < self.experience.hope(self._sort(param.name, value)):
                return value
        return self.random.choice(options) if options else None

    def _options(self, param: Field, source: ArgumentSource, anchor: str | None) -> list[Value]:
        pool, state, links = self.sandbox.pool, self.position.state, self.position.links
        if param.kind != "ref":
            held = self._held_near(anchor, param) if anchor else []
            return held or self.random.choice(pool.for_parameter(param, state, self.random))
        types = param.targets or pool.types
        find = links.around if source.way == "at" else partial(links.nearest, via=source.via)
        if anchor and (near := find(anchor, types, self.random)):
            return near
        made = [i for i, entity in state.entities.items() if entity and type_of(i) in types]
        return made + [i for t in types for i in pool.existing(Glob(f"{t}:*"), state, self.random)]

    def _held_near(self, anchor: str, param: Field) -> list[Value]:
        """What an entity or one of its neighbours holds, and amounts just either side of that."""
        groups = [[anchor], *self.position.links.neighbours(anchor).values()]
        holder = self.random.choice(self.random.choice([groups[0], *groups]))
        schema, kinds = (
            self.sandbox.domain.schema,
            NUMERIC if param.kind in NUMERIC else [param.kind],
        )
        values: list[Value] = [bare(holder)] if param.kind == "text" else []
        for name, stored in (self.position.state.entity(holder) or {}).items():
            if (held := schema.field(holder, name)) and held.kind in (*kinds, "any"):
                values += members(held.load(stored))
        values = self.random.sample(values, min(len(values), 2))
        return self._fitted(param, values + [near for v in values for near in shifted_by(v, [1])])

    def _fitted(self, param: Field, values: Sequence[Value]) -> list[Value]:
        state = self.position.state
        if param.kind == "ref":  # A call cannot create what it names.
            values = [value for value in values if is_id(value) and state.entity(value) is not None]
        return self.sandbox.pool.fitted(param, values, state)
