"""Hold a scene against the changes that it is meant to tell of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from canonlog.compiler import Change, Detail, Diagnostic, exact, is_number, members, show, without
from canonlog.engine.llm import Model
from canonlog.engine.reading.canon import Canon
from canonlog.engine.reading.checking import Excerpt
from canonlog.engine.reading.fields import StateCopy, wording_of
from canonlog.engine.reading.findings import Suspect
from canonlog.engine.reading.prompts import Passage
from canonlog.engine.reading.reader import read_passage
from canonlog.engine.reading.reading import ChangeInTurn, ObservedChange, Reading, in_turn
from canonlog.engine.reading.second_look import second_look
from canonlog.engine.reading.sections import SECTION_TOKENS, section_of


class Strictness(StrEnum):
    """What becomes of prose that is at odds with its changes."""

    BLOCK = "block"
    FLAG = "flag"
    OFF = "off"


@dataclass(frozen=True)
class ProseCheck:
    """The sentence that shows each declared change, or None, and what is amiss."""

    quotes: tuple[str | None, ...]
    diagnostics: tuple[Diagnostic, ...]
    undeclared: tuple[ObservedChange, ...] = ()
    details: tuple[Detail, ...] = ()
    present: tuple[str, ...] = ()


def read_changes(
    model: Model, text: str, copy: StateCopy, *, with_assumed: bool = False
) -> list[ObservedChange]:
    """List the changes that a short text tells of, and if asked what it wrongly takes to be so.

    Raises Invalid if it cannot be read.
    """
    steps = in_turn(read_passage(model, Passage(text, copy, ["changes"])).changes, copy)
    return [step.change for step in steps if with_assumed or not step.contradicts(copy)]


def check_prose(
    model: Model,
    text: str,
    copy: StateCopy,
    declared: Sequence[Change],
    attempts: int = 1,
    *,
    with_details: bool = False,
) -> ProseCheck:
    """Check that a text shows the declared changes, makes no others, and keeps to definitions.

    `copy` is the state before it. `with_details` has the same call note what the text states, and
    who is present. Raises Invalid if no attempt at reading it succeeds.
    """
    wanted = [list(_expected(change, copy)) for change in declared]
    parts = [*["cast"] * with_details, "changes"]
    readings, found = _read(model, text, copy, parts, [e for w in wanted for e in w], attempts)
    observed = [change for reading in readings for change in reading.changes]
    unclaimed = list(in_turn(observed, copy))
    quotes: list[str | None] = []
    for change, expected in zip(declared, wanted, strict=True):
        shown = [_claim(each, change, unclaimed, copy) for each in expected]
        missing = [each for each, quote in zip(expected, shown, strict=True) if quote is None]
        quotes.append(shown[0] if shown and not missing else None)
        found += (
            _fault("change-not-shown", f"the text does not show that {c}", c) for c in missing
        )
    for step in unclaimed:
        seen = step.change
        if seen.is_shown:
            message = f"the text shows that {seen}, which is not among its changes"
            found.append(replace(_fault("undeclared-change", message, seen), actual=step.old))
        elif step.contradicts(copy):
            taken = f"the text takes it that {'.'.join(seen.place)} is {show(step.new)}"
            message = f"{taken}, but it is {show(step.old)}"
            found.append(replace(_fault("contradiction", message, seen), actual=step.old))
    undeclared = tuple(step.change for step in unclaimed if step.change.is_shown)
    details = tuple(detail for reading in readings for detail in reading.details)
    present = tuple(dict.fromkeys(i for reading in readings for i in reading.present))
    return ProseCheck(tuple(quotes), tuple(found), undeclared, details, present)


def _read(
    model: Model,
    text: str,
    copy: StateCopy,
    parts: list[str],
    expected: list[ObservedChange],
    attempts: int,
) -> tuple[list[Reading], list[Diagnostic]]:
    """The reading of each section of a text, and where it goes against a definition."""
    canon, readings, suspects = Canon(), list[Reading](), list[Suspect]()
    for section in section_of(text).split(SECTION_TOKENS):
        start = canon.add_section(section).sentences.start
        excerpt = Excerpt.of(canon, section.text, start, copy, [*parts, "conflicts"])
        excerpt.passage = replace(excerpt.passage, expected=expected)
        excerpt.add_evidence(only=lambda note: note.field is not None)
        if not excerpt.evidence.notes:
            excerpt.passage = replace(excerpt.passage, parts=parts)
        if excerpt.passage.in_play or "cast" in parts:
            excerpt.reading = read_passage(model, excerpt.passage, attempts)
            readings.append(excerpt.reading)
            suspects += excerpt.conflicts()
    return readings, [found.plain() for found in second_look(model, canon, copy, suspects)[0]]


def _expected(change: Change, copy: StateCopy) -> Iterator[ObservedChange]:
    """A declared change as a text would tell it: a member at a time, and a payment by its size."""
    place, sample = (change.object, change.field), change.old if change.new is None else change.new
    wording = wording_of(copy.domain, *place, sample) if change.object in copy.entities else None
    if not wording or not wording.is_read:
        return
    old, new = wording.field.load(change.old), wording.field.load(change.new)
    if wording.field.is_many:
        had, has = members(change.old), members(change.new)
        yield from (ObservedChange(*place, "append", member) for member in without(has, had))
        yield from (ObservedChange(*place, "remove", member) for member in without(had, has))
    elif wording.is_count and is_number(old) and is_number(new):
        yield ObservedChange(*place, "add", exact(new) - exact(old))
    else:
        yield ObservedChange(*place, "set", change.new)


def _claim(
    expected: ObservedChange, declared: Change, unclaimed: list[ChangeInTurn], copy: StateCopy
) -> str | None:
    """Take the step that makes an expected change, and give its quote.

    A count may get there by several steps, whatever their sizes.
    """
    field = wording_of(copy.domain, *expected.place, expected.value).field
    steps = [step for step in unclaimed if step.change.place == expected.place]
    for count, step in enumerate(steps, start=1):
        is_it = field.same(step.new, declared.new)
        if expected.op in ("append", "remove"):
            is_same_member = field.member.same(step.change.value, expected.value)
            is_it = is_same_member and step.change.op == expected.op
        if is_it:
            for claimed in steps[:count] if expected.op == "add" else [step]:
                unclaimed.remove(claimed)
            return step.change.quote
    return None


def _fault(code: str, message: str, change: ObservedChange) -> Diagnostic:
    quote = change.quote or None
    return Diagnostic(code, message, "", "error", *change.place, expected=change.value, quote=quote)
