"""The changes of a small model's beats, read from their instructions.

Such a model writes "Nell gives Marlow the key", and lists a change to what he knows. Asked closed
questions about its own sentence, it does much better.
"""

from collections.abc import Iterator, Sequence

from canonlog.compiler.documents import shaped
from canonlog.compiler.ids import type_of
from canonlog.compiler.transaction import StateChange
from canonlog.engine.book.changes import unclaimed
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import MAX_CHANGES, Beat
from canonlog.engine.book.planning.slots import Entities, Slot, assumed
from canonlog.engine.model.model import Model
from canonlog.engine.reading.reader import Reader, is_small
from canonlog.engine.reading.stage import Stage


def reread(conventions: Conventions, slot: Slot, beats: Sequence[Beat], model: Model) -> list[Beat]:
    """Of the changes that a small model listed, only the key changes are kept."""
    if not is_small(model):
        return list(beats)
    entities, goals, done = slot.entities, unclaimed(slot.goals), []
    for beat in beats:
        changes = unclaimed(_told(conventions, entities, beat.instruction, Reader(model)))
        changes += (c for c in unclaimed(beat.state_changes) if c in goals and c not in changes)
        done.append(beat.but(state_changes=changes[:MAX_CHANGES]))
        entities = assumed(entities, changes)
    return done


def _told(
    conventions: Conventions, entities: Entities, text: str, reader: Reader
) -> Iterator[StateChange]:
    cast = {i: each for i, each in entities.items() if each is not None and conventions.is_cast(i)}
    for sighting in reader.read(text, Stage(conventions.domain, cast)).changes:
        entity_id, name = sighting.move.place
        is_moving = any(f.name == name for f in conventions.moving_fields(type_of(entity_id)))
        if is_moving and not sighting.contradicts:
            yield shaped(StateChange, sighting.to_change())
