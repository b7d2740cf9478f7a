"""Have a model read changes and details out of a beat's prose, or changes out of its plan."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from canonlog.compiler import (
    Change,
    Detail,
    Diagnostic,
    Domain,
    Entity,
    Invalid,
    StateChange,
    shaped,
)
from canonlog.engine.book.changes import changed_values, without_claims
from canonlog.engine.book.records import Prose
from canonlog.engine.llm import Model
from canonlog.engine.reading import StateCopy, check_prose, read_changes, wording_of


class BeatReading(NamedTuple):
    """What a reader found in a beat's prose.

    `quotes` has the sentence that shows each planned change, or None. `undeclared` are the changes
    that it shows and the plan lacks, each with its quote.
    """

    text: str
    quotes: tuple[str | None, ...]
    diagnostics: tuple[Diagnostic, ...]
    undeclared: list[StateChange]
    details: tuple[Detail, ...]
    present: tuple[str, ...]

    def of(self, prose: Prose) -> Prose:
        """Return the prose that was read, with its quotes and details."""
        return replace(prose, quotes=self.quotes, details=self.details, present=self.present)


def is_read(domain: Domain, change: Change) -> bool:
    """Tell whether a reader looks for a change. A domain may say that a field is not looked for."""
    is_field = domain.schema.field(change.object, change.field) is not None
    is_plain = is_field and bool(changed_values(change))  # Not so a list that is only reordered.
    return is_plain and wording_of(domain, change.object, change.field).is_read


def read_against_plan(
    model: Model,
    domain: Domain,
    entities: dict[str, Entity],
    text: str,
    planned: Sequence[Change],
    allowed: Sequence[Change],
    attempts: int,
) -> BeatReading:
    """Check that prose shows the `planned` changes, and no others but the `allowed` ones.

    The same call notes the details that it states, unless the model is small.

    Raises Invalid if the reader's replies cannot be used, which is no fault of the text.
    """
    asked, copy = [is_read(domain, change) for change in planned], StateCopy(domain, entities)
    try:
        sought, with_details = list(compress(planned, asked)), not model.capabilities.is_small
        check = check_prose(model, text, copy, sought, attempts, with_details=with_details)
    except Invalid as invalid:
        said = (
            replace(d, message=f"in reading the prose, {d.message}") for d in invalid.diagnostics
        )
        raise Invalid(said) from None
    quotes, places = iter(check.quotes), {(change.object, change.field) for change in allowed}
    faults = (
        fault
        for fault in check.diagnostics
        if fault.code != "undeclared-change" or (fault.object, fault.field) not in places
    )
    undeclared = [
        shaped(StateChange, c.to_json()) for c in check.undeclared if c.place not in places
    ]
    shown = tuple(next(quotes) if is_asked else None for is_asked in asked)
    return BeatReading(text, shown, tuple(faults), undeclared, check.details, check.present)


def places_told(
    model: Model, domain: Domain, entities: dict[str, Entity], text: str
) -> set[tuple[str, str]]:
    """Return each entity and field that a text changes, or takes to be other than it is."""
    copy = StateCopy(domain, entities)
    return {change.place for change in read_changes(model, text, copy, with_assumed=True)}


def changes_told(
    model: Model, domain: Domain, entities: dict[str, Entity], text: str
) -> tuple[list[StateChange], set[str]]:
    """Return the changes that a text tells of, and the IDs of those whom it names or describes."""
    copy = StateCopy(domain, entities)
    changes = without_claims(
        shaped(StateChange, c.to_json()) for c in read_changes(model, text, copy)
    )
    names = copy.names
    return changes, {*names.named(text), *names.described(text)}
