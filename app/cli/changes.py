"""The commands that change a world without a model, and the one that lets an agent do so."""

from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from canonlog import InputError, World
from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.store import LAST


def act(
    out: Output,
    world: World,
    action: Annotated[str, Argument(help="One of those that `canonlog actions` lists.")],
    arguments: Annotated[
        list[str] | None, Argument(metavar="[NAME=VALUE]...", help="Its arguments.")
    ] = None,
    dry_run: options.DryRun = False,
    by: options.By = "user",
    role: options.Role = None,
    now: options.Now = None,
) -> bool:
    """Carry out one of the domain's actions, with all that follows from it."""
    world = world if role is None else world.as_role(role, by)
    receipt = world.act(action, *arguments or (), by=by, now=now, dry_run=dry_run)
    result = receipt.to_json() | {"effect": receipt.effect.to_json()}
    out.result(result, lambda: display.receipt(receipt, world=world))
    return receipt.ok


@dataclass
class _ApplyOptions(options.WriteOptions):
    expect_seq: Annotated[
        int | None,
        Option(metavar="N", min=0, max=LAST, help="Reject unless the log is at this event."),
    ] = None
    keep_going: Annotated[bool, Option("--keep-going", help="Go on after a rejection.")] = False
    atomic: Annotated[bool, Option("--atomic", help="Commit all of them or none.")] = False
    resume: Annotated[
        bool | None,
        Option(
            "--resume/--again",
            help="Of a file that went in only in part: pass over that part, or apply it again.",
        ),
    ] = None
    now: options.Now = None


def apply(
    out: Output,
    world: World,
    file: Annotated[Path, Argument(help="JSON or JSON Lines, or - for standard input.")],
    how: _ApplyOptions,
    role: options.Role = None,
) -> bool:
    """Check transactions, and append those that pass. It stops at the first rejection."""
    if how.atomic and how.keep_going:
        raise InputError("--atomic stops at the first rejection, so --keep-going cannot go with it")
    before, world = world.seq, world if role is None else world.as_role(role, how.by)
    receipts, untried = world.apply_file(file, **vars(how))
    for number, receipt in enumerate(receipts, start=1):
        label = f"transaction {number}: " if len(receipts) + untried > 1 else ""
        if receipt.seq is not None and receipt.seq <= before and not out.as_json:
            out.show(f"{label}already in the log as event {receipt.seq}, and not applied again")
        else:
            out.verdict(receipt, partial(display.receipt, receipt, label, world=world))
        before = max(before, receipt.seq or 0)
    is_ok = all(receipt.ok for receipt in receipts)
    if untried:
        out.note(f"stopped with {display.counted(untried, 'later transaction')} not tried")
    if any(receipt.seq for receipt in receipts) and not is_ok:
        out.note("what was accepted is in the log: mend the rest, and run it with --resume")
    elif any(receipt.is_logged for receipt in receipts) and not is_ok:
        out.note("what was accepted is in the log: take it out of the file before the next run")
    return is_ok


def correct(
    out: Output,
    world: World,
    target: Annotated[
        str, Argument(metavar="ID.FIELD", help="The field that is wrong, or a detail's ID.")
    ],
    value: Annotated[
        str | None,
        Argument(help="The right value, null, or a member to add to a set. Write -1 as -- -1."),
    ] = None,
    remove: Annotated[
        bool, Option("--remove", help="Take out this member of a set, or this detail.")
    ] = False,
    *,
    how: options.WriteOptions,
) -> bool:
    """Put a misread value or detail right. In a book, it holds from where the wrong one was set."""
    receipt = world.correct(target, value, remove=remove, **vars(how))
    out.verdict(receipt, lambda: display.receipt(receipt, world=world))
    if branch := getattr(receipt, "branch", None):
        out.note(f"the book goes on from the branch {branch}")
    if beats := getattr(receipt, "beats", ()):
        count = display.counted(len(beats), "beat")
        out.note(
            f"`canonlog book run` reads {count} for what rests on the old value, and patches it"
        )
    if not receipt.ok and any(found.code == "constraint" for found in receipt.diagnostics):
        out.note("if the present value was never true, --allow-violations overrules this")
    return receipt.ok


def evolve(
    out: Output,
    world: World,
    how: options.WriteOptions,
    file: Annotated[str | None, Argument(help="The new domain.")] = None,
    domain: Annotated[str | None, Option(metavar="NAME|FILE", help="The same as FILE.")] = None,
) -> bool:
    """Change the domain by an event, unless the present state breaks the new one."""
    source, before = file or domain, world.seq
    if not source or (file and domain):
        raise InputError("name one new domain. `canonlog domain WORLD` prints the present one")
    receipt = world.evolve(source, **vars(how))
    if receipt.seq == before:
        return out.verdict(receipt, lambda: "the world already has this domain")
    changes = (f"  {how} {what}" for how, whats in receipt.rules.items() for what in whats)
    return out.verdict(
        receipt, lambda: display.lines([display.receipt(receipt, world=world), *changes])
    )


def rename(
    out: Output,
    world: World,
    entity: Annotated[str, Argument(help="An ID, or a name or alias that fits one entity.")],
    name: Annotated[str, Argument(help="The new name.")],
    aliases: Annotated[
        list[str] | None, Option("--alias", metavar="NAME", help="An alias to add. Repeatable.")
    ] = None,
    only: Annotated[bool, Option("--only", help="Leave mentions of the old name alone.")] = False,
    dry_run: options.DryRun = False,
    by: options.By = "user",
) -> bool:
    """Rename an entity, also where other entities, rules and a book mention it. Its ID stays."""
    renamed = world.rename(entity, name, aliases=aliases or (), only=only, by=by, dry_run=dry_run)
    more = [f"  rule {rule}: reworded" for rule in renamed.rules]
    if renamed.beats:
        more.append(f"  the prose of {display.counted(len(renamed.beats), 'beat')}: respelled")
    more += (f"  {path} still has a word of the old name: look at it" for path in renamed.unsure)
    if renamed.branch:
        more.append(f"the book goes on from the branch {renamed.branch}")
    return out.verdict(renamed, lambda: display.lines([display.receipt(renamed), *more]))


def mcp(
    out: Output,
    world: World,
    endpoint: options.ModelOptions,
    read_only: Annotated[bool, Option("--read-only", help="Offer no tool that writes.")] = False,
    by: options.By = "agent",
    role: options.Role = None,
    viewpoint: options.Viewpoint = None,
) -> None:
    """Serve a world to an agent over the Model Context Protocol, on standard input and output."""
    if find_spec("mcp") is None:
        raise InputError('the MCP server needs the extra `mcp`: pip install ".[mcp]" in a clone')
    from canonlog.mcp import serve

    tools = world.for_a_model(role, by, viewpoint).tools(
        by=by, read_only=read_only, **vars(endpoint)
    )
    access = "read-only" if read_only else f"writing as {by}"
    out.note(f"serving {world.label} ({world.branch}, {access}) to an MCP client")
    serve(tools)
