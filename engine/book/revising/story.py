"""A book's beats compiled again in memory, in order, from one that has changed."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple, Self

from canonlog.compiler import (
    Diagnostic,
    Evidence,
    Field,
    Schema,
    StateChange,
    Statement,
    Value,
    has_member,
    is_id,
    members,
    same,
    shaped,
    show,
    to_json,
    with_names,
    without,
)
from canonlog.engine.book import layout, records
from canonlog.engine.book.changes import changed_fields, named_ids, unmet_goals, without_claims
from canonlog.engine.book.plan import Arc, Beat, Chapter, Part, Plan, document, summary_of
from canonlog.engine.book.planning.compiling import PlanCompiler
from canonlog.engine.book.planning.slots import Entities, Slot
from canonlog.engine.book.records import BookRecord
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import Fact
from canonlog.engine.book.writing.prompts import describe_fact
from canonlog.engine.store import Edit
from canonlog.engine.text import name_of


@dataclass(frozen=True)
class _Drift:
    """How the state of a revised story differs from the log's at the same point.

    `whole` are the entities that only one of the two has, as the revised story has them.
    """

    values: dict[str, dict[str, Value]] = field(default_factory=dict)
    whole: Entities = field(default_factory=dict)

    @classmethod
    def between(cls, schema: Schema, logged: Entities, revised: Entities) -> Self:
        drift = cls()
        for entity_id in sorted({*logged, *revised}):
            was, now = logged.get(entity_id), revised.get(entity_id)
            if was is now:
                continue
            if was is None or now is None:
                drift.whole[entity_id] = now
            elif names := sorted(changed_fields(schema, entity_id, was, now)):
                drift.values[entity_id] = {name: now.get(name) for name in names}
        return drift

    def __bool__(self) -> bool:
        return bool(self.values or self.whole)

    def less(self, since: "_Drift") -> "_Drift":
        """Without the values that the log has set `since`."""
        values = {
            i: {name: value for name, value in own.items() if name not in since.values.get(i, ())}
            for i, own in self.values.items()
        }
        return _Drift({entity_id: own for entity_id, own in values.items() if own}, self.whole)

    def over(self, logged: Entities) -> Entities:
        """The revised state."""
        entities = logged | self.whole
        for entity_id, values in self.values.items():
            if (entity := entities.get(entity_id)) is not None:
                fields = {**entity, **values}
                entities[entity_id] = {k: v for k, v in fields.items() if v is not None}
        return entities


class BeatAttempt(NamedTuple):
    """A plan for one beat, compiled.

    `beat` is the plan less its `faults`, and `after` is the state that it leaves.
    """

    beat: Beat
    by: str
    faults: tuple[Diagnostic, ...]
    after: Entities


class RevisedStory:
    """A book while it is being revised, beat by beat.

    It keeps only how it differs from the log, so all that happens between beats still counts.
    """

    def __init__(self, book: BookState) -> None:
        self.book = book
        self._changed: dict[str, BeatAttempt] = {}
        self._parts = book.parts()
        self._seq = 0
        self._schema = book.schema
        self._drift = _Drift()
        self._drift_after: dict[str, _Drift] = {}

    @property
    def has_drifted(self) -> bool:
        return bool(self._drift)

    def enter(self, path: str) -> None:
        """Move on to a beat. What was set since the last, as by an `apply`, no longer differs."""
        entity, entry = self.book.timeline.entity_at, self.book.scenes[path].entry
        was, now = ({i: entity(i, seq) for i in self._drift.values} for seq in (self._seq, entry))
        self._drift = self._drift.less(_Drift.between(self._schema, was, now))

    def beat(self, path: str) -> Beat:
        """Give a beat's plan, as it now stands."""
        return self._changed[path].beat if path in self._changed else self.book.scenes[path].beat

    def part(self, path: str) -> Arc | Chapter:
        """Give an arc or a chapter, with its title and summary as they now stand."""
        return self._parts[path]

    def retell(self, path: str, title: str, summary: str) -> None:
        """Give an arc or a chapter another title and summary."""
        key = "summary" if isinstance(part := self._parts[path], Arc) else "purpose"
        self._parts[path] = part.but(title=title, **{key: summary})

    def content(self, path: str) -> list[str]:
        """Tell what is now in a chapter, beat by beat, or in an arc, chapter by chapter."""
        if isinstance(part := self._parts[path], Chapter):
            return [self.beat(each).instruction for each in layout.beat_paths(path, part.beats)]
        own = (each for each in self._parts if each != path and layout.is_within(each, path))
        return [summary_of(self._parts[each]) or " ".join(self.content(each)) for each in own]

    def instructions_before(self, path: str, count: int) -> list[str]:
        """Give what the last few beats before one now have."""
        earlier = list(takewhile(path.__ne__, self.book.scenes))[-count:]
        return [self.beat(each).instruction for each in earlier]

    def differences(self, path: str, cast: Container[str]) -> list[str]:
        """Say how some entities now differ as a beat begins."""
        book, entry = self.book, self.book.scenes[path].entry
        values = (
            (entity_id, name, (book.timeline.entity_at(entity_id, entry) or {}).get(name), now)
            for entity_id, own in self._drift.values.items()
            for name, now in own.items()
            if entity_id in cast and book.conventions.is_cast(entity_id)
        )
        return [describe_value(book, *each)[1] for each in values]

    def slot(self, path: str) -> Slot:
        """Give where a beat starts. Key changes do not bind it: the author has overruled them."""
        entities = self._drift.over(self.book.timeline.entities_at(self.book.scenes[path].entry))
        chapter = self.book.scenes[path].chapter.but(key_changes=[])
        return Slot(layout.parent_of(path), chapter, "", entities, [], is_first=False)

    def attempt(self, path: str, beat: Beat, by: str) -> BeatAttempt:
        """Compile a plan for a beat against the revised state, and change nothing."""
        book = self.book
        context = replace(book.scenes[path].context, reserved_ids=set(book.timeline.entities))
        compiler = PlanCompiler(book.conventions, [self.slot(path)], by, context)
        [made] = compiler.compile_beats([beat.with_steps(without_claims(beat.steps))])
        return BeatAttempt(made, by, tuple(compiler.faults), compiler.state.entities)

    def as_planned(self, path: str) -> BeatAttempt:
        """Compile the beat that the log has, to find what now speaks against it."""
        scene = self.book.scenes[path]
        attempt = self.attempt(path, scene.beat, scene.by)
        beat = scene.beat.but(state_changes=attempt.beat.state_changes)
        return attempt._replace(beat=beat, faults=(*self._lost_premises(path), *attempt.faults))

    def take(self, path: str, attempt: BeatAttempt) -> None:
        """Make an attempt the beat's plan, and go on from the state that it leaves."""
        scene, timeline = self.book.scenes[path], self.book.timeline
        if attempt.beat != scene.beat:
            self._changed[path] = attempt
        self._seq = scene.end
        drift = _Drift.between(self._schema, timeline.entities_at(scene.end), attempt.after)
        self._drift = self._drift_after[path] = drift

    def edits(self) -> list[Edit]:
        """Return the edits that make the log tell this story, in the log's order."""
        book = self.book
        chapters = {path: self._revised_chapter(path, was) for path, was in book.chapters().items()}
        parts: dict[str, Part] = {**dict(self._revised_arcs(chapters)), **chapters}
        changed = (path for path in parts if parts[path] != book.compiled[path].part)
        edits = [self._part_edit(path, parts[path]) for path in changed]
        edits += self._root_edits(part for part in parts.values() if isinstance(part, Arc))
        for path, (beat, by, faults, _) in self._changed.items():
            if (seq := book.scenes[path].seq) is not None:
                content = {"flags": [], **records.flagged(records.as_warnings(faults))}
                entry = BookRecord("beat", path, content, records.transaction(beat.steps))
                edits.append(entry.as_edit(seq, by))
        return sorted(edits, key=lambda edit: edit.seq)

    def _revised_chapter(self, path: str, was: Chapter) -> Chapter:
        beats = layout.beat_paths(path, was.beats)
        beats |= {p: self._changed[p].beat for p in beats if p in self._changed}
        goals = self._still_reached(was.key_changes, list(beats)[-1])
        retold = {"title": self._parts[path].title, "purpose": summary_of(self._parts[path])}
        return was.but(**retold, key_changes=goals, beats=list(beats.values()))

    def _revised_arcs(self, chapters: Mapping[str, Chapter]) -> Iterator[tuple[str, Arc]]:
        last_beats = {path.partition("/")[0]: path for path in self.book.scenes}
        for path, arc in self.book.arcs().items():
            own = [each.but(beats=[]) for p, each in chapters.items() if layout.is_within(p, path)]
            goals = self._still_reached(arc.key_changes, last_beats[path])
            retold = {"title": self._parts[path].title, "summary": summary_of(self._parts[path])}
            yield path, arc.but(**retold, key_changes=goals, chapters=own)

    def _root_edits(self, arcs: Iterable[Arc]) -> Iterator[Edit]:
        """The root lists the arcs too, and an arc that is made again starts from that."""
        pairs = iter(zip(self.book.arcs().values(), arcs, strict=True))
        for event in self.book.ledger.events(self.book.first):
            if (records.record_of(event) or {}).get("record") in ("root", "sequel"):
                entry = BookRecord.of(event)
                plan = shaped(Plan, entry.content["plan"])
                listed = [_as_listed(each, *next(pairs)) for each in plan.macro_arc]
                if listed != plan.macro_arc:
                    content = {**entry.content, "plan": document(plan.but(macro_arc=listed))}
                    yield entry._replace(content=content).as_edit(event.seq, event.by)

    def _part_edit(self, path: str, part: Part) -> Edit:
        compiled = self.book.compiled[path]
        entry = BookRecord.of(self.book.ledger.event(compiled.seq))
        content = {**entry.content, "plan": records.as_recorded(part)}
        return entry._replace(content=content).as_edit(compiled.seq, compiled.by)

    def _still_reached(self, goals: list[StateChange], last_beat: str) -> list[StateChange]:
        """Give the key changes of a part, less those that it no longer makes."""
        if not (drift := self._drift_after.get(last_beat)):
            return goals
        logged = self.book.timeline.entities_at(self.book.scenes[last_beat].end)
        missed = unmet_goals(goals, drift.over(logged))
        return [goal for goal in goals if not any(_is_about(goal, each) for each in missed)]

    def _lost_premises(self, path: str) -> Iterator[Diagnostic]:
        scene, conventions = self.book.scenes[path], self.book.conventions
        in_play = {*scene.beat.entities, scene.beat.viewpoint, *named_ids(scene.beat.actions)}
        own = {(c.object, c.field) for c in scene.changes if not c.is_consequence}
        for entity_id, values in self._drift.values.items():
            entity = self.book.timeline.entity_at(entity_id, scene.entry) or {}
            for name, now in values.items():
                was, field = entity.get(name), self._schema.field(entity_id, name)
                is_own = (entity_id, name) in own
                is_about = (is_own or entity_id in in_play) and name != conventions.spec.first_use
                if field and is_about and _is_relied_on(field, was, now, in_play, is_own=is_own):
                    yield with_names(_stale_plan(entity_id, field, was, now), self.book.timeline)


