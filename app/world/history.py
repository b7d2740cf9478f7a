"""The methods of `World` that branch, step back, and revise what has already happened."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from canonlog.engine.errors import InputError
from canonlog.engine.store import (
    BranchSummary,
    Edit,
    Revision,
    RevisionReport,
    UndoResult,
    fork_branch,
    list_branches,
    switch_branch,
    undo_steps,
    unfinished_revisions,
)
from canonlog.engine.text import load_domain, read_transactions
from canonlog.world.base import At, PathLike, TransactionLike, WorldBase, ignore

if TYPE_CHECKING:
    from canonlog.engine.play import Outcome


class HistoryMethods(WorldBase):
    """The part of `World` that keeps several histories. Nothing here erases an event.

    A revision is unfinished while any later event is broken by it. Once it is whole it becomes the
    current branch, and this object moves there. `name` picks a revision other than the latest.
    """

    def fork(self, name: str, *, at: At = None) -> Self:
        """Start a branch from event `at` or the latest, and return the world on it.

        That is open as long as this one is. Raises InputError if the name is taken.
        """
        return self.on_branch(fork_branch(self._ledger, name, self._seq(at)).branch)

    def branches(self) -> list[str]:
        """Return the names of the branches."""
        return [branch.name for branch in self.branch_details()]

    def branch_details(self) -> list[BranchSummary]:
        """Return each branch with its parent, its length, and whether it is the current one."""
        return list_branches(self._ledger.store)

    def switch(self, name: str) -> None:
        """Make a branch the current one, and move to it. "-" is the one that was current before."""
        self._ledger = switch_branch(self._ledger.store, name)

    def undo(self, steps: int = 1) -> UndoResult:
        """Step back onto a new current branch, move to it, and return what was undone.

        A step is an event, or a whole import or rename. Raises InputError if there are too few.
        """
        undone = undo_steps(self._ledger, steps)
        self._ledger = undone.ledger
        return undone

    def revise(
        self,
        seq: int,
        *transactions: TransactionLike,
        file: PathLike | None = None,
        insert: bool = False,
        name: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        allow_violations: bool = False,
    ) -> RevisionReport:
        """Begin a revision: put transactions in place of an event, or with `insert` before it.

        They may come from a `file`. With none, the event is dropped. The report lists as `broken`
        the later events that no longer hold.
        """
        revision = Revision.begin(self._ledger, name, dry_run=dry_run)
        documents = (*transactions, *_documents_in(file, revision, seq, is_insert=insert))
        return self._follow(revision.amend([Edit(seq, documents, insert, by, allow_violations)]))

    def repair(
        self,
        seq: int,
        *transactions: TransactionLike,
        file: PathLike | None = None,
        name: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        allow_violations: bool = False,
    ) -> RevisionReport:
        """Replace or drop one more event, as `revise` does, in an unfinished revision.

        Like the other repairs, it raises InputError if there is no such revision.
        """
        revision = Revision.resume(self._ledger, name, dry_run=dry_run)
        documents = (*transactions, *_documents_in(file, revision, seq))
        return self._follow(revision.amend([Edit(seq, documents, False, by, allow_violations)]))

    def repair_by_dropping(
        self, seq: int | None = None, *, name: str | None = None, dry_run: bool = False
    ) -> RevisionReport:
        """Leave out one event of an unfinished revision, or every broken one."""
        return self._follow(Revision.resume(self._ledger, name, dry_run=dry_run).drop_broken(seq))

    def repair_by_keeping(
        self,
        seq: int | None = None,
        *,
        name: str | None = None,
        dry_run: bool = False,
        allow_violations: bool = False,
    ) -> RevisionReport:
        """Keep the changes of a broken event, or of each, and update its `from` claims."""
        revision = Revision.resume(self._ledger, name, dry_run=dry_run)
        return self._follow(revision.keep_broken(seq, allow_violations=allow_violations))

    def repair_by_asking(
        self,
        seq: int | None = None,
        *,
        name: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        attempts: int | None = None,
        model: str | None = None,
        base_url: str | None = None,
        timeout: float | None = None,
        on_answer: Callable[[int, "Outcome"], None] = ignore,
    ) -> RevisionReport:
        """Have a model tell a broken event again, or each. `on_answer` gets each event's outcome.

        Raises ModelError if the endpoint fails. The repairs made until then are kept.
        """
        from canonlog.engine.play import DEFAULT_ATTEMPTS, retell

        revision = Revision.resume(self._ledger, name, dry_run=dry_run)
        asked = self._model(model, base_url, timeout)
        tries = DEFAULT_ATTEMPTS if attempts is None else attempts
        report = retell(revision, asked, seq, attempts=tries, by=by, on_answer=on_answer)
        return self._follow(report)

    def check_revision(self, *, name: str | None = None, dry_run: bool = False) -> RevisionReport:
        """Report what is still broken in an unfinished revision, and finish it if nothing is."""
        return self._follow(Revision.resume(self._ledger, name, dry_run=dry_run).amend([]))

    def revised_event(self, seq: int, *, name: str | None = None) -> Sequence[Any]:
        """Return the transactions that stand for an event in an unfinished revision."""
        return Revision.resume(self._ledger, name).documents_at(seq)

    def abandon_revision(self, *, name: str | None = None, dry_run: bool = False) -> str:
        """Give up an unfinished revision, and return its name."""
        revision = Revision.resume(self._ledger, name, dry_run=dry_run)
        revision.abandon()
        return revision.name

    def revisions(self) -> list[dict[str, Any]]:
        """Return each unfinished revision's `name`, the branch it is `of`, and its first `seq`."""
        found = unfinished_revisions(self._ledger.store).values()
        return [{"name": r.name, "of": r.ledger.branch, "seq": r.first} for r in found]

    def _follow(self, report: RevisionReport) -> RevisionReport:
        self._move_to(report.branch)
        return report


def _documents_in(
    file: PathLike | None, revision: Revision, seq: int, *, is_insert: bool = False
) -> Sequence[Any]:
    """A file's transactions, or its domain if it is to replace an event that set one."""
    if file is None:
        return ()
    if is_insert or not revision.ledger.event(seq).sets_domain:
        if not (transactions := read_transactions(Path(file)).transactions):
            raise InputError(f"{file} holds no transaction: --drop leaves an event out")
        return transactions
    try:
        return (load_domain(str(file))[0].document,)
    except InputError as error:
        message = f"event {seq} set the domain, and takes another: {error.message}"
        raise InputError(message, error.diagnostics) from None
