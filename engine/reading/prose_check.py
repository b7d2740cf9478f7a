"""Hold a text against the changes that it is meant to tell of."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from canonlog.compiler import (
    Change,
    Diagnostic,
    Fault,
    Invalid,
    Value,
    has_member,
    is_number,
    members,
)
from canonlog.engine.llm import Model, ModelWrapper, Reply, Request, RetryBudget
from canonlog.engine.reading.questions import Move
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.reading import Reading, Seen, Sighting, described
from canonlog.engine.reading.stage import Stage
from canonlog.engine.reading.wording import wording_of


@dataclass(frozen=True)
class ProseCheck:
    # For each declared change, the sentence that shows it.
    quotes: tuple[str | None, ...]
    diagnostics: tuple[Diagnostic, ...]
    undeclared: tuple[Sighting, ...] = ()


@dataclass
class _Remembering(ModelWrapper):
    """So that reading a text again pays only for the reply that could not be used."""

    _replies: dict[str, Reply] = field(default_factory=dict)

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        if (key := repr(request)) not in self._replies:
            self._replies[key] = self.model.complete(request, retries)
        return self._replies[key]

    def forget_the_last(self) -> None:
        self._replies.popitem()


def check_prose(
    model: Model, text: str, stage: Stage, declared: Sequence[Change], attempts: int = 1
) -> ProseCheck:
    """`stage` is the state before the text. Raises Invalid if no attempt at reading it succeeds."""
    wanted = [list(_moves(change, stage)) for change in declared]
    reading = _read(model, text, stage, [move for moves in wanted for move in moves], attempts)
    unclaimed = sorted(reading.sightings, key=lambda sighting: sighting.seen is Seen.PERHAPS)
    quotes: list[str | None] = []
    found: list[Diagnostic] = []
    for change, moves in zip(declared, wanted, strict=True):
        shown = [
            (_claim_sum(move, change.new, unclaimed) if move.is_stated else None)
            or _claim(move, unclaimed)
            for move in moves
        ]
        faults = [fault for pair in zip(moves, shown, strict=True) if (fault := _shortfall(*pair))]
        quotes.append(shown[0].quote if shown and shown[0] and not faults else None)
        found += faults
    found += filter(None, map(_excess, unclaimed))
    found += (redefinition.as_contradiction() for redefinition in reading.redefinitions)
    undeclared = tuple(sighting for sighting in unclaimed if sighting.seen is Seen.HAPPENING)
    return ProseCheck(tuple(quotes), tuple(found), undeclared)


def _read(model: Model, text: str, stage: Stage, expected: list[Move], attempts: int) -> Reading:
    remembering = _Remembering(model)
    for _ in range(attempts - 1):
        with suppress(Invalid):
            return Reader(remembering).read(text, stage, expected=expected)
        remembering.forget_the_last()
    return Reader(remembering).read(text, stage, expected=expected)


def _moves(change: Change, stage: Stage) -> Iterator[Move]:
    if change.object not in stage.entities:
        return
    sample = change.old if change.new is None else change.new
    wording = wording_of(stage.domain, change.object, change.field, sample)
    if not wording.is_read:
        return
    if not wording.field.is_many:
        move = Move(change.object, wording, "set", change.new, is_expected=True)
        yield _by_its_size(move, change.old)
        return
    old, new = members(change.old), members(change.new)
    for member in (m for m in new if not has_member(old, m)):
        yield Move(change.object, wording, "append", member, is_expected=True)
    for member in (m for m in old if not has_member(new, m)):
        yield Move(change.object, wording, "remove", member, is_expected=True)


def _by_its_size(move: Move, old: Value) -> Move:
    """A text tells of a payment by its size, and seldom by what is left."""
    if move.is_stated and is_number(move.wording.field.load(old)):
        with suppress(Fault):
            return move.shifting(move.number - Decimal(str(old)))
    return move


def _claim_sum(move: Move, total: Value, unclaimed: list[Sighting]) -> Sighting | None:
    """The last of the steps that bring a count to `total`, whatever their sizes."""
    steps = [s for s in unclaimed if s.move.place == move.place and s.seen is not Seen.PERHAPS]
    for count, step in enumerate(steps, start=1):
        if move.wording.field.same(step.move.applied_to(step.old), total):
            unclaimed[:] = (sighting for sighting in unclaimed if sighting not in steps[:count])
            return step
    return None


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
