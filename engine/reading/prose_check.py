"""Hold a text against the changes that it is meant to tell of."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from canonlog.compiler.diagnostics import Diagnostic, Fault, Invalid
from canonlog.compiler.effect import Change
from canonlog.compiler.values import Value, has_member, members
from canonlog.engine.manuscript.sentences import sentence_spans
from canonlog.engine.model.model import Model
from canonlog.engine.reading.amounts import amounts_in
from canonlog.engine.reading.questions import Move
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.reading import Seen, Sighting, described
from canonlog.engine.reading.stage import Stage
from canonlog.engine.reading.wording import wording_of


@dataclass(frozen=True)
class ProseCheck:
    # For each declared change, the sentence that shows it.
    quotes: tuple[str | None, ...]
    diagnostics: tuple[Diagnostic, ...]
    undeclared: tuple[Sighting, ...] = ()


def check_prose(model: Model, text: str, stage: Stage, declared: Sequence[Change]) -> ProseCheck:
    """`stage` is the state before the text. A `bad-reply` means that nothing was checked."""
    wanted = [list(_moves(change, text, stage)) for change in declared]
    try:
        reading = Reader(model).read(text, stage, expected=[m for ms in wanted for m in ms])
    except Invalid as invalid:
        return ProseCheck((None,) * len(declared), invalid.diagnostics)

    unclaimed = sorted(reading.sightings, key=lambda sighting: sighting.seen is Seen.PERHAPS)
    quotes: list[str | None] = []
    found: list[Diagnostic] = []
    for moves in wanted:
        shown = [_claim(move, unclaimed) for move in moves]
        faults = [fault for pair in zip(moves, shown, strict=True) if (fault := _shortfall(*pair))]
        quotes.append(shown[0].quote if shown and shown[0] and not faults else None)
        found += faults
    found += filter(None, map(_excess, unclaimed))
    found += (redefinition.as_contradiction() for redefinition in reading.redefinitions)
    undeclared = tuple(sighting for sighting in unclaimed if sighting.seen is Seen.HAPPENING)
    return ProseCheck(tuple(quotes), tuple(found), undeclared)


def _moves(change: Change, text: str, stage: Stage) -> Iterator[Move]:
    if change.object not in stage.entities:
        return
    sample = change.old if change.new is None else change.new
    wording = wording_of(stage.domain, change.object, change.field, sample)
    if not wording.is_read:
        return
    if not wording.field.is_set:
        move = Move(change.object, wording, "set", change.new, is_expected=True)
        is_shift = wording.is_count and None not in (change.old, change.new)
        yield _as_stated(move, change.old, text) if is_shift else move
        return
    old, new = members(change.old), members(change.new)
    for member in (m for m in new if not has_member(old, m)):
        yield Move(change.object, wording, "append", member, is_expected=True)
    for member in (m for m in old if not has_member(new, m)):
        yield Move(change.object, wording, "remove", member, is_expected=True)


def _as_stated(move: Move, old: Value, text: str) -> Move:
    """A text tells of a payment by its size, and seldom by what is left."""
    shift = move.number - Decimal(str(old))
    stated = {n for start, end in sentence_spans(text) for n in amounts_in(text[start:end])}
    if abs(shift) in stated or move.number not in stated:
        with suppress(Fault):
            return move.shifting(shift)
    return move


def _claim(move: Move, unclaimed: list[Sighting]) -> Sighting | None:
    sighting = next((s for s in unclaimed if s.move.is_like(move)), None)
    if sighting:
        unclaimed.remove(sighting)
    return sighting


def _shortfall(move: Move, sighting: Sighting | None) -> Diagnostic | None:
    if sighting:
        return sighting.as_doubt() if sighting.seen is Seen.PERHAPS else None
    entity_id, name = move.place
    message = f"the text does not show that {described(move)}"
    return Diagnostic(
        "change-not-shown", message, object=entity_id, field=name, expected=move.value
    )


def _excess(sighting: Sighting) -> Diagnostic | None:
    if sighting.seen is Seen.PERHAPS:
        return sighting.as_doubt()
    if sighting.seen is Seen.HAPPENING:
        message = f"the text shows that {described(sighting.move)}, which is not among its changes"
        return sighting.remark("undeclared-change", message)
    return None if sighting.fills_a_blank else sighting.as_contradiction()
