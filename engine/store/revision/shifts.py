"""A step can still hold, and yet do something other than it did."""

from collections.abc import Iterator

from canonlog.compiler import Diagnostic, Effect, nfc, path_of, show
from canonlog.engine.store.revision.references import Names
from canonlog.engine.store.revision.steps import Step
from canonlog.engine.store.revision.timeline import Timeline


def moved_starts(
    step: Step, effect: Effect, original: Timeline, revised: Timeline
) -> Iterator[Diagnostic]:
    """Changes that claimed no `from`, and that now start from another value."""
    # Actions come first, and a change that follows one starts from what that left.
    seen = {(c.object, c.field) for c in effect.changes if c.call is not None}
    names = Names(original, effect)
    for index, change in enumerate(step.document.get("state_changes", ())):
        entity_id, name = names.meaning(change["object"]) or "", nfc(change["field"])
        is_first = (entity_id, name) not in seen
        seen.add((entity_id, name))
        then, now = original.state.entity(entity_id), revised.state.entity(entity_id)
        if "from" in change or not is_first or then is None or now is None:
            continue
        old, new = then.get(name), now.get(name)
        if not revised.same(entity_id, name, old, new):
            yield Diagnostic(
                "start-moved",
                f"{entity_id}.{name} now starts from {show(new)}, not {show(old)}",
                path_of(("state_changes", index)),
                "warning",
                entity_id,
                name,
                expected=old,
                actual=new,
                set_by=revised.state.set_by(entity_id, name),
            )


def overwritten(recorded: Effect, effect: Effect) -> Iterator[Diagnostic]:
    """Values that a change of domain or an import left alone the first time, and now replaces."""
    known = {(change.object, change.field) for change in recorded.changes}
    for c in effect.changes:
        if c.old is not None and not c.is_consequence and (c.object, c.field) not in known:
            message = f"it now also takes {c.object}.{c.field} from {show(c.old)} to {show(c.new)}"
            yield Diagnostic("overwritten", message, "", "warning", c.object, c.field)


def lost_anchor(as_of: int) -> Diagnostic:
    message = f"it looks back to event {as_of}, which was dropped, and so to the one before"
    return Diagnostic("flashback-moved", message, "as_of", "warning")
