"""The changes of a small model's beats, read from their instructions.

Such a model writes "Nell gives Marlow the key", and lists a change to what he knows. Asked closed
questions about its own sentence, it does much better.
"""

from collections.abc import Iterator, Sequence

from canonlog.compiler.documents import shaped
from canonlog.compiler.ids import is_id, type_of
from canonlog.compiler.transaction import StateChange
from canonlog.engine.book.changes import unclaimed
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import MAX_CHANGES, Beat
from canonlog.engine.book.planning.slots import Slot, assumed
from canonlog.engine.model.model import Model
from canonlog.engine.reading.mentions import Mentions
from canonlog.engine.reading.reader import Reader, is_small
from canonlog.engine.reading.stage import Stage


def reread(conventions: Conventions, slot: Slot, beats: Sequence[Beat], model: Model) -> list[Beat]:
    """A listed change is kept too if it is a key change, or the instruction speaks of it."""
    if not is_small(model.name):
        return list(beats)
    entities, goals, done = slot.entities, unclaimed(slot.goals), []
    for beat in beats:
        cast = {i: e for i, e in entities.items() if e is not None and conventions.is_cast(i)}
        stage, text = Stage(conventions.domain, cast), beat.instruction
        changes = unclaimed(_told(conventions, stage, text, Reader(model)))
        mentions, read = Mentions(stage), {(change.object, change.field) for change in changes}
        spoken_of = mentions.named(text) | mentions.described(text)
        for listed in unclaimed(beat.state_changes):
            is_borne_out = all(i in spoken_of for i in (listed.object, listed.to) if is_id(i))
            if (listed.object, listed.field) not in read and (is_borne_out or listed in goals):
                changes.append(listed)
        done.append(beat.but(state_changes=changes[:MAX_CHANGES]))
        entities = assumed(entities, changes)
    return done


def _told(
    conventions: Conventions, stage: Stage, text: str, reader: Reader
) -> Iterator[StateChange]:
    for sighting in reader.read(text, stage).changes:
        entity_id, name = sighting.move.place
        is_moving = any(f.name == name for f in conventions.moving_fields(type_of(entity_id)))
        if is_moving and not sighting.contradicts:
            yield shaped(StateChange, sighting.to_change())
