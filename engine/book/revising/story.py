"""A book's beats compiled again in memory, in order, from one that has changed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from canonlog.compiler import Diagnostic, Field, StateChange, Value, has_member, members, same, show
from canonlog.engine.book import layout
from canonlog.engine.book.changes import named_ids, unmet_goals, without_claims
from canonlog.engine.book.plan import Beat, Chapter
from canonlog.engine.book.planning.compiling import rehearsed
from canonlog.engine.book.planning.rehearsal import Rehearsal
from canonlog.engine.book.planning.slots import Entities, Slot
from canonlog.engine.book.revising.drift import Drift
from canonlog.engine.book.state import BookState


class Trial(NamedTuple):
    """`beat` is the plan less its `faults`, and `after` is the state that it leaves."""

    beat: Beat
    by: str
    faults: tuple[Diagnostic, ...]
    after: Entities


class Story:
    """It keeps only how it differs from the log, so all that happens between beats still counts."""

    def __init__(self, book: BookState) -> None:
        self.book = book
        self.changed: dict[str, Trial] = {}
        self.purposes: dict[str, str] = {}
        self._seq = 0
        self._schema = book.conventions.domain.schema
        self._drift = Drift()
        self._drift_after: dict[str, Drift] = {}

    @property
    def has_drifted(self) -> bool:
        return bool(self._drift)

    def enter(self, path: str) -> None:
        """What was set since the last beat, such as by an `apply`, no longer differs."""
        entity, entry = self.book.timeline.entity_at, self.book.scenes[path].entry
        was, now = ({i: entity(i, seq) for i in self._drift.values} for seq in (self._seq, entry))
        self._drift = self._drift.less(Drift.between(self._schema, was, now))

    def chapter(self, path: str) -> Chapter:
        """That of a beat, as it now stands."""
        chapter, place = self.book.scenes[path].chapter, layout.parent_of(path)
        return chapter.but(purpose=self.purposes.get(place, chapter.purpose))

    def slot(self, path: str) -> Slot:
        """Where the next beat starts. Key changes do not bind it: the author has overruled them."""
        entities = self._drift.over(self.book.timeline.entities_at(self.book.scenes[path].entry))
        chapter = self.chapter(path).but(key_changes=[])
        return Slot(layout.parent_of(path), chapter, "", entities, [], is_first=False)

    def trial(self, path: str, beat: Beat, by: str) -> Trial:
        slot = self.slot(path)
        occasion = replace(
            self.book.scenes[path].occasion, reserved_ids=set(self.book.timeline.entities)
        )
        rehearsal = Rehearsal(self.book.conventions, slot, (), by, occasion)
        [made] = rehearsed(rehearsal, slot, [beat.with_steps(without_claims(beat.steps))])
        return Trial(made, by, tuple(rehearsal.faults), rehearsal.state.entities)

    def as_planned(self, path: str) -> Trial:
        """The beat that the log has, with whatever now speaks against it."""
        scene = self.book.scenes[path]
        trial = self.trial(path, scene.beat, scene.by)
        beat = scene.beat.but(state_changes=trial.beat.state_changes)
        return trial._replace(beat=beat, faults=(*self._lost_premises(path), *trial.faults))

    def take(self, path: str, trial: Trial) -> None:
        scene, timeline = self.book.scenes[path], self.book.timeline
        if trial.beat != scene.beat:
            self.changed[path] = trial
        self._seq = scene.end
        drift = Drift.between(self._schema, timeline.entities_at(scene.end), trial.after)
        self._drift = self._drift_after[path] = drift

    def still_reached(self, goals: list[StateChange], last_beat: str) -> list[StateChange]:
        """The key changes of a part, less those that it no longer makes."""
        if not (drift := self._drift_after.get(last_beat)):
            return goals
        missed = unmet_goals(
            goals, drift.over(self.book.timeline.entities_at(self.book.scenes[last_beat].end))
        )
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
                    message = f"{entity_id}.{name} is now {show(now)}, not {show(was)} as planned"
                    yield Diagnostic("stale-plan", message, object=entity_id, field=name)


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
