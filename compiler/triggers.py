"""Fire triggers, in rounds, until none is due.

A round answers what the round before it changed, and the first answers the transaction. So
`changed(x)` is true once for each change, however many rounds follow.
"""

from collections.abc import Iterator

from canonlog.compiler.calls import perform
from canonlog.compiler.diagnostics import Fault, Location
from canonlog.compiler.execution import Execution, Grounds
from canonlog.compiler.judge import subjects_due
from canonlog.compiler.rules.actions import Trigger
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.state import State

MAX_ROUNDS = 100


def fire_triggers(run: Execution) -> None:
    """Raises a Fault if they do not settle, and Stopped if one fails."""
    if not run.domain.triggers:
        return
    before: State = run.draft.start
    for number in range(MAX_ROUNDS + 1):
        run.refresh()
        if not (due := list(_due(run, before, is_first=number == 0))):
            return
        if number == MAX_ROUNDS:
            names = ", ".join(dict.fromkeys(trigger.id for trigger, _, _ in due))
            message = f"triggers are still firing after {MAX_ROUNDS} rounds: {names}"
            raise Fault("unsettled", message, "a trigger's do should make its when false")
        start_of_round = run.draft.snapshot()
        for trigger, subject, at in due:
            run.refresh()
            # One that fired earlier in this round may have taken away the reason.
            if _holds(trigger, scope := run.scope(before, subject)):
                run.grounds = Grounds(at, cause=f"trigger {trigger.id}")
                perform(run, trigger, scope, {}, action=None)
        before = start_of_round


def _due(
    run: Execution, before: State, *, is_first: bool
) -> Iterator[tuple[Trigger, str | None, Location]]:
    """Each instance whose `when` holds, with the part of the transaction that woke it."""
    domain, draft = run.domain, run.draft
    woken = domain.trigger_readers.readers(draft.net_touches(before), before, draft.now)
    for trigger in domain.triggers:
        rule, blamed = trigger.condition, woken.get(trigger, {})
        # Time passes, and the caller differs, without any field being touched.
        if is_first and (rule.reads_now or (rule.reads_caller and rule.subject is None)):
            blamed = {None: (), **blamed}
        for subject in subjects_due(rule, blamed, run.scope(before)) if blamed else ():
            if _holds(trigger, run.scope(before, subject)):
                yield trigger, subject, blamed.get(subject, blamed.get(None, ()))


def _holds(trigger: Trigger, scope: Scope) -> bool:
    """Never of a deleted entity, whose `do` could only fail and so forbid the delete."""
    check, subject = trigger.condition.check, scope.subject
    is_there = subject is None or scope.after.entity(subject) is not None
    return is_there and check is not None and check.holds(scope)
