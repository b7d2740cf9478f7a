"""Change a world with actions, and with transactions and domains that are already written."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError
from canonlog.engine.store import (
    LAST,
    Receipt,
    already_applied,
    merge_receipts,
    note_progress,
    open_world,
    parse_action_arguments,
)
from canonlog.engine.text import read_transactions


def act(
    out: Output,
    world: options.WorldName,
    action: Annotated[str, Argument(help="One of those that `canonlog actions` lists.")],
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[NAME=VALUE]...", help="Its arguments.", show_default=False),
    ] = None,
    dry_run: options.DryRun = False,
    by: options.By = "user",
    now: options.Now = None,
    branch: options.Branch = None,
) -> bool:
    """Carry out one of the domain's actions, with all that follows from it."""
    with open_world(world, branch) as ledger:
        call = {"name": action, "args": parse_action_arguments(ledger, action, arguments or ())}
        [receipt] = ledger.apply([{"actions": [call]}], by, dry_run=dry_run, now=now)
    result = receipt.to_json() | {"effect": receipt.effect.to_json()}
    out.result(result, lambda: display.receipt(receipt))
    return receipt.ok


def apply(
    out: Output,
    world: options.WorldName,
    file: Annotated[Path, Argument(help="JSON or JSON Lines, or - for standard input.")],
    dry_run: options.DryRun = False,
    expect_seq: Annotated[
        int | None,
        Option(metavar="N", min=0, max=LAST, help="Reject unless the log is at this event."),
    ] = None,
    keep_going: Annotated[bool, Option("--keep-going", help="Go on after a rejection.")] = False,
    atomic: Annotated[bool, Option("--atomic", help="Commit all of them or none.")] = False,
    resume: Annotated[
        bool | None,
        Option(
            "--resume/--again",
            help="Of a file that went in only in part: pass over that part, or apply it again.",
        ),
    ] = None,
    allow_violations: options.AllowViolations = False,
    by: options.By = "user",
    now: options.Now = None,
    branch: options.Branch = None,
) -> bool:
    """Check transactions, and append those that pass. It stops at the first rejection."""
    if atomic and keep_going:
        raise InputError("--atomic stops at the first rejection, so --keep-going cannot go with it")
    with open_world(world, branch) as ledger:
        transactions, before = read_transactions(file), ledger.head().seq
        earlier = already_applied(ledger, transactions)
        if earlier and resume is None:
            raise InputError(_twice(earlier))
        done = earlier if resume else {}
        fresh = ledger.apply(
            [each for place, each in enumerate(transactions) if place not in done],
            by,
            dry_run=dry_run,
            expect_seq=expect_seq,
            atomic=atomic,
            keep_going=keep_going,
            now=now,
            allow_violations=allow_violations,
        )
        receipts = merge_receipts(done, fresh)
        if not dry_run:
            note_progress(ledger, receipts, done, continues=bool(earlier))
    for number, receipt in enumerate(receipts, start=1):
        label = f"transaction {number}: " if len(transactions) > 1 else ""
        if receipt.seq is not None and receipt.seq <= before and not out.as_json:
            out.show(f"{label}already in the log as event {receipt.seq}, and not applied again")
        else:
            _report(out, receipt, label)
        before = max(before, receipt.seq or 0)
    if untried := len(transactions) - len(receipts):
        out.note(f"stopped with {display.counted(untried, 'later transaction')} not tried")
    if any(receipt.seq for receipt in receipts) and not all(receipt.ok for receipt in receipts):
        out.note("what was accepted is in the log: mend the rest, and run it with --resume")
    return all(receipt.ok for receipt in receipts)


def evolve(
    out: Output,
    world: options.WorldName,
    file: Annotated[str | None, Argument(help="The new domain.", show_default=False)] = None,
    domain: Annotated[str | None, Option(metavar="NAME|FILE", help="The same as FILE.")] = None,
    allow_violations: options.AllowViolations = False,
    dry_run: options.DryRun = False,
    by: options.By = "user",
    branch: options.Branch = None,
) -> bool:
    """Change the domain by an event, unless the present state breaks the new one."""
    source = file or domain
    if not source or (file and domain):
        raise InputError("name one new domain. `canonlog domain WORLD` prints the present one")
    with open_world(world, branch) as ledger:
        before = ledger.head().seq
        receipt = ledger.evolve(source, by, allow_violations=allow_violations, dry_run=dry_run)
    if receipt.seq == before and not out.as_json:
        out.show("the world already has this domain")
    else:
        changes = (f"  {how} {what}" for how, whats in receipt.rules.items() for what in whats)
        out.result(receipt.to_json(), lambda: display.lines([display.receipt(receipt), *changes]))
    return receipt.ok


def _twice(earlier: dict[int, int]) -> str:
    place, seq = next(iter(earlier.items()))
    others = f", and so are {len(earlier) - 1:,} more" if len(earlier) > 1 else ""
    return (
        f"an earlier run of this file did not finish: its transaction {place + 1} is already in "
        f"the log as event {seq}{others}. --resume applies only the rest, and --again applies all"
    )


def _report(out: Output, receipt: Receipt, label: str = "") -> None:
    out.result(receipt.to_json(), lambda: display.receipt(receipt, label))
