"""A world, for Python programs. Its methods mirror the commands.

Every command loads this module, so a part of the engine is imported by the method that uses it.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from canonlog.book import Book
from canonlog.compiler import Transaction
from canonlog.engine.llm import Message, Model, Settings, capabilities_of, choose_model, connect
from canonlog.engine.play import (
    DEFAULT_ATTEMPTS,
    DEFAULT_BUDGET,
    Outcome,
    Task,
    carry_out,
    proposer_for,
)
from canonlog.engine.reading import Strictness
from canonlog.engine.store import (
    LAST,
    Difference,
    Event,
    Evolution,
    FieldChange,
    Findings,
    Ledger,
    Receipt,
    Snapshot,
    Verification,
    create_world,
    describe_actions,
    diff_points,
    dump_world,
    field_history,
    find_violations,
    fork_branch,
    list_branches,
    open_world,
    rebuild_projections,
    rename_entity,
    restore_world,
    switch_branch,
    undo_steps,
    verify_world,
)
from canonlog.engine.text import DomainLike

if TYPE_CHECKING:
    from canonlog.engine.fuzz import FuzzReport
    from canonlog.engine.reading import Ingestion, Lint
    from canonlog.engine.store import Edit, Revision, RevisionReport
    from canonlog.engine.tables import ImportReport

PathLike: TypeAlias = str | os.PathLike[str]
TransactionLike: TypeAlias = Transaction | Mapping[str, Any]


class World:
    """One branch of a world. Get one from `create`, `open` or `restore`, and close it after use."""

    def __init__(self, ledger: Ledger, resources: ExitStack | None = None) -> None:
        self._ledger = ledger
        self._models: dict[Settings, Model] = {}
        self._resources = ExitStack()
        if resources:
            self._resources.push(resources)

    @classmethod
    def create(
        cls, path: PathLike, domain: DomainLike, *, allow_violations: bool = False, by: str = "user"
    ) -> Self:
        """`domain` is a shipped name, a path or a mapping. An existing file is never replaced."""
        create_world(path, domain, by, allow_violations=allow_violations)
        return cls.open(path)

    @classmethod
    def open(cls, path: PathLike, *, branch: str | None = None) -> Self:
        with ExitStack() as resources:
            ledger = resources.enter_context(open_world(path, branch))
            return cls(ledger, resources.pop_all())

    @classmethod
    def restore(cls, path: PathLike, dump: PathLike) -> Self:
        """Create a world from a file that `dump` wrote."""
        restore_world(path, Path(dump))
        return cls.open(path)

    def close(self) -> None:
        self._resources.close()
        self._models.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def branch(self) -> str:
        return self._ledger.branch

    @property
    def seq(self) -> int:
        """The number of the latest event."""
        return self._ledger.head().seq

    @property
    def book(self) -> Book:
        return Book(lambda: self._ledger, self._move)

    def act(
        self,
        action: str,
        /,
        *,
        by: str = "user",
        now: str | date | None = None,
        dry_run: bool = False,
        **arguments: Any,
    ) -> Receipt:
        """Carry out one of the domain's actions. A refusal is a receipt that is not `ok`."""
        call = {"name": action, "args": arguments}
        return self.apply({"actions": [call]}, by=by, now=now, dry_run=dry_run)

    def actions(self, *, at: int | None = None) -> list[dict[str, Any]]:
        """The `name`, `description` and `params` of each of the domain's actions."""
        return describe_actions(self._ledger, at)

    def apply(
        self,
        transaction: TransactionLike,
        *,
        by: str = "user",
        dry_run: bool = False,
        expect_seq: int | None = None,
        allow_violations: bool = False,
        now: str | date | None = None,
    ) -> Receipt:
        """A rejection is a receipt that is not `ok`, never an exception."""
        [receipt] = self.apply_many(
            [transaction],
            by=by,
            dry_run=dry_run,
            expect_seq=expect_seq,
            allow_violations=allow_violations,
            now=now,
        )
        return receipt

    def apply_many(
        self,
        transactions: Iterable[TransactionLike],
        *,
        by: str = "user",
        dry_run: bool = False,
        expect_seq: int | None = None,
        atomic: bool = False,
        allow_violations: bool = False,
        now: str | date | None = None,
    ) -> list[Receipt]:
        """A receipt for each, and one durable commit. With `atomic`, one rejection stops all."""
        return self._ledger.apply(
            transactions,
            by,
            dry_run=dry_run,
            expect_seq=expect_seq,
            atomic=atomic,
            now=now,
            allow_violations=allow_violations,
        )

    def do(
        self,
        instruction: str,
        *,
        model: str | None = None,
        base_url: str | None = None,
        attempts: int = DEFAULT_ATTEMPTS,
        viewpoint: str | None = None,
        budget: int = DEFAULT_BUDGET,
        prose: bool | None = None,
        prose_check: Literal["block", "flag", "off"] | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> Outcome:
        """Have a model turn an instruction into a transaction. It stays loaded until `close`."""
        task = Task(instruction, viewpoint, budget, prose, prose_check and Strictness(prose_check))
        connected = self._model(model, base_url)
        return carry_out(self._ledger, connected, task, attempts=attempts, by=by, dry_run=dry_run)

    def context(
        self,
        instruction: str,
        *,
        viewpoint: str | None = None,
        budget: int = DEFAULT_BUDGET,
        prose: bool | None = None,
        model: str | None = None,
        base_url: str | None = None,
    ) -> list[Message]:
        """The messages that `do` would send first."""
        task = Task(instruction, viewpoint, budget, prose)
        return proposer_for(self._ledger, task, capabilities_of(model, base_url)).opening.messages

    def ingest(
        self,
        path: PathLike,
        *,
        discover: bool = False,
        encoding: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
    ) -> "Ingestion":
        from canonlog.engine.reading import ingest
        from canonlog.engine.text import read_manuscript

        manuscript = read_manuscript(Path(path), encoding)
        return ingest(self._ledger, self._model(model, base_url), manuscript, discovers=discover)

    def lint(
        self,
        path: PathLike,
        *,
        at: int | None = None,
        encoding: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
    ) -> "Lint":
        from canonlog.engine.reading import lint
        from canonlog.engine.text import read_draft

        draft = read_draft(Path(path), encoding)
        return lint(self._ledger, self._model(model, base_url), draft, at=at)

    def import_tables(self, *files: PathLike, **options: Any) -> "ImportReport":
        """All or nothing. Faulty rows give a report that is not `ok`; an unreadable file raises."""
        from canonlog.engine.tables import ImportOptions, import_tables

        return import_tables(self._ledger, list(map(Path, files)), ImportOptions(**options))

    def export(
        self,
        path: PathLike,
        *,
        types: Sequence[str] = (),
        where: Sequence[str] = (),
        at: int | None = None,
        force: bool = False,
    ) -> dict[str, int]:
        """Gives the number of rows of each type."""
        from canonlog.engine.tables import export

        return export(self._ledger, Path(path), types=types, where=where, at=at, force=force)

    def evolve(
        self,
        domain: DomainLike,
        *,
        allow_violations: bool = False,
        dry_run: bool = False,
        by: str = "user",
    ) -> Evolution:
        """Change the domain by an event, unless the present state breaks the new one."""
        return self._ledger.evolve(domain, by, allow_violations=allow_violations, dry_run=dry_run)

    def fork(self, name: str, *, at: int | None = None) -> "World":
        """A new branch from event `at`, or from the latest. It is open as long as this one is."""
        return World(fork_branch(self._ledger, name, at))

    def branches(self) -> list[str]:
        return [branch.name for branch in list_branches(self._ledger.store)]

    def switch(self, name: str) -> None:
        """Make a branch current. This object moves to it, as after `undo` and a whole revision."""
        self._ledger = switch_branch(self._ledger.store, name)

    def undo(self, steps: int = 1) -> None:
        self._ledger = undo_steps(self._ledger, steps).ledger

    def revise(
        self,
        seq: int,
        *transactions: TransactionLike,
        insert: bool = False,
        name: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        allow_violations: bool = False,
    ) -> "RevisionReport":
        """Put transactions in place of an event, or before it. With none, it is dropped."""
        from canonlog.engine.store import Edit, Revision

        revision = Revision.begin(self._ledger, name, dry_run=dry_run)
        return self._amend(revision, Edit(seq, transactions, insert, by, allow_violations))

    def repair(
        self,
        seq: int,
        *transactions: TransactionLike,
        name: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
        allow_violations: bool = False,
    ) -> "RevisionReport":
        """Replace or drop one more event, in a revision that is not yet whole."""
        from canonlog.engine.store import Edit, Revision

        revision = Revision.resume(self._ledger, name, dry_run=dry_run)
        return self._amend(revision, Edit(seq, transactions, False, by, allow_violations))

    def rename(
        self,
        entity: str,
        name: str,
        *,
        aliases: Sequence[str] = (),
        only: bool = False,
        by: str = "user",
        dry_run: bool = False,
    ) -> Receipt:
        rename = rename_entity
        if self._has_book():
            from canonlog.engine.book import rename_with_book

            rename = rename_with_book
        done = rename(self._ledger, entity, name, by, aliases=aliases, only=only, dry_run=dry_run)
        self._ledger = Ledger(self._ledger.store, done.branch or self.branch)
        return done

    def state(
        self, selector: str | None = None, *, where: Sequence[str] = (), at: int | None = None
    ) -> Snapshot:
        from canonlog.engine.store import snapshot_where

        return snapshot_where(self._ledger, selector, where, at)[0]

    def why(
        self, entity: str, field: str | None = None, *, at: int | None = None
    ) -> list[FieldChange]:
        history = field_history(self._ledger, entity, field, at)
        if not self._has_book():
            return history
        from canonlog.engine.book import with_beats

        return with_beats(self._ledger, entity, history, at)

    def _has_book(self) -> bool:
        """Asked of the log directly, since the book package is slow to import."""
        return self._ledger.has_transaction("book:brief")

    def diff(self, since: int | str, until: int | str | None = None) -> Difference:
        """Each is an event's number, a branch, or "BRANCH@SEQ"."""
        return diff_points(self._ledger, str(since), None if until is None else str(until))

    def log(self, first: int = 1, last: int | None = None) -> Iterator[Event]:
        return self._ledger.events(first, LAST if last is None else last)

    def rejections(self) -> list[dict[str, Any]]:
        return self._ledger.notes("rejections")

    def domain(self, *, at: int | None = None) -> dict[str, Any]:
        """The domain as a document, which `evolve` takes back."""
        with self._ledger.view(at) as view:
            return deepcopy(view.domain.document)

    def audit(self, *, at: int | None = None) -> Findings:
        return find_violations(self._ledger, at)

    def fuzz(self, *never: Any, **options: Any) -> "FuzzReport":
        """Search a copy in memory for a way to one of `never`, or of the domain's own claims."""
        from canonlog.engine.fuzz import fuzz_world

        return fuzz_world(self._ledger, never, **options)

    def verify(self, *, head: str | None = None) -> Verification:
        return verify_world(self._ledger, head)

    def rebuild(self) -> None:
        rebuild_projections(self._ledger.store)

    def dump(self, path: PathLike, *, force: bool = False) -> None:
        dump_world(self._ledger.store, Path(path), force=force)

    def _move(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def _amend(self, revision: "Revision", edit: "Edit") -> "RevisionReport":
        report = revision.amend([edit])
        if report.branch:
            self._ledger = Ledger(self._ledger.store, report.branch)
        return report

    def _model(self, name: str | None, base_url: str | None) -> Model:
        settings = choose_model(name, base_url)
        if settings not in self._models:
            self._models[settings] = self._resources.enter_context(connect(settings))
        return self._models[settings]


def infer_domain(*files: PathLike, **options: Any) -> dict[str, Any]:
    """The domain that tables suggest, for `World.create`. It takes the options of an import."""
    from canonlog.engine.tables import ImportOptions, infer

    return infer(list(map(Path, files)), ImportOptions(**options)).document
