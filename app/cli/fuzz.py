"""The command that looks for holes in a world's rules."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from rich.text import Text
from typer import Argument, Option

from canonlog import InputError, World
from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.compiler import Invalid
from canonlog.engine.fuzz import DEFAULT_SECONDS, DEFAULT_TRIES, FuzzReport, Hole
from canonlog.engine.store import checked_text
from canonlog.engine.text import dump_json, effect_lines, parse_yaml, shipped_domains

_STRUCTURED = re.compile(r"\s*(?:[{\[#]|-[\s-]|\w+:|\Z)")


def fuzz(
    out: Output,
    world: Annotated[
        str, Argument(metavar="WORLD", help="A world, a domain file or a shipped domain.")
    ],
    never: Annotated[
        list[str] | None,
        Option(metavar="CHECK", help="An expression or a check that should never hold."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**63 - 1, help="Seeds the search.")] = 0,
    tries: Annotated[
        int, Option(metavar="N", min=1, help="How many transactions to try.")
    ] = DEFAULT_TRIES,
    seconds: Annotated[
        float, Option("--seconds", metavar="SECONDS", min=0.01, help="Stop after this long.")
    ] = DEFAULT_SECONDS,
    by: Annotated[
        list[str] | None,
        Option(metavar="WHO", help="Who may submit. Repeat it for several."),
    ] = None,
    role: Annotated[
        str | None,
        Option(metavar="NAME", help="Do only what this role may. It can choose its callers."),
    ] = None,
    branch: options.Branch = None,
) -> bool:
    """Search for a way to do what should be impossible. The world is not changed."""
    claims = [_claim(text) for text in never or ()]
    with _opened(world, branch) as opened, out.progress("searching") as advance:
        report = opened.fuzz(
            *claims,
            seed=seed,
            tries=tries,
            seconds=seconds,
            by=by or (),
            role=role,
            on_progress=advance,
        )
    # A domain is no world to act on, and a URL may hold a password.
    place = [world if not _is_domain(world) and "://" not in world else "WORLD"]
    place += ["--branch", branch] if branch else []
    return out.verdict(report, lambda: display.lines(_described(report, place)))


def _claim(text: str) -> Any:
    """An expression, or YAML, which takes JSON too and needs fewer quotes in a shell."""
    if not _STRUCTURED.match(checked_text(text, "--never")):
        return text
    try:
        return parse_yaml(text)[0]
    except Invalid as invalid:
        raise InputError("--never cannot be read", invalid.diagnostics) from None


def _is_domain(name: str) -> bool:
    is_shipped = name in shipped_domains() and not Path(name).is_file()
    return is_shipped or Path(name).suffix.lower() in (".yaml", ".yml", ".json")


def _opened(name: str, branch: str | None) -> World:
    if not _is_domain(name):
        return World.open(name, branch=branch)
    if branch is not None:
        raise InputError(f"{name} is a domain, and has no branches")
    return World.scratch(name)


def _described(report: FuzzReport, place: Sequence[str]) -> Iterator[Text | str]:
    for hole in report.holes:
        yield from _hole(hole, place)
    yield from map(display.diagnostic, report.diagnostics)
    effort = f"{display.counted(report.tries, 'try', 'tries')} (seed {report.seed})"
    effort += ", when time ran out" if report.is_out_of_time else ""
    claims = display.counted(report.claims, "claim")
    if not report.claims:
        yield f"no claim was tested in {effort}: give --never, or add `never:` to the domain"
    elif report.ok:
        verdict = f"{claims}: no hole found", "green"
        yield Text.assemble(verdict, f" in {effort}; that is no proof")
    else:
        yield Text.assemble(
            (f"{len(report.holes)} of {claims} broken", "bold red"), f" in {effort}"
        )


def _hole(hole: Hole, place: Sequence[str]) -> Iterator[Text | str]:
    yield Text.assemble(("the rules allow ", "bold red"), _spelled(hole.claim).strip())
    if not hole.transactions:
        yield "  it is so already"
    role = ["--role", hole.role] if hole.role else []
    steps = zip(hole.transactions, hole.by, hole.effects, strict=True)
    for number, (transaction, by, effect) in enumerate(steps, start=1):
        caller = role if by == "user" else [*role, "--by", by]
        changes = effect_lines(effect) or ["no change"]
        if words := _act_words(transaction):
            yield f"  {number}. {shlex.join(['canonlog', 'act', *place, *words, *caller])}"
            yield from (f"       {change}" for change in changes)
        else:
            yield f"  {number}. {'; '.join(changes)}{f' ({shlex.join(caller)})' if caller else ''}"
    if any(effect.rolls for effect in hole.effects):
        yield "  these dice are the search's own, and a replay will meet others"
    if hole.transactions:
        yield Text("as transactions for `canonlog apply`:", "cyan")
    yield from (dump_json(transaction).decode() for transaction in hole.transactions)
    yield ""


def _act_words(transaction: dict[str, Any]) -> list[str]:
    """The words for `act`, if the transaction is one call that it can make."""
    match transaction:
        case {"actions": [{"name": name, "args": args}], **rest} if not rest:
            # `act` would take this text for no value.
            if "null" not in args.values():
                return [name, *(f"{key}={_spelled(value)}" for key, value in args.items())]
    return []


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else dump_json(value).decode()
