"""Have a model tell broken events again, so that they fit the revised history."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model, describe_fault, estimate_tokens
from canonlog.engine.play.loop import DEFAULT_ATTEMPTS, Outcome, carry_out
from canonlog.engine.play.prompt import DEFAULT_BUDGET, Task
from canonlog.engine.store import (
    Edit,
    Ledger,
    Revision,
    RevisionReport,
    RevisionStep,
    StepFinding,
    recorded_steps,
    remarks_among,
    scratch_world,
    write_steps,
)
from canonlog.engine.text import dump_json

_FAULTS_SENT = 8
_KEYS_SENT = ("text", "actions", "state_changes", "deletes")


def retell(
    revision: Revision,
    model: Model,
    seq: int | None = None,
    *,
    attempts: int = DEFAULT_ATTEMPTS,
    by: str | None = None,
    on_answer: Callable[[int, Outcome], None] = lambda seq, outcome: None,
) -> RevisionReport:
    """Has a model mend event `seq`, or each broken event in turn.

    One that an earlier repair mends costs no call. Each repair is kept as it is made, so a failure
    of the endpoint loses none.
    """
    report, by, asked = revision.report(), by or f"model:{model.name}", 0
    if seq is not None and not any(map(can_be_retold, report.due_for_repair(seq))):
        raise InputError(f"event {seq} is a flashback, an import or a domain: no model mends those")
    while finding := next(
        (f for f in report.due_for_repair(seq) if f.seq > asked and can_be_retold(f)), None
    ):
        asked = finding.seq
        report, outcome = _retell_one(report, finding, model, attempts, by)
        on_answer(asked, outcome)
        if seq is not None:
            break
    return report


def can_be_retold(finding: StepFinding) -> bool:
    """Whether a model may mend the event: it is no flashback, import or change of domain."""
    step = finding.step
    return not step.is_domain and not step.parts and step.as_of is None


def _retell_one(
    report: RevisionReport, finding: StepFinding, model: Model, attempts: int, by: str
) -> tuple[RevisionReport, Outcome]:
    revision, step = report.revision, finding.step
    with _world_before(report, step) as scratch:
        # Made beforehand, because a model would choose IDs that later events do not know.
        created = step.document.get("creates", [])
        if created:
            first, now = [{"creates": created}], step.context.now
            [receipt] = scratch.apply(first, by, allow_violations=True, now=now)
            created = created if receipt.ok else []
        context = replace(step.context, seed="") if revision.dry_run else step.context
        then = replace(scratch, context=context)
        outcome = carry_out(then, model, _task(finding), attempts=attempts, by=by)
        with scratch.view() as view:
            remarks = remarks_among(outcome.diagnostics, view.domain)
    if not outcome.ok:
        return report, outcome
    document = _merged(finding, created, outcome.transaction or {})
    edit = Edit(step.seq, revision.documents_with(step, document), by=by, remarks=remarks)
    amended = revision.amend([edit])
    if amended.is_refused:
        faults = tuple(d for refused in amended.broken for d in refused.diagnostics)
        return report, Outcome(False, None, faults, attempts=outcome.attempts, transaction=document)
    return amended, replace(outcome, seq=None, transaction=document)


@contextmanager
def _world_before(report: RevisionReport, step: RevisionStep) -> Iterator[Ledger]:
    """The revised history up to `step`, in memory. Model calls made on it go on the real record."""
    revision = report.revision
    shared = recorded_steps(revision.ledger, revision.first - 1)
    revised = (each for each in report.steps if each.seq <= step.seq)
    with scratch_world({}) as scratch:
        with scratch.writer() as writer:
            write_steps(writer, chain(shared, revised))
            writer.flush()
        try:
            yield scratch
        finally:
            for call in [] if revision.dry_run else scratch.notes("model_calls"):
                ours = {"branch": revision.ledger.branch, "purpose": "repair"}
                revision.ledger.note("model_calls", call | ours)


def _task(finding: StepFinding) -> Task:
    document = finding.step.document
    told = {key: document[key] for key in _KEYS_SENT if key in document}
    instruction = "\n".join(
        [
            "The past was revised, and this event no longer fits the state:",
            dump_json(told).decode(),
            *(f"- {describe_fault(fault)}" for fault in finding.diagnostics[:_FAULTS_SENT]),
            "Give the event again, whole. Change as little as will make it fit.",
        ]
    )
    budget = DEFAULT_BUDGET + estimate_tokens(instruction)
    return Task(instruction, budget=budget, with_text=bool(document.get("text")), is_rewrite=True)


def _merged(finding: StepFinding, created: list[Any], answer: dict[str, Any]) -> dict[str, Any]:
    """The model's text and changes, with the parts of the event that it was not asked about."""
    original, blamed = finding.step.document, {fault.path for fault in finding.diagnostics}
    assertions = enumerate(original.get("assertions", []))
    kept = {
        "id": original.get("id"),
        "operation": original.get("operation"),
        "creates": created + answer.get("creates", []),
        "assertions": [name for n, name in assertions if f"assertions[{n}]" not in blamed],
    }
    return answer | {key: value for key, value in kept.items() if value}
