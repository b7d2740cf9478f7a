"""Run an action or a trigger, and say why where it cannot be done."""

from collections.abc import Mapping

from canonlog.compiler.diagnostics import Diagnostic, Fault, path_of, suggest
from canonlog.compiler.execution import Execution, Stopped
from canonlog.compiler.judge import summary
from canonlog.compiler.rules.actions import Action, Procedure, Unmet
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.transaction import ActionCall
from canonlog.compiler.values import Value, show, to_json


def call_action(run: Execution, call: ActionCall) -> None:
    """Raises Stopped if it fails."""
    action = run.domain.actions.get(call.name)
    if action is None:
        help = suggest(call.name, run.domain.actions) or "this domain has no actions"
        fault = Fault("unknown-action", f"there is no action {show(call.name)}", help)
        run.report(fault, (*run.grounds.at, "name"))
        raise Stopped
    arguments = _arguments(run, action, call.args)
    perform(run, action, run.scope(run.draft.start), arguments, action=action.name)


def perform(
    run: Execution, procedure: Procedure, scope: Scope, names: dict[str, Value], action: str | None
) -> None:
    """Raises Stopped if it fails."""
    try:
        procedure.run(run, scope, names)
        return
    except Unmet as unmet:
        run.diagnostics.append(_requirement(run, unmet, action))
    except Fault as fault:
        fault.message = f"{run.grounds.cause}: {fault.message}"
        run.report(fault, run.grounds.at, action=action)
    raise Stopped


def _arguments(run: Execution, action: Action, given: Mapping[str, Value]) -> dict[str, Value]:
    arguments, wanted = {}, dict.fromkeys([*given, *action.params])
    # A misspelt name is one fault, and not also a missing argument.
    for name in [name for name in given if name not in action.params] or wanted:
        try:
            arguments[name] = action.argument(name, given.get(name), run.resolve)
        except Fault as fault:
            run.report(fault, (*run.grounds.at, "args", name), action=action.name)
    if len(arguments) < len(wanted):
        raise Stopped
    return arguments


def _requirement(run: Execution, unmet: Unmet, action: str | None) -> Diagnostic:
    run.dice.stop()
    (check, message, parts), scope = unmet.requirement, unmet.scope
    findings = check.findings(scope)
    first = findings[0]
    readings = {text: part.read(scope)[0] for text, part in parts.items()}
    sources = [finding.source for finding in findings] + list(readings.values())
    place = next(
        ((each.entity, each.field) for each in sources if each.entity and each.field), None
    )
    earlier = place and run.draft.touches.get(place)
    is_of_this_call = earlier == run.grounds.at
    return Diagnostic(
        "requirement",
        f"{str(message.evaluate(scope)).rstrip('. ')}: {summary(findings)}",
        path_of(run.grounds.at),
        object=place and place[0],
        field=place and place[1],
        expected=first.expected,
        actual=first.actual,
        set_by=run.draft.start.set_by(*place) if place and not earlier else None,
        help=f"{path_of(earlier)} of this transaction made it so"
        if earlier and not is_of_this_call
        else None,
        action=action,
        values={text: to_json(reading.value) for text, reading in readings.items()},
    )
