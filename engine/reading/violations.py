"""Put a reading's changes before the compiler, and say in plain words what they go against."""

import re
from collections.abc import Sequence
from dataclasses import replace

from canonlog.compiler import (
    CompileContext,
    Diagnostic,
    Timeline,
    Transaction,
    Value,
    Verdict,
    shaped,
)
from canonlog.engine.reading.canon import Citation
from canonlog.engine.reading.checking import Excerpt
from canonlog.engine.reading.fields import StateCopy
from canonlog.engine.reading.findings import Finding, Suspect
from canonlog.engine.reading.reading import ChangeInTurn, ObservedChange, in_turn
from canonlog.engine.store import checked_time

_CHANGE_PATH = re.compile(r"state_changes\[(\d+)]")


def judge_changes(excerpt: Excerpt, state: Timeline, by: str) -> list[Suspect]:
    """Find where an excerpt's changes go against the state or its rules.

    A reading is never bent until it passes. Only changes that cannot be made at all, or that change
    nothing, are taken out of it.
    """
    reading, schema = excerpt.reading, state.domain.schema
    newcomers = reading.newcomers(state)
    entities = {i: {**schema.defaults(i), **new} for i, new in newcomers.items()}
    for entity_id in (*reading.cast, *excerpt.passage.copy.entities):
        if (entity := state.entity(entity_id)) is not None:
            entities[entity_id] = dict(entity)
    copy = StateCopy(state.domain, entities)
    steps = list(in_turn(reading.changes, copy))
    excerpt.reading = replace(reading, changes=tuple(step.change for step in steps))

    def is_first_word(turn: int) -> bool:
        """A newcomer's defaults are nothing that the text has said."""
        *earlier, place = (step.change.place for step in steps[: turn + 1])
        return place[0] in newcomers and place not in earlier

    faults = [
        (
            Diagnostic(
                "contradiction", "", "", "error", *step.change.place, None, step.new, step.old
            ),
            turn,
        )
        for turn, step in enumerate(steps)
        if step.contradicts(copy) and not is_first_word(turn)
    ]
    for fault in compile_reading(excerpt, state, by).diagnostics:
        if (turn := _cause(fault, excerpt.reading.changes)) is not None:
            faults.append((fault, turn))
    impossible = {
        turn for fault, turn in faults if fault.code not in ("constraint", "contradiction")
    }
    excerpt.reading = excerpt.reading.without(steps[turn].change for turn in impossible)
    suspects = (
        _suspect(excerpt, f, steps[: n + 1], copy, state) for f, n in faults if n not in impossible
    )
    return list(filter(None, suspects))


def compile_reading(excerpt: Excerpt, state: Timeline, by: str) -> Verdict:
    """Judge the transaction that would record an excerpt's reading."""
    transaction = shaped(Transaction, excerpt.reading.transaction(excerpt.passage.text, state))
    return state.compile(transaction, by=by, context=CompileContext(checked_time()))


def _cause(fault: Diagnostic, changes: Sequence[ObservedChange]) -> int | None:
    """The change that a fault is about. A rule on the result has only an entity to go by."""
    if path := _CHANGE_PATH.match(fault.path):
        return int(path[1])
    return max(
        (n for n, c in enumerate(changes) if fault.object in (c.object, c.value)), default=None
    )


def _suspect(
    excerpt: Excerpt,
    fault: Diagnostic,
    steps: Sequence[ChangeInTurn],
    copy: StateCopy,
    state: Timeline,
) -> Suspect | None:
    """The last of the steps, against the words that set the value in its way."""
    *earlier, (change, _, new) = steps
    place = (fault.object or change.object, fault.field or change.field)
    set_by = fault.set_by or state.set_by(*place)
    value, quote = (state.entity(place[0]) or {}).get(place[1]), set_by.quote if set_by else None
    for step in earlier:
        if step.change.place == place:
            set_by, value, quote = None, step.new, step.change.quote
    told = _stated(copy, change.place, new if change.op == "add" else change.value)
    before = _stated(copy, place, value)
    if change.op == "remove" and place == change.place:
        before, message = told, f"Until here {told}, but the text has it otherwise."
    elif change.op == "append" and fault.code == "contradiction":
        before, quote = f"nothing yet has it that {told}", None
        message = f"The text has it that {told}, and nothing before says how that came to be."
    else:
        message = f"Until here {before}, but the text has it that {told}."
    against = excerpt.canon.locate(quote or "") or Citation(
        before, seq=set_by.seq if set_by else None
    )
    rule = next((each.words for each in state.domain.rules if each.id == fault.constraint), None)
    finding = replace(
        Finding.of(fault), message=message, path="", help=None, set_by=set_by, against=against
    )
    sentence = excerpt.canon.locate(change.quote, excerpt.sentences)
    return Suspect(finding, sentence, change, rule) if sentence else None


def _stated(copy: StateCopy, place: tuple[str, str], value: Value) -> str:
    is_field = copy.domain.schema.field(*place) is not None
    return copy.statement(*place, value) if is_field else f"there is {copy.in_words(place[0])}"
