"""How a book looks to a person."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from canonlog.cli import display
from canonlog.cli.display import counted, lines
from canonlog.compiler import Diagnostic
from canonlog.engine.book import (
    Audit,
    Beat,
    Bill,
    BookRevision,
    BookSize,
    Costs,
    Edition,
    EditResult,
    LoadResult,
    Node,
    NodeDetails,
    NodeProgress,
    RunResult,
    Tree,
    Until,
    describe_step,
    summary_of,
)
from canonlog.engine.llm import clip
from canonlog.engine.text import dump_yaml, in_words, spell_step

_STYLES = {
    "completed": "green",
    "confirmed": "green",
    "failed": "bold red",
    "unconfirmed": "yellow",
    "bounced": "yellow",
    "in_progress": "cyan",
}
_MARKS = {"completed": "#", "failed": "!", "in_progress": ">", "pending": "."}
_REASONS_SHOWN, _FAILURES_SHOWN = 2, 10
_NEXT = {
    Until.BIBLE: "`canonlog book bible` prints the Bible for review",
    Until.ARCS: "`canonlog book plan` prints the plan for review",
    Until.OUTLINES: "`canonlog book plan` prints the plan for review",
    Until.PROSE: "next: `canonlog book audit`, and `canonlog book export`",
}


def layout(opening: str, size: BookSize) -> Text:
    """Show how a new book, or a sequel, is laid out."""
    arcs, chapters = counted(size.arcs, "arc"), counted(size.chapters, "chapter")
    parts = f"{size.words:,} words in {arcs}, {chapters} and {counted(size.beats, 'beat')}"
    return lines([f"{opening} {parts}", "next: `canonlog book estimate`, and `canonlog book run`"])


def revised(result: BookRevision) -> Text:
    """Show what a revision plans again and patches, why, and what that will cost."""
    book, was, parts = result.book, result.was, list[Text | str]()
    for path in (p for p in book.scenes if p in result.replanned or p in result.reasons):
        fates = {"planned again": result.replanned, "to patch": result.to_patch}
        fates |= {"your own text, which stays and may no longer fit": result.outdated}
        fate = ", ".join(word for word, paths in fates.items() if path in paths)
        parts.append(Text.assemble((path, "bold"), f" {fate}"))
        parts += _differences(was.scenes[path].beat, book.scenes[path].beat)
        for why in map(in_words, result.reasons.get(path, ())):
            parts.append(f"  {why.message}" + (f' ("{clip(why.quote, 40)}")' if why.quote else ""))
    old, new = was.parts(), book.parts()
    for path in result.retold:
        parts.append(Text.assemble((path, "bold"), " retold"))
        parts += _changed_lines(
            *([each.title, summary_of(each)] for each in (old[path], new[path]))
        )
    others = (path for path in result.outdated if path not in result.reasons)
    parts += (f"{path} keeps your own text, which may no longer fit" for path in others)
    if not (parts or result.to_write):
        return lines(["nothing in the book rests on what has changed"])
    if not result.is_dry_run and (before := was.ledger.branch) != book.ledger.branch:
        branch = book.ledger.branch
        parts.append(f"now on the new branch {branch}; `canonlog switch` goes back to {before}")
    bill, patched = result.bill, len(result.to_patch)
    tokens = counted(bill.prompt_tokens + bill.completion_tokens, "token")
    cost = "" if bill.cost is None else f", costing {bill.cost:.2f}"
    work = f"{patched:,} must be patched and {len(result.to_write) - patched:,} written"
    due = f"about {counted(bill.calls, 'call')} and {tokens}{cost}"
    return lines([*parts, f"of {counted(len(book.scenes), 'beat')}, {work}: {due}"])


def edited(world: str, result: EditResult) -> Text:
    """Show how the author's own text stands against the plan."""
    parts: list[Text | str] = [f"{result.path} has your text of {counted(result.words, 'word')}"]
    parts += map(display.diagnostic, result.diagnostics)
    if result.implied:
        parts += ["It tells of another plan:", *_differences(result.planned, result.implied)]
    elif result.is_read and not result.diagnostics:
        parts.append("it keeps to the planned changes")
    if result.implied or not result.is_followed:
        command = f"canonlog book edit {world} {result.path} --revise"
        parts.append(f"`{command}` makes the book follow it")
    return lines(parts)


