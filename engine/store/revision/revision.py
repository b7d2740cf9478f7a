"""A revision, from its first edit through its repairs to its new branch.

Until it is whole it is only its edits, kept as notes. So they can be made and remade in any
order, the old branch may go on growing, and no half-revised branch exists to be used by mistake.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler import Invalid, nfc, path_of, plain, show, suggest
from canonlog.engine.errors import InputError
from canonlog.engine.store.branches import (
    branch_names,
    branch_off,
    checked_branch_name,
    unused_branch_name,
)
from canonlog.engine.store.ledger import Ledger, checked_text
from canonlog.engine.store.revision.replay import Replay, StepFinding
from canonlog.engine.store.revision.steps import (
    Edit,
    RevisionStep,
    document_of,
    event_groups,
    is_same_document,
    write_steps,
)
from canonlog.engine.store.store import Store
from canonlog.engine.store.writer import Writer


@dataclass(frozen=True)
class RevisionReport:
    """What a revision's edits break or shift, and the `steps` that hold.

    `branch` is the revised branch, once it is written. A refused edit is not kept.
    """

    revision: "Revision"
    broken: Sequence[StepFinding]
    warnings: Sequence[StepFinding] = ()
    steps: Sequence[RevisionStep] = ()
    branch: str | None = None
    is_refused: bool = False

    @property
    def ok(self) -> bool:
        return not self.broken

    def due_for_repair(self, seq: int | None) -> list[StepFinding]:
        """Give what is broken at `seq`, or else all that have a fault of their own."""
        if seq is None:
            return [finding for finding in self.broken if not finding.because]
        if found := [finding for finding in self.broken if finding.seq == seq]:
            return found
        raise InputError(f"event {seq} is not broken in {self.revision.name}")

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "broken": [finding.to_json() for finding in self.broken],
            "warnings": [finding.to_json() for finding in self.warnings],
            "refused": self.is_refused,
            "revision": self.revision.name,
            "branch": self.branch,
        }


@dataclass(frozen=True)
class Revision:
    """A named set of edits to a branch's past. `amend` adds to it, and ends it once all holds."""

    ledger: Ledger
    name: str
    edits: tuple[Edit, ...] = ()
    dry_run: bool = False

    @classmethod
    def begin(cls, ledger: Ledger, name: str | None = None, *, dry_run: bool = False) -> "Revision":
        """Begin a revision with no edits. Nothing is stored until it is amended."""
        store = ledger.store
        with store.reading():
            taken = unfinished_revisions(store)
            if name is None:
                name = unused_branch_name(store, "revision", taken)
            elif (name := checked_branch_name(store, name)) in taken:
                raise InputError(f"there is already a revision {show(name)}: repair or abandon it")
        return cls(ledger, name, dry_run=dry_run)

    @classmethod
    def resume(
        cls, ledger: Ledger, name: str | None = None, *, dry_run: bool = False
    ) -> "Revision":
        """Take up an unfinished revision: with no `name`, this branch's latest."""
        found = unfinished_revisions(ledger.store)
        own = [revision for revision in found.values() if revision.ledger.branch == ledger.branch]
        chosen = found.get(nfc(name)) if name is not None else own[-1] if own else None
        if chosen is None:
            which = f"of {ledger.branch}" if name is None else show(name)
            help = suggest(name or "", found) or "`canonlog revise` begins one"
            raise InputError(f"there is no unfinished revision {which}: {help}")
        return replace(chosen, dry_run=dry_run)

    @property
    def first(self) -> int:
        return self.edits[0].seq

    @property
    def is_at_hand(self) -> bool:
        """Whether it is the one that is resumed when neither it nor its branch is named."""
        current = Ledger.open(self.ledger.store)
        return current.branch == self.ledger.branch and self.resume(current).name == self.name

    def report(self) -> RevisionReport:
        """Replay the edits, and say what they break."""
        with self.ledger.store.reading():
            result = Replay(self.ledger, self.edits)
        return RevisionReport(self, result.broken, result.warnings, result.steps)

    def amend(self, edits: Iterable[Edit], *, must_hold: bool = True) -> RevisionReport:
        """Add edits. If the history is whole with them, it becomes the current branch.

        With `must_hold`, they are refused if one has a fault of its own.
        """
        store, added = self.ledger.store, tuple(map(self._checked, edits))
        # One lock over both, so that no event of the old branch can be left behind.
        with store.reading() if self.dry_run else store.writing():
            report = replace(self, edits=self.edits + added).report()
            if must_hold and (faulty := _faulty(report.broken, added)):
                return RevisionReport(self, faulty, is_refused=True)
            if self.dry_run:
                return report
            self._require_unchanged()
            if report.ok:
                return replace(report, branch=report.revision._publish(report.steps))
            for edit in added:
                self._note(edit=edit.to_json())
        return report

    def drop_broken(self, seq: int | None = None) -> RevisionReport:
        """Repair it by dropping event `seq`, or every event that is broken."""
        seqs = {finding.seq for finding in self.report().broken} if seq is None else {seq}
        return self.amend(map(Edit, sorted(seqs)))

    def keep_broken(self, seq: int | None = None, allow_violations: bool = False) -> RevisionReport:
        """Repair it by keeping what broken events do, with their `from` claims updated."""
        report = self.report()
        # Each round settles the earliest step that it touches, so the rounds come to an end.
        while edits := {edit.seq: edit for edit in _keeping(report, seq, allow_violations)}:
            report = report.revision.amend(edits.values(), must_hold=False)
            if seq is not None:
                break
        return report

    def documents_at(self, seq: int) -> tuple[Any, ...]:
        """Give what now stands for an event: its latest replacement, or itself."""
        for edit in reversed(self.edits):
            if edit.seq == seq and not edit.is_insert:
                return edit.documents
        _require_start(self.ledger, seq)
        return (document_of(next(event_groups(self.ledger.events(seq)))),)

    def documents_with(self, step: RevisionStep, document: Any) -> tuple[Any, ...]:
        """Give what stands for a step's event, with `document` in that step's place."""
        documents, position = self.documents_at(step.seq), step.position or 0
        return (*documents[:position], document, *documents[position + 1 :])

    def abandon(self) -> None:
        """Give the revision up, and leave the branch as it is."""
        if not self.dry_run:
            self._note(closed="abandoned")

    def _checked(self, edit: Edit) -> Edit:
        _require_start(self.ledger, edit.seq)
        if self.edits and edit.seq < self.first:
            raise InputError(f"{self.name} begins at event {self.first}, after event {edit.seq}")
        if edit.is_insert and not edit.documents:
            raise InputError("there is no transaction to insert")
        if edit.seq == 1 and (edit.is_insert or not edit.documents):
            raise InputError("event 1 is the domain: it can be replaced, and it must come first")
        try:
            documents = tuple(map(plain, edit.documents))
        except Invalid as invalid:
            raise InputError("the transaction cannot be used", invalid.diagnostics) from None
        by = None if edit.by is None else checked_text(edit.by, "by")
        return replace(edit, documents=documents, by=by, hides_dice=self.dry_run)

    def _require_unchanged(self) -> None:
        stored = unfinished_revisions(self.ledger.store).get(self.name)
        if len(stored.edits if stored else ()) != len(self.edits):
            raise InputError(f"somebody else has just changed {self.name}: run the command again")

    def _publish(self, steps: Iterable[RevisionStep]) -> str:
        store = self.ledger.store
        free_name = None if self.name in branch_names(store) else self.name
        revised = branch_off(self.ledger, self.first - 1, free_name, stem=self.name)
        writer = Writer(store, revised.branch)
        write_steps(writer, steps)
        writer.flush()
        self._note(closed="whole")
        return revised.branch

    def _note(self, **content: object) -> None:
        self.ledger.note("revisions", {"name": self.name, **content})


def unfinished_revisions(store: Store) -> dict[str, Revision]:
    """Read the unfinished revisions by name, in the order in which they were begun."""
    found: dict[str, Revision] = {}
    with store.reading():
        for note in store.notes.read("revisions"):
            name = note["name"]
            if "closed" in note:
                found.pop(name, None)
            else:
                earlier = found.get(name) or Revision(Ledger(store, note["branch"]), name)
                found[name] = replace(earlier, edits=(*earlier.edits, Edit.from_json(note["edit"])))
    return found


def _require_start(ledger: Ledger, seq: int) -> None:
    if (start := ledger.event(seq).group_start) != seq:
        raise InputError(f"event {seq} is part of an import, which is revised whole, as {start}")


def _faulty(broken: Iterable[StepFinding], edits: Iterable[Edit]) -> list[StepFinding]:
    seqs = {edit.seq for edit in edits}
    return [f for f in broken if f.seq in seqs and f.step.position is not None and not f.because]


def _keeping(report: RevisionReport, seq: int | None, allow_violations: bool) -> Iterator[Edit]:
    for finding in report.due_for_repair(seq):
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
