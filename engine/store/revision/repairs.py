"""The repairs that need no new transaction: drop a broken event, or keep what it does."""

from collections.abc import Iterator
from typing import Any

from canonlog.compiler import path_of
from canonlog.engine.errors import InputError
from canonlog.engine.store.revision.replay import StepFinding
from canonlog.engine.store.revision.revision import Revision, RevisionReport
from canonlog.engine.store.revision.steps import Edit, is_same_document


def drop_broken(revision: Revision, seq: int | None = None) -> RevisionReport:
    """Event `seq`, or every event that is broken."""
    seqs = {finding.seq for finding in revision.report().broken} if seq is None else {seq}
    return revision.amend(map(Edit, sorted(seqs)))


def keep_broken(
    revision: Revision, seq: int | None = None, *, allow_violations: bool = False
) -> RevisionReport:
    """Keep what a broken event does, or what each does, and bring its `from` claims up to date."""
    report = revision.report()
    # Each round settles the earliest step that it touches, so the rounds come to an end.
    while edits := {edit.seq: edit for edit in _keeping(report, seq, allow_violations)}:
        report = report.revision.amend(edits.values(), must_hold=False)
        if seq is not None:
            break
    return report


def due_for_repair(report: RevisionReport, seq: int | None) -> list[StepFinding]:
    """What is broken at `seq`, or else all that have a fault of their own."""
    if seq is None:
        return [finding for finding in report.broken if not finding.because]
    if found := [finding for finding in report.broken if finding.seq == seq]:
        return found
    raise InputError(f"event {seq} is not broken in {report.revision.name}")


def _keeping(report: RevisionReport, seq: int | None, allow_violations: bool) -> Iterator[Edit]:
    for finding in due_for_repair(report, seq):
        step, document = finding.step, _with_true_claims(finding)
        admits = allow_violations or step.allow_violations
        if admits != step.allow_violations or not is_same_document(document, step.document):
            documents = report.revision.documents_with(step, document)
            yield Edit(
                step.seq, documents, by=step.by, allow_violations=admits, remarks=step.remarks
            )


def _with_true_claims(finding: StepFinding) -> Any:
    actual = {d.path: d.actual for d in finding.diagnostics if d.code == "stale-from"}
    document = finding.step.document
    if not actual:
        return document
    changes = [
        change | {"from": actual[path]} if path in actual else change
        for index, change in enumerate(document["state_changes"])
        for path in [path_of(("state_changes", index, "from"))]
    ]
    return document | {"state_changes": changes}
