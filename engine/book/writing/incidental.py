"""Tell the changes that prose makes in passing from those that the rest of the book cannot bear."""

from collections.abc import Iterator, Mapping, Sequence

from canonlog.compiler import (
    CompileContext,
    Entity,
    StateChange,
    Timeline,
    Transaction,
    Value,
    Verdict,
    has_member,
    members,
    same,
    shaped,
)
from canonlog.engine.book import records
from canonlog.engine.book.changes import apply_unchecked, named_ids, without_claims
from canonlog.engine.book.plan import Step
from canonlog.engine.book.state import Scene
from canonlog.engine.book.writing.memory import BookMemory


def upsetting(
    memory: BookMemory, path: str, changes: Sequence[StateChange]
) -> Iterator[StateChange]:
    """Yield those of a beat's unplanned changes that break a rule or a later plan."""
    book = memory.book
    scene, domain = book.scenes[path], book.conventions.domain
    state = Timeline(domain, book.timeline.entities_at(scene.end)) if changes else Timeline()
    for change in changes:
        before = (state.entity(change.object) or {}).get(change.field)
        verdict = _compile(state, scene, [change])
        if not verdict.ok:
            yield change
            continue
        state.apply(verdict.effect)
        undo = _undoing(change, before)
        is_final = bool(verdict.effect.changes and _compile(state, scene, [undo]).diagnostics)
        if _breaks_a_plan(memory, path, change, is_final=is_final):
            yield change


def _breaks_a_plan(memory: BookMemory, path: str, change: StateChange, *, is_final: bool) -> bool:
    """What cannot be undone breaks any later beat that has the entity, whatever its steps."""
    book = memory.book
    for scene in (book.scenes[later] for later in memory.after(path)):
        own = [c for c in scene.changes if c.object == change.object]
        if not own and change.object not in [*scene.beat.entities, *named_ids(scene.beat.steps)]:
            continue
        entities = _with(change, book.timeline.entities_at(scene.entry))
        state = Timeline(book.conventions.domain, entities)
        if is_final or (scene.beat.steps and not _compile(state, scene, scene.beat.steps).ok):
            return True
        if planned := [c.new for c in own if c.field == change.field]:
            # It may have done already what this beat is to show.
            if change.op == "set":
                return same(planned[0], change.to)
            if has_member(members(planned[0]), change.to) == (change.op == "append"):
                return True
    return False


def _undoing(change: StateChange, before: Value) -> StateChange:
    if change.op in ("append", "remove"):
        return change.model_copy(update={"op": "remove" if change.op == "append" else "append"})
    was = not change.to if isinstance(change.to, bool) else before
    return StateChange(object=change.object, field=change.field, to=was)


def _with(change: StateChange, entities: Mapping[str, Entity | None]) -> dict[str, Entity | None]:
    entity = entities.get(change.object)
    return {**entities, change.object: entity and apply_unchecked(change, entity)}


def _compile(state: Timeline, scene: Scene, steps: Sequence[Step]) -> Verdict:
    document = records.transaction(without_claims(steps)) | {"operation": records.OPERATION}
    context = CompileContext(now=scene.context.now)
    return state.compile(shaped(Transaction, document), by=scene.by, context=context)
