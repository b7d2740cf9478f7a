"""Compile one node's plan against the state that it starts from, into the records that store it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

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
from canonlog.engine.book.plan import (
    MAX_CHANGES,
    MAX_IN_PLAY,
    Arc,
    Beat,
    Chapter,
    Part,
    Plan,
    document,
)
from canonlog.engine.book.planning.rehearsal import AcceptedSteps, Rehearsal
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.records import BookRecord
from canonlog.engine.book.state import BookState
from canonlog.engine.text import NameFinder

K = TypeVar("K", Arc, Chapter)

_FAULTS_OF_A_STORY = ("constraint", "requirement", "blocks-later-plan")


class CompiledPlan(NamedTuple):
    """The records of a plan, which pass the compiler because they leave out its `faults`."""

    entries: list[BookRecord]
    faults: tuple[Diagnostic, ...]


def compile_plan(book: BookState, slots: Sequence[Slot], part: Part, by: str) -> CompiledPlan:
    """Compile the plan of the first of `slots`, keeping the later ones possible."""
    slot = slots[0]
    rehearsal = Rehearsal(book.conventions, slot, slots[1:], by)
    if isinstance(part, Plan):
        first, *rest = _root(rehearsal, book, slot, part)
    elif isinstance(part, Arc):
        first, *rest = _arc(rehearsal, slot, part.but(key_actions=[], key_changes=slot.goals))
    else:
        first, *rest = _outline(rehearsal, slot, part.but(key_actions=[], key_changes=slot.goals))
    faults = tuple(rehearsal.faults)
    content = {**first.content, "fingerprint": slot.fingerprint, **records.flagged(faults)}
    return CompiledPlan([first._replace(content=content), *rest], faults)


def _root(rehearsal: Rehearsal, book: BookState, slot: Slot, plan: Plan) -> list[BookRecord]:
    at = ("global_entities",)
    known = {i: fields for i, fields in plan.global_entities.items() if rehearsal.state.entity(i)}
    cast = rehearsal.register(plan.global_entities, at)
    amendments = rehearsal.amend(known, at)
    arcs = []
    for index, arc in enumerate(plan.macro_arc):
        chapters = len(arc.chapters or layout.chapter_budgets(book.brief, arc.words or 0))
        tick = rehearsal.conventions.tick(chapters - (slot.is_first and index == 0))
        rehearsal.perform(tick, ("macro_arc", index))
        arcs.append(
            _with_key_changes(rehearsal, arc, ("macro_arc", index)).but(entities={}, chapters=[])
        )
    content = {"plan": document(records.as_recorded(plan.but(macro_arc=arcs)))}
    kind: records.Kind = "sequel" if book.bible else "root"
    return [BookRecord(kind, layout.ROOT, content, records.transaction(amendments, cast))]


def _arc(rehearsal: Rehearsal, slot: Slot, arc: Arc) -> list[BookRecord]:
    cast = rehearsal.register(arc.entities, ("entities",))
    chapters = []
    for index, chapter in enumerate(arc.chapters):
        if index or not slot.is_first:
            rehearsal.perform(rehearsal.conventions.tick(1), ("chapters", index))
        is_due = index == len(arc.chapters) - 1 and not _is_outlined(arc)
        keyed = _with_key_changes(
            rehearsal, chapter, ("chapters", index), slot.goals if is_due else ()
        )
        chapters.append(keyed.but(beats=[]))
    content = {"plan": document(records.as_recorded(arc.but(chapters=chapters)))}
    return [BookRecord("arc", slot.path, content, records.transaction(cast=cast))]


def _outline(rehearsal: Rehearsal, slot: Slot, chapter: Chapter) -> list[BookRecord]:
    tick = rehearsal.perform(slot.tick, ("beats",)).steps
    beats = rehearse_beats(rehearsal, slot, chapter.beats)
    content = {"plan": document(records.as_recorded(chapter.but(beats=beats)))}
    # Adding, where a revision has put another chapter before this one, still counts right.
    entries = [BookRecord("outline", slot.path, content, records.transaction(tick))]
    for number, beat in enumerate(beats, start=1):
        path = layout.beat_path(slot.path, number)
        entries.append(BookRecord("beat", path, {}, records.transaction(beat.steps)))
    return entries


def rehearse_beats(rehearsal: Rehearsal, slot: Slot, beats: Sequence[Beat]) -> list[Beat]:
    """Return the beats with full IDs and true claims, and less what the compiler refuses."""
    names, done = NameFinder(slot.entities), []
    for index, beat in enumerate(beats):
        beat = _with_entities(rehearsal, names, beat, at := ("beats", index))
        goals = slot.goals if index == len(beats) - 1 else ()
        made = _perform(rehearsal, beat, ("actions", "state_changes"), at, goals, beat.entities)
        steps = as_steps(rehearsal.schema, made.calls, made.effect.changes)
        ready = [i for i in beat.entities if not _awaits_first_use(rehearsal, i)]
        done.append(beat.with_steps(steps).but(entities=ready))
    return done


def _with_key_changes(
    rehearsal: Rehearsal, part: K, at: Location, goals: Sequence[StateChange] = ()
) -> K:
    """The part with all that it must bring about as key changes.

    Under an outline they need not make a story by themselves: its beats are what is checked.
    """
    earlier, is_cast = len(rehearsal.faults), rehearsal.conventions.is_cast
    made = _perform(rehearsal, part, ("key_actions", "key_changes"), at, goals)
    if _is_outlined(part):
        rehearsal.faults[earlier:] = [
            f for f in rehearsal.faults[earlier:] if f.code not in _FAULTS_OF_A_STORY
        ]
    lasting = (c for c in made.effect.changes if c.call is None or is_cast(c.object))
    changes = as_state_changes(rehearsal.schema, lasting, claims=False)
    return part.but(key_actions=[], key_changes=changes[:MAX_CHANGES])


def _perform(
    rehearsal: Rehearsal,
    part: Arc | Chapter | Beat,
    keys: tuple[str, str],
    at: Location,
    goals: Sequence[StateChange],
    used: Sequence[str] = (),
) -> AcceptedSteps:
    """`keys` are those under which the part has its calls and its changes."""
    calls, changes = (getattr(part, key) for key in keys)
    calls = list(map(rehearsal.identified, calls))
    places = [(*at, key, index) for key in keys for index in range(len(getattr(part, key)))]
    steps = [*_first_uses(rehearsal, [*used, *named_ids(calls)], changes), *calls, *changes]
    return rehearsal.perform(steps, at, places, goals)


def _is_outlined(part: Arc | Chapter) -> bool:
    if isinstance(part, Chapter):
        return bool(part.beats)
    return bool(part.chapters) and all(map(_is_outlined, part.chapters))


def _with_entities(rehearsal: Rehearsal, names: NameFinder, beat: Beat, at: Location) -> Beat:
    """With full IDs, and with whomever its words name."""
    resolve = Resolver(rehearsal.state)
    viewpoint_type = rehearsal.conventions.spec.viewpoint

    def resolved(name: str, place: Location, types: tuple[str, ...] = ()) -> str | None:
        try:
            return resolve(name, types)
        except Fault as fault:
            help = fault.help if "creates" not in (fault.help or "") else None
            rehearsal.faults.append(
                Diagnostic(fault.code, fault.message, path_of(place), help=help)
            )
            return None

    types = (viewpoint_type,) if viewpoint_type else ()
    viewpoint = resolved(beat.viewpoint, (*at, "viewpoint"), types) if beat.viewpoint else None
    listed = [resolved(name, (*at, "entities", n)) for n, name in enumerate(beat.entities)]
    named = names.ids_in(f"{beat.instruction}\n{beat.opening}\n{beat.closing}")
    entities = []
    for entity_id in dict.fromkeys(filter(None, [*listed, *named])):
        if _awaits_first_use(rehearsal, entity_id) and (owner := _introducer(rehearsal, entity_id)):
            message = f"{entity_id} is used here, and not introduced until {owner}"
            rehearsal.faults.append(Diagnostic("used-too-early", message, path_of(at)))
        elif rehearsal.conventions.is_cast(entity_id):
            entities.append(entity_id)
    return beat.but(viewpoint=viewpoint, entities=entities[:MAX_IN_PLAY])


def _first_uses(
    rehearsal: Rehearsal, used: list[str], changes: list[StateChange]
) -> list[StateChange]:
    """What is used is introduced, if it was not yet, and before it all that it refers to."""
    if not (field := rehearsal.conventions.spec.first_use):
        return []
    changed, explicit = [], set()
    for change in changes:
        with suppress(Fault):
            changed.append(Resolver(rehearsal.state, suggestions=0)(change.object))
            explicit |= {changed[-1]} if (change.field, change.to) == (field, True) else set()
    due: dict[str, None] = {}
    waiting = [*used, *changed]
    while waiting:
        entity_id = waiting.pop()
        if entity_id not in due and _awaits_first_use(rehearsal, entity_id):
            due[entity_id] = None
            values = (rehearsal.state.entity(entity_id) or {}).values()
            waiting += (member for value in values for member in members(value) if is_id(member))
    first = [i for i in reversed(due) if i not in explicit][: max(MAX_CHANGES - len(changes), 0)]
    return [StateChange(object=i, field=field, to=True) for i in first]


def _awaits_first_use(rehearsal: Rehearsal, entity_id: str) -> bool:
    return rehearsal.conventions.awaits_first_use(entity_id, rehearsal.state.entity(entity_id))


def _introducer(rehearsal: Rehearsal, entity_id: str) -> str | None:
    place = (entity_id, rehearsal.conventions.spec.first_use)
    later = (s for s in rehearsal.later if any((g.object, g.field) == place for g in s.goals))
    return next((slot.path for slot in later), None)
