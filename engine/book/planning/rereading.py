"""The changes of a small model's beats, read from their instructions.

Such a model writes "Nell gives Marlow the key", and lists a change to what he knows. Asked closed
questions about its own sentence, it does much better.
"""

from collections.abc import Iterator, Sequence

from canonlog.compiler import StateChange, shaped, type_of
from canonlog.engine.book.changes import named_ids, without_claims
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import MAX_CHANGES, Beat, Step
from canonlog.engine.book.planning.rehearsal import Rehearsal
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.llm import Model
from canonlog.engine.reading import Reader, Stage


def reread(conventions: Conventions, slot: Slot, beats: Sequence[Beat], model: Model) -> list[Beat]:
    """A listed step is kept too, unless the reading has settled its field.

    It must make a key change, or be about those whom the instruction speaks of.
    """
    if not model.capabilities.is_small:
        return list(beats)
    rehearsal, done = Rehearsal(conventions, slot, (), f"model:{model.name}"), []
    for beat in beats:
        entities = rehearsal.state.entities
        cast = {i: e for i, e in entities.items() if e is not None and conventions.is_cast(i)}
        stage, text = Stage(conventions.domain, cast), beat.instruction
        read = without_claims(_told(conventions, stage, text, Reader(model)))
        mentions = stage.name_finder()
        spoken_of = mentions.named(text) | mentions.described(text)
        listed: list[Step] = [*map(rehearsal.identified, beat.actions), *beat.state_changes]
        kept = (
            step
            for step in without_claims(listed)
            if not any(_touches(conventions, step, change) for change in read)
            if spoken_of.keys() >= set(named_ids([step]))
            or any(_makes(conventions, step, goal) for goal in slot.goals)
        )
        done.append(beat.with_steps([*read, *kept][:MAX_CHANGES]))
        rehearsal.perform(done[-1].steps, ())
    return done


def _touches(conventions: Conventions, step: Step, change: StateChange) -> bool:
    """Whether the step may write where the change does."""
    if isinstance(step, StateChange):
        return (step.object, step.field) == (change.object, change.field)
    action = conventions.domain.actions.get(step.name)
    is_its_field = action is not None and (type_of(change.object), change.field) in action.writes
    return is_its_field and change.object in named_ids([step])


def _makes(conventions: Conventions, step: Step, goal: StateChange) -> bool:
    if isinstance(step, StateChange):
        return [step] == without_claims([goal])
    return _touches(conventions, step, goal) and set(named_ids([step])) >= set(named_ids([goal]))


def _told(
    conventions: Conventions, stage: Stage, text: str, reader: Reader
) -> Iterator[StateChange]:
    for sighting in reader.read(text, stage).changes:
        entity_id, name = sighting.move.place
        is_moving = any(f.name == name for f in conventions.moving_fields(type_of(entity_id)))
        if is_moving and not sighting.contradicts:
            yield shaped(StateChange, sighting.to_change())