def describe_value(
    book: BookState, entity_id: str, name: str, was: Value, now: Value
) -> tuple[str, str]:
    """Put in words the value that a field had, and the one that it has instead."""

    def called(value: Value) -> Value:
        entity = book.timeline.entity(value) if is_id(value) else None
        return value if entity is None else name_of(value, entity)

    def said(values: Iterable[Value], *, holds: bool = True) -> list[str]:
        facts = (Fact(entity_id, called(entity_id), name, called(v), holds) for v in values)
        return [describe_fact(fact, book.schema) for fact in facts]

    lost, gained = without(members(was), members(now)), without(members(now), members(was))
    gone = [] if gained and not isinstance(now, list) else said(lost, holds=False)
    before = "; ".join(said(lost)) or f"it was not so that {'; '.join(said(gained))}"
    return f"{before}.", "; ".join([*said(gained), *gone]) + "."


def _stale_plan(entity_id: str, field: Field, was: Value, now: Value) -> Diagnostic:
    """The message is for the planner, and the evidence puts it in words for the author."""
    stated = partial(
        Statement, entity_id, field.name, says=field.says, kind=field.kind, is_many=field.is_many
    )
    if field.is_many:
        lost = without(members(was), members(now))
        facts = [stated(each, holds=False) for each in lost]
        facts += (stated(each, is_new=True) for each in lost)
    else:
        facts = [stated(to_json(now)), stated(to_json(was), is_new=True)]
    message = f"{entity_id}.{field.name} is now {show(now)}, not {show(was)} as planned"
    evidence = Evidence(message, facts=tuple(facts))
    return Diagnostic("stale-plan", message, object=entity_id, field=field.name, evidence=evidence)


def _as_listed(listed: Arc, was: Arc, now: Arc) -> Arc:
    keys = [key for key in ("title", "summary", "key_changes") if vars(was)[key] != vars(now)[key]]
    return listed.but(**{key: vars(now)[key] for key in keys})


def _is_relied_on(
    field: Field, was: Value, now: Value, in_play: set[str | None], *, is_own: bool
) -> bool:
    """A beat that names the giver relies on who held the key. One that takes someone to the inn,
    and does not say from where, relies on nothing."""
    if field.derived:
        return False
    if field.kind == "ref":
        return any(m in in_play and not has_member(members(now), m) for m in members(was))
    return field.kind == "bool" or (is_own and not field.is_many)


def _is_about(goal: StateChange, other: StateChange) -> bool:
    is_same_place = (goal.object, goal.field) == (other.object, other.field)
    return is_same_place and (goal.op == "set" or same(goal.to, other.to))
