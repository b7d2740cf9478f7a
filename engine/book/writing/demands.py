"""Which of a beat's changes its prose can be held to."""

from collections.abc import Sequence

from canonlog.compiler import Change, Domain
from canonlog.engine.book.changes import changed_values
from canonlog.engine.reading import wording_of


def is_read(domain: Domain, change: Change) -> bool:
    """Whether a reader looks for it. A domain may say that a field is not to be looked for."""
    is_field = domain.schema.field(change.object, change.field) is not None
    is_plain = is_field and bool(changed_values(change))  # Not so a list that is only reordered.
    return is_plain and wording_of(domain, change.object, change.field).is_read


def follows(domain: Domain, change: Change, changes: Sequence[Change]) -> bool:
    """Whether one of a beat's changes goes without saying.

    What a trigger or a derived field did does. So does what an action clears beside a change that
    prose can show: a key that is melted down is not also seen to leave its holder.
    """
    if change.call is None or change.new is not None:
        return change.is_consequence
    beside = (other for other in changes if other.call == change.call and other.new is not None)
    return any(other.object == change.object and is_read(domain, other) for other in beside)
