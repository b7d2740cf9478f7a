"""Compile one node's plan against the state that it starts from, into the records that store it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from canonlog.compiler import (
    Diagnostic,
    Fault,
    Location,
    Resolver,
    StateChange,
    is_id,
    members,
    path_of,
)
from canonlog.engine.book import layout, records
from canonlog.engine.book.changes import as_state_changes, as_steps, named_ids
from canonlog.engine.book.plan import MAX_CHANGES, MAX_IN_PLAY, Arc, Beat, Chapter, K, Part, Plan
from canonlog.engine.book.planning.rehearsal import AcceptedSteps, Rehearsal
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.records import BookRecord
from canonlog.engine.book.state import BookState
from canonlog.engine.text import NameFinder

_STEP_KEYS, _KEY_STEP_KEYS = ("actions", "state_changes"), ("key_actions", "key_changes")
_FAULTS_OF_A_STORY = ("constraint", "requirement", "blocks-later-plan")


def compile_plan(
    book: BookState, slots: Sequence[Slot], part: Part, by: str
) -> tuple[list[BookRecord], tuple[Diagnostic, ...]]:
    """Compile the plan of the first of `slots`, keeping the later ones possible.

    Returns its records and its faults. The records pass, since they leave out what is at fault.
    """
    compiler = PlanCompiler(book.conventions, slots, by)
    return compiler.compile_part(book, part), tuple(compiler.faults)


class PlanCompiler(Rehearsal):
    """A rehearsal of a whole part, which also fills in what its plan leaves implied."""

    def compile_part(self, book: BookState, part: Part) -> list[BookRecord]:
        """Return the records that store a part."""
        if isinstance(part, Plan):
            return [self._root(book, part)]
        part = part.but(key_actions=[], key_changes=self.slot.goals)
        return [self._arc(part)] if isinstance(part, Arc) else self._outline(part)

    def compile_beats(self, beats: Sequence[Beat]) -> list[Beat]:
        """Return the beats with full IDs and true claims, and less what the compiler refuses."""
        names, done = NameFinder(self.slot.entities), []
        for index, beat in enumerate(beats):
            beat = self._with_entities(names, beat, at := ("beats", index))
            made = self._perform_part(beat, at, is_due=index == len(beats) - 1)
            steps = as_steps(self.schema, made.calls, made.effect.changes)
            ready = [i for i in beat.entities if not self._awaits_first_use(i)]
            done.append(beat.with_steps(steps).but(entities=ready))
        return done

    def _root(self, book: BookState, plan: Plan) -> BookRecord:
        known = {i: fields for i, fields in plan.global_entities.items() if self.state.entity(i)}
        cast = self.register(plan.global_entities, ("global_entities",))
        transaction = records.transaction(self.amend(known, ("global_entities",)), cast)
        arcs = []
        for index, arc in enumerate(plan.macro_arc):
            chapters = len(arc.chapters or layout.chapter_budgets(book.brief, arc.words or 0))
            tick = self.conventions.tick(chapters - (self.slot.is_first and index == 0))
            self.perform(tick, at := ("macro_arc", index))
            arcs.append(self._with_key_changes(arc, at).but(entities={}, chapters=[]))
        kind: records.Kind = "sequel" if book.bible else "root"
        return self._record(kind, plan.but(macro_arc=arcs), transaction)

    def _arc(self, arc: Arc) -> BookRecord:
        cast = self.register(arc.entities, ("entities",))
        chapters = []
        for index, chapter in enumerate(arc.chapters):
            if index or not self.slot.is_first:
                self.perform(self.conventions.tick(1), ("chapters", index))
            is_due = index == len(arc.chapters) - 1 and not _is_outlined(arc)
            keyed = self._with_key_changes(chapter, ("chapters", index), is_due=is_due)
            chapters.append(keyed.but(beats=[]))
        return self._record("arc", arc.but(chapters=chapters), records.transaction(cast=cast))

    def _outline(self, chapter: Chapter) -> list[BookRecord]:
        # Adding, where a revision has put another chapter before this one, still counts right.
        tick = records.transaction(self.perform(self.slot.tick, ("beats",)).steps)
        beats = self.compile_beats(chapter.beats)
        entries = [self._record("outline", chapter.but(beats=beats), tick)]
        for path, beat in layout.beat_paths(self.slot.path, beats).items():
            entries.append(BookRecord("beat", path, {}, records.transaction(beat.steps)))
        return entries

    def _record(self, kind: records.Kind, part: Part, transaction: dict[str, Any]) -> BookRecord:
        content = {"plan": records.as_recorded(part), "fingerprint": self.slot.fingerprint}
        return BookRecord(kind, self.slot.path, content | records.flagged(self.faults), transaction)

    def _with_key_changes(self, part: K, at: Location, *, is_due: bool = False) -> K:
        """The part with all that it must bring about as key changes.

        Under an outline they need not make a story by themselves: its beats are what is checked.
        """
        earlier, is_cast = len(self.faults), self.conventions.is_cast
        made = self._perform_part(part, at, is_due=is_due)
        if _is_outlined(part):
            own = self.faults[earlier:]
            self.faults[earlier:] = [f for f in own if f.code not in _FAULTS_OF_A_STORY]
        lasting = (c for c in made.effect.changes if c.call is None or is_cast(c.object))
        changes = as_state_changes(self.schema, lasting, claims=False)
        return part.but(key_actions=[], key_changes=changes[:MAX_CHANGES])

    def _perform_part(
        self, part: Arc | Chapter | Beat, at: Location, *, is_due: bool
    ) -> AcceptedSteps:
        """`is_due` says that the slot's key changes must be in force after this part."""
        keys = _STEP_KEYS if isinstance(part, Beat) else _KEY_STEP_KEYS
        calls, changes = (getattr(part, key) for key in keys)
        calls = list(map(self.identified, calls))
        used = [*(part.entities if isinstance(part, Beat) else ()), *named_ids(calls)]
        places = [(*at, key, index) for key in keys for index in range(len(getattr(part, key)))]
        steps = [*self._first_uses(used, changes), *calls, *changes]
        return self.perform(steps, at, places, self.slot.goals if is_due else ())

    def _with_entities(self, names: NameFinder, beat: Beat, at: Location) -> Beat:
        """With full IDs, and with whomever its words name."""
        resolve, viewpoint_type = Resolver(self.state), self.conventions.spec.viewpoint

        def resolved(name: str, place: Location, types: tuple[str, ...] = ()) -> str | None:
            try:
                return resolve(name, types)
            except Fault as fault:
                help = fault.help if "creates" not in (fault.help or "") else None
                self.faults.append(Diagnostic(fault.code, fault.message, path_of(place), help=help))
                return None

        types = (viewpoint_type,) if viewpoint_type else ()
        viewpoint = resolved(beat.viewpoint, (*at, "viewpoint"), types) if beat.viewpoint else None
        listed = [resolved(name, (*at, "entities", n)) for n, name in enumerate(beat.entities)]
        named = names.ids_in(f"{beat.instruction}\n{beat.opening}\n{beat.closing}")
        entities = []
        for entity_id in dict.fromkeys(filter(None, [*listed, *named])):
            if self._awaits_first_use(entity_id) and (owner := self._introducer(entity_id)):
                message = f"{entity_id} is used here, and not introduced until {owner}"
                self.faults.append(Diagnostic("used-too-early", message, path_of(at)))
            elif self.conventions.is_cast(entity_id):
                entities.append(entity_id)
        return beat.but(viewpoint=viewpoint, entities=entities[:MAX_IN_PLAY])

    def _first_uses(self, used: list[str], changes: list[StateChange]) -> list[StateChange]:
        """What is used is introduced, if it was not yet, and before it all that it refers to."""
        if not (field := self.conventions.spec.first_use):
            return []
        changed, explicit = [], set()
        for change in changes:
            with suppress(Fault):
                changed.append(Resolver(self.state, suggestions=0)(change.object))
                explicit |= {changed[-1]} if (change.field, change.to) == (field, True) else set()
        due: dict[str, None] = {}
        waiting = [*used, *changed]
        while waiting:
            entity_id = waiting.pop()
            if entity_id not in due and self._awaits_first_use(entity_id):
                due[entity_id] = None
                values = (self.state.entity(entity_id) or {}).values()
                waiting += (
                    member for value in values for member in members(value) if is_id(member)
                )
        first = [i for i in reversed(due) if i not in explicit][
            : max(MAX_CHANGES - len(changes), 0)
        ]
        return [StateChange(object=i, field=field, to=True) for i in first]

    def _awaits_first_use(self, entity_id: str) -> bool:
        return self.conventions.awaits_first_use(entity_id, self.state.entity(entity_id))

    def _introducer(self, entity_id: str) -> str | None:
        place = (entity_id, self.conventions.spec.first_use)
        later = (s for s in self.later if any((g.object, g.field) == place for g in s.goals))
        return next((slot.path for slot in later), None)


def _is_outlined(part: Arc | Chapter) -> bool:
    if isinstance(part, Chapter):
        return bool(part.beats)
    return bool(part.chapters) and all(map(_is_outlined, part.chapters))