def progress(made: NodeProgress) -> Text:
    """Show in a line what has just become of a node."""
    count = f"[{made.done}/{made.total}] " if made.total else ""
    return Text.assemble(f"{count}{made.path} ", _status(made.what))


def reasons(made: NodeProgress) -> list[Text]:
    """Show why a node was sent back or failed."""
    return [Text(f"    {_briefly(fault)}", "dim") for fault in made.faults[:_REASONS_SHOWN]]


def outcome(result: RunResult) -> Text:
    """Show what a run took, what failed, and what to do next."""
    cost = "" if result.cost is None else f", costing {result.cost:.2f}"
    used = f"{counted(result.calls, 'call')} and {counted(result.tokens, 'token')}{cost}"
    if result.revision and result.revision.is_dry_run:
        advice = "without --dry-run, the same command goes on from these replies"
        return lines([revised(result.revision), f"nothing was changed. This took {used}; {advice}"])
    size = counted(result.words, "word")
    parts: list[Text | str] = [f"the book has {size}; this run took {used}"]
    for path, faults in list(result.failed.items())[:_FAILURES_SHOWN]:
        reason = f": {_briefly(faults[0])}" if faults else ""
        parts.append(Text.assemble(path, " ", _status("failed"), reason))
    if result.failed:
        advice = "`canonlog book show` says why; `book accept` or `book redo` settles each"
        parts.append(f"{counted(len(result.failed), 'node')} failed. {advice}")
    if result.stopped:
        parts.append(f"stopped, because {result.stopped}. Run it again to go on")
    is_rewriting_due = result.revision and result.revision.to_write and result.until != Until.PROSE
    advice = (
        "next: `canonlog book run` patches or writes them"
        if is_rewriting_due
        else _NEXT[result.until]
    )
    return lines([*parts, advice] if result.ok else parts)


def status(tree: Tree, *, with_beats: bool) -> RenderableType:
    """Show the tree, with a mark for each beat."""

    def row(node: Node) -> tuple[RenderableType, ...]:
        beats = tree.beats(node.path)
        marks = (Text(_MARKS[beat.status], _STYLES.get(beat.status, "")) for beat in beats)
        return (
            "  " * node.level + node.path.rpartition("/")[2],
            _status(node.status),
            Text("").join(marks) if node.level == 2 else "",
            f"{sum(beat.words for beat in beats):,} / {node.target:,}",
            clip(node.title, 20),
        )

    shown = (n for n in tree.nodes.values() if with_beats or n.level < 3 or n.status == "failed")
    counts = Counter[str](beat.status for beat in tree.beats())
    legend = ", ".join(f"{counts[s]:,} {s} ({mark})" for s, mark in _MARKS.items() if counts[s])
    grid = display.table(["node", "status", "beats", "words", "title"], map(row, shown))
    notes = [f"beats: {legend}"]
    if path := tree.being_revised:
        notes.append(f"{path} is being revised: `book run` goes on, `book abandon` gives up")
    elif tree.book.has_untraced:
        notes.append(
            "later beats are yet to be read for what rests on a change: `book run` does it"
        )
    return Group(grid, *notes)


