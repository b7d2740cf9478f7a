"""Change what has already happened, and repair what that breaks."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError
from canonlog.engine.llm import choose_model, connect
from canonlog.engine.play import DEFAULT_ATTEMPTS
from canonlog.engine.store import Ledger, open_world
from canonlog.engine.text import load_domain, read_transactions

_File = Annotated[
    Path | None,
    Argument(help="One transaction or several, or a domain for an event that set one; - is stdin."),
]
_By = Annotated[
    str | None, Option("--by", metavar="WHO", help="Who makes the change. Rules read it as $by.")
]


def revise(
    out: Output,
    world: options.WorldName,
    seq: Annotated[int, Argument(help="The event to change.")],
    file: _File = None,
    drop: Annotated[bool, Option("--drop", help="Leave the event out.")] = False,
    insert: Annotated[bool, Option("--insert", help="Put FILE before the event.")] = False,
    name: Annotated[str | None, Option(help="The revised branch, if not revision-N.")] = None,
    dry_run: options.DryRun = False,
    allow_violations: options.AllowViolations = False,
    by: _By = None,
    branch: options.Branch = None,
) -> bool:
    """Change an earlier event on a new branch, and report the later ones that no longer hold."""
    from canonlog.cli.revision_report import tell
    from canonlog.engine.store import Edit, Revision

    if drop == (file is not None) or (drop and insert):
        raise InputError("give FILE to replace the event, FILE with --insert, or --drop alone")
    with open_world(world, branch) as ledger:
        documents = _documents(ledger, seq, file, is_insert=insert) if file else ()
        edit = Edit(seq, documents, insert, by, allow_violations)
        return tell(out, world, Revision.begin(ledger, name, dry_run=dry_run).amend([edit]))


def repair(
    out: Output,
    world: options.WorldName,
    seq: Annotated[int | None, Argument(help="The event, by its number before revision.")] = None,
    file: _File = None,
    drop: Annotated[bool, Option("--drop", help="Leave it out.")] = False,
    keep: Annotated[bool, Option("--keep", help="Keep its changes; update its claims.")] = False,
    ask: Annotated[bool, Option("--ask", help="Have the model tell it again.")] = False,
    every: Annotated[bool, Option("--all", help="Do so to every broken event.")] = False,
    show: Annotated[bool, Option("--print", help="Print its transaction, to edit.")] = False,
    abandon: Annotated[bool, Option("--abandon", help="Give the revision up.")] = False,
    name: Annotated[str | None, Option(help="The revision, if not the branch's latest.")] = None,
    dry_run: options.DryRun = False,
    allow_violations: options.AllowViolations = False,
    by: _By = None,
    attempts: options.Attempts = DEFAULT_ATTEMPTS,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Mend what a revision broke. With no event named, list what is still broken."""
    from canonlog.cli.revision_report import Answers, tell
    from canonlog.engine.play import retell
    from canonlog.engine.store import Edit, Revision, drop_broken, keep_broken

    flags = {"--drop": drop, "--keep": keep, "--ask": ask, "--print": show, "--abandon": abandon}
    _require_one_action({"FILE": file is not None} | flags, seq, every=every)
    with open_world(world, branch) as ledger:
        revision, answers = Revision.resume(ledger, name, dry_run=dry_run), Answers(out)
        if abandon:
            revision.abandon()
            verb = "would abandon" if dry_run else "abandoned"
            out.result({"ok": True, "revision": revision.name}, lambda: f"{verb} {revision.name}")
            return True
        if show and seq is not None:
            for document in revision.documents_at(seq):
                out.json(document, indent=not out.as_json)
            return True
        if file and seq is not None:
            documents = _documents(revision.ledger, seq, file)
            report = revision.amend([Edit(seq, documents, False, by, allow_violations)])
        elif drop:
            report = drop_broken(revision, seq)
        elif keep:
            report = keep_broken(revision, seq, allow_violations=allow_violations)
        elif ask:
            with connect(choose_model(model, base_url, timeout), out.note) as connected:
                report = retell(
                    revision, connected, seq, attempts=attempts, by=by, on_answer=answers.take
                )
        else:
            report = revision.amend([])
        return tell(out, world, report, answers.listed)


def rename(
    out: Output,
    world: options.WorldName,
    entity: Annotated[str, Argument(help="An ID, or a name or alias that fits one entity.")],
    name: Annotated[str, Argument(help="The new name.")],
    aliases: Annotated[
        list[str] | None, Option("--alias", metavar="NAME", help="An alias to add. Repeatable.")
    ] = None,
    only: Annotated[bool, Option("--only", help="Leave mentions of the old name alone.")] = False,
    dry_run: options.DryRun = False,
    by: options.By = "user",
    branch: options.Branch = None,
) -> bool:
    """Rename an entity, also where other entities, rules and a book mention it. Its ID stays."""
    from canonlog.engine.book import rename_with_book

    with open_world(world, branch) as ledger:
        renamed = rename_with_book(
            ledger, entity, name, by, aliases=aliases or (), only=only, dry_run=dry_run
        )
    more = [f"  rule {rule}: reworded" for rule in renamed.rules]
    if renamed.beats:
        more.append(f"  the prose of {display.counted(len(renamed.beats), 'beat')}: respelled")
    more += (f"  {path} still has a word of the old name: look at it" for path in renamed.unsure)
    if renamed.branch:
        more.append(f"the book goes on from the branch {renamed.branch}")
    out.result(renamed.to_json(), lambda: display.lines([display.receipt(renamed), *more]))
    return renamed.ok


def _documents(ledger: Ledger, seq: int, file: Path, *, is_insert: bool = False) -> tuple[Any, ...]:
    from canonlog.engine.store import sets_domain

    if is_insert or not sets_domain(ledger, seq):
        if not (transactions := read_transactions(file)):
            raise InputError(f"{file} holds no transaction: --drop leaves an event out")
        return tuple(transactions)
    try:
        return (load_domain(str(file))[0].document,)
    except InputError as error:
        message = f"event {seq} set the domain, and takes another: {error.message}"
        raise InputError(message, error.diagnostics) from None


def _require_one_action(actions: dict[str, bool], seq: int | None, *, every: bool) -> None:
    chosen = [action for action, is_chosen in actions.items() if is_chosen]
    targets = (seq is not None) + every
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} cannot go together")
    if not chosen and targets:
        raise InputError("say what to do: give a FILE, --drop, --keep, --ask or --print")
    if chosen == ["--abandon"] and targets:
        raise InputError("--abandon gives up the whole revision; --drop leaves an event out")
    if chosen in (["FILE"], ["--print"]) and (every or not targets):
        raise InputError(f"{chosen[0]} is for one event: give its number")
    if chosen and chosen != ["--abandon"] and targets != 1:
        raise InputError(f"{chosen[0]} needs an event's number or --all, and not both")
