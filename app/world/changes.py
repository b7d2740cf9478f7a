"""The methods of `World` that append to the log: actions, transactions and new domains."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from canonlog.engine.store import (
    Evolution,
    Receipt,
    Renamed,
    apply_resumably,
    parse_action_arguments,
    rename_entity,
)
from canonlog.engine.text import DomainLike, file_label, read_transactions
from canonlog.world.base import PathLike, TransactionLike, WorldBase, checked_domain


class AppliedFile(NamedTuple):
    """A receipt for each transaction of a file as far as it got, and how many were left."""

    receipts: list[Receipt]
    untried: int


def _at_line(file: str, line: int, receipt: Receipt) -> Receipt:
    if not receipt.diagnostics:
        return receipt
    placed = (replace(found, file=file, line=line) for found in receipt.diagnostics)
    return replace(receipt, diagnostics=tuple(placed))


class ChangeMethods(WorldBase):
    """The part of `World` that writes.

    `by` is who makes the change, and `now` the time, as rules read them. `dry_run` gives the
    verdict and writes nothing. `allow_violations` admits what breaks a constraint. With a
    `role`, the caller may do only what it may, and the receipt tells only what it sees.
    """

    def act(
        self,
        action: str,
        /,
        *typed: str,
        by: str = "user",
        role: str | None = None,
        now: str | date | None = None,
        dry_run: bool = False,
        **arguments: Any,
    ) -> Receipt:
        """Carry out one of the domain's actions, with all that follows from it.

        Its arguments are keywords, or `NAME=VALUE` words as a person types them.
        """
        if role is not None and self._takes_role_as_argument(action):
            arguments["role"], role = role, None
        if typed:
            arguments |= parse_action_arguments(self._ledger, action, typed)
        call = {"name": action, "args": arguments}
        return self.apply({"actions": [call]}, by=by, role=role, now=now, dry_run=dry_run)

    def _takes_role_as_argument(self, action: str) -> bool:
        """Only in a domain without roles may a parameter have that name."""
        with self._ledger.view() as view:
            return action in view.domain.actions and "role" in view.domain.actions[action].params

    def apply(
        self,
        transaction: TransactionLike,
        *,
        by: str = "user",
        role: str | None = None,
        dry_run: bool = False,
        expect_seq: int | None = None,
        allow_violations: bool = False,
        now: str | date | None = None,
    ) -> Receipt:
        """Check a transaction, append it if it passes, and return the receipt.

        With `expect_seq`, it is rejected unless that is the latest event.
        """
        [receipt] = self.apply_many(
            [transaction],
            by=by,
            role=role,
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
        role: str | None = None,
        dry_run: bool = False,
        expect_seq: int | None = None,
        atomic: bool = False,
        keep_going: bool = True,
        allow_violations: bool = False,
        now: str | date | None = None,
    ) -> list[Receipt]:
        """Apply transactions in order, in one durable commit. Return a receipt for each one tried.

        Without `keep_going` it stops at a rejection. With `atomic`, one rejection undoes them all.
        """
        return self._ledger.apply(
            transactions,
            by,
            role=role,
            dry_run=dry_run,
            expect_seq=expect_seq,
            atomic=atomic,
            keep_going=keep_going,
            now=now,
            allow_violations=allow_violations,
        )

    def apply_file(
        self,
        path: PathLike,
        *,
        resume: bool | None = None,
        keep_going: bool = False,
        dry_run: bool = False,
        **options: Any,
    ) -> AppliedFile:
        """Apply a file of JSON or JSON Lines, with the options of `apply_many`.

        If an earlier run put only part of it in the log, `resume=True` passes over that part and
        `resume=False` applies it again. With neither, that raises InputError. Each diagnostic has
        the `file`, and the `line` on which its transaction begins.
        """
        transactions, lines = read_transactions(Path(path))
        apply = partial(self.apply_many, keep_going=keep_going, dry_run=dry_run, **options)
        receipts = apply_resumably(self._ledger, transactions, apply, resume, dry_run=dry_run)
        placed = map(partial(_at_line, file_label(Path(path))), lines, receipts)
        return AppliedFile(list(placed), len(transactions) - len(receipts))

    def correct(
        self, target: str, value: str | None = None, *, remove: bool = False, **options: Any
    ) -> Receipt:
        """Set `ID.FIELD` to a value as a person types it, with the options of `apply`.

        One member is added to a set, or with `remove` taken out of it. A detail, given by its ID,
        is reworded or removed. A book may go on from a new branch, and this object moves to it.
        """
        from canonlog.engine.reading import correction_of

        transaction = correction_of(self._ledger, target, value, remove=remove, load=self._canon)
        if options.get("role") or not self._ledger.has_book():
            return self.apply(transaction, **options)
        from canonlog.engine.book import BookCorrection, correct_in_book

        how = {key: options[key] for key in options.keys() & {"by", "dry_run", "allow_violations"}}
        apply = partial(self.apply, transaction, **options)
        done = correct_in_book(self._ledger, transaction, apply, **how)
        self._move_to(done.branch if isinstance(done, BookCorrection) else None)
        return done

    def evolve(
        self,
        domain: DomainLike,
        *,
        allow_violations: bool = False,
        dry_run: bool = False,
        by: str = "user",
    ) -> Evolution:
        """Change the domain by an event. It is rejected if the present state breaks the new one."""
        return self._ledger.evolve(
            checked_domain(domain), by, allow_violations=allow_violations, dry_run=dry_run
        )

    def rename(
        self,
        entity: str,
        name: str,
        *,
        aliases: Sequence[str] = (),
        only: bool = False,
        by: str = "user",
        dry_run: bool = False,
    ) -> Renamed:
        """Rename an entity and, unless `only`, its mentions in other entities, rules and a book.

        A book may go on from a new branch, and this object then moves to it.
        """
        rename = rename_entity
        if self._ledger.has_book():
            from canonlog.engine.book import rename_with_book

            rename = rename_with_book
        done = rename(self._ledger, entity, name, by, aliases=aliases, only=only, dry_run=dry_run)
        self._move_to(done.branch)
        return done