def node(found: NodeDetails) -> RenderableType:
    """Show one node: its plan, changes, prompt, text and flags."""
    title = Text.assemble((found.node.path, "bold"), " ", _status(found.node.status))
    parts: list[Text | str] = [title]
    if found.plan:
        parts.append(dump_yaml(found.plan).rstrip())
    for change, standing, quote in found.changes:
        step = f"{change.object}.{change.field}: {spell_step(change.old, change.new)} "
        parts.append(Text.assemble(step, _status(standing), f": {quote}" if quote else ""))
    for message in found.prompt:
        parts.append(Text.assemble((f"\n[{message['role']}]\n", "bold"), message["content"]))
    if found.text:
        is_draft = found.node.status == "failed" and found.node.level == 3
        parts += ["", *([Text("Its best draft, which is not in the book:", "red")] * is_draft)]
        parts += [found.text, ""]
    return lines([*parts, *map(display.diagnostic, found.flags)])


def loaded(result: LoadResult, *, dry_run: bool) -> Text:
    """Show where a plan went, and which prose it keeps."""
    verb, branch = "would be loaded" if dry_run else "is loaded", result.ledger.branch
    where = f"the new branch {branch}" if result.is_new_branch else branch
    parts: list[Text | str] = [f"the plan {verb} on {where}"]
    if result.kept or result.to_write:
        kept, due = counted(len(result.kept), "beat"), len(result.to_write)
        parts.append(f"prose is kept for {kept}, and still to be written for {due:,}")
    for path, faults in result.broken.items():
        parts.append(f"{path} no longer fits, and `canonlog book run` will plan it again:")
        parts += map(display.diagnostic, faults)
    return lines(parts)


def estimate(costs: Costs) -> RenderableType:
    """Show the calls, tokens and cost still to come."""
    notes = [
        "This assumes that no reply is sent back or mended. Each retry costs as much as its call.",
        "Reasoning is counted at each model's mean in this book, or else at `thinking_tokens`.",
    ]
    if costs.total.cost is None:
        notes.append(
            'For a cost, give `input` and `output` under [prices."MODEL"] in canonlog.toml.'
        )
    return Group(_bills(costs), *notes)


def audit(found: Audit) -> RenderableType:
    """Show an audit's findings, style and cost."""

    parts: list[RenderableType] = [
        display.findings(found.diagnostics, "nothing to report"),
        f"\n{found.words:,} words of {found.target:,}",
        "changes: " + ", ".join(f"{n:,} {standing}" for standing, n in found.changes.items()),
    ]
    if found.style:
        rows = (
            (s.path, f"{s.words:,}", f"{s.sentence_length:.1f}", f"{s.vocabulary:.2f}")
            for s in found.style
        )
        parts += ["", display.table(["chapter", "words", "sentence", "vocabulary"], rows)]
    return Group(*parts, "", _bills(found.costs))


def exported(file: Path, edition: Edition) -> str:
    """Say what was written to a file."""
    gaps = f", with {counted(len(edition.gaps), 'gap')} marked" if edition.gaps else ""
    size = f"{counted(len(edition.chapters), 'chapter')} and {counted(edition.words, 'word')}"
    return f"wrote {file}: {size}{gaps}"


def _briefly(fault: Diagnostic) -> str:
    return clip(in_words(fault).message, 80)


def _differences(old: Beat, new: Beat) -> Iterator[Text]:
    was, now = ([beat.instruction, *map(describe_step, beat.steps)] for beat in (old, new))
    return _changed_lines(was, now)


def _changed_lines(was: list[str], now: list[str]) -> Iterator[Text]:
    yield from (Text(f"  - {line}", "red") for line in was if line not in now)
    yield from (Text(f"  + {line}", "green") for line in now if line not in was)


def _bills(costs: Costs) -> RenderableType:
    def row(level: str, bill: Bill) -> tuple[str, ...]:
        counts = (bill.calls, bill.prompt_tokens, bill.completion_tokens, bill.largest_prompt)
        return level, *(f"{n:,}" for n in counts), f"{bill.cost:.2f}" if bill.cost else ""

    bills = {**costs.levels, "total": costs.total}
    headers = ["level", "calls", "tokens in", "tokens out", "largest prompt", "cost"]
    return display.table(headers, (row(level, bill) for level, bill in bills.items()))


def _status(word: str) -> Text:
    return Text(word, _STYLES.get(word, ""))
