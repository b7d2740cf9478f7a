"""`Ledger`, one branch of a world: submit transactions to it, and read it at any event."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from typing import Any

from canonlog.compiler import (
    OWNER,
    CompileContext,
    Diagnostic,
    Domain,
    Invalid,
    is_id,
    plain,
    rule_changes,
    show,
    suggest,
)
from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.store.database import retry_if_disconnected
from canonlog.engine.store.events import (
    BOOK_BRIEF_ID,
    FIRST_SECTION_ID,
    LAST,
    MAIN,
    Event,
    Head,
    checked_time,
    timestamp,
)
from canonlog.engine.store.loader import Loader
from canonlog.engine.store.log import Branch, NoteKind
from canonlog.engine.store.states import (
    StoredState,
    View,
    domain_at,
    past_view,
    read_events,
    whole_events,
)
from canonlog.engine.store.store import Store
from canonlog.engine.store.writer import Evolution, Receipt, Writer
from canonlog.engine.text import DomainLike, dump_json, load_domain

_EVENTS_PER_READ = 1000
_VALUES_SEARCHED = 200


class _Unsound(Exception):
    """Raised to undo the store's transaction."""


@dataclass(frozen=True)
class Ledger:
    """One branch of a store. It holds no state, so it is cheap to make and safe to share."""

    store: Store
    branch: str = MAIN
    # Given where the ledger stands in for a moment of the past, whose time and dice are settled.
    context: CompileContext = field(default_factory=CompileContext)

    @classmethod
    def open(cls, store: Store, branch: str | None = None) -> "Ledger":
        """Open a branch by name, or else the current one: that of the latest switch."""
        with store.reading():
            names = [known.name for known in store.log.branches()]
            switch = store.notes.latest("switches")
        if branch is not None and branch not in names:
            raise InputError(f"there is no branch {show(branch)}: {suggest(branch, names)}")
        return cls(store, branch or (switch["branch"] if switch else MAIN))

    def start(self, domain: DomainLike, by: str, *, allow_violations: bool = False) -> Receipt:
        """Give an empty store its first branch and its first event."""
        with self.store.writing():
            self.store.log.add_branch(Branch(self.branch, None, 0, timestamp()))
        receipt = self.evolve(domain, by, allow_violations=allow_violations)
        if not receipt.ok:
            message = "the world was not created: its starting entities break its rules"
            raise RejectedError(message, receipt.diagnostics)
        return Receipt(True, receipt.seq, receipt.diagnostics, receipt.effect)

    @contextmanager
    def writer(self, *, dry_run: bool = False, likely: Iterable[str] = ()) -> Iterator[Writer]:
        """Hold a `Writer` under the write lock, so nothing comes between check and append."""
        with self.store.reading() if dry_run else self.store.writing():
            yield Writer(self.store, self.branch, dry_run=dry_run, likely=likely)

    @contextmanager
    def loader(
        self, by: str, *, allow_violations: bool = False, domain: Domain | None = None
    ) -> Iterator[Loader]:
        """Hold a `Loader` for one import, of which nothing is kept unless it ends sound.

        `domain` is evolved to first.
        """
        by = checked_text(by, "by")
        with suppress(_Unsound), self.writer() as writer:
            if domain and not (receipt := writer.evolve(domain, by)).ok:
                raise RejectedError("the domain cannot be extended", receipt.diagnostics)
            loader = Loader(writer, by, allow_violations=allow_violations)
            yield loader
            if not loader.is_sound:
                raise _Unsound

    def apply(
        self,
        transactions: Iterable[object],
        by: str,
        *,
        dry_run: bool = False,
        expect_seq: int | None = None,
        atomic: bool = False,
        keep_going: bool = True,
        now: str | date | None = None,
        role: str | None = None,
        **options: Any,
    ) -> list[Receipt]:
        """Check each transaction against the result of those before it, and commit them at once.

        `options` are those of `Writer.submit`. A dry run meets other dice than the commit will.
        """
        by, transactions = checked_text(by, "by"), list(transactions)
        context = self.context if now is None else replace(self.context, now=checked_time(now))
        if role not in (None, OWNER):
            context = replace(context, role=role)

        def attempt() -> list[Receipt]:
            receipts: list[Receipt] = []
            with self.writer(dry_run=dry_run, likely=_ids_in(transactions)) as writer:
                start = writer.head
                for transaction in transactions:
                    options["expect_seq"] = expect_seq if writer.head == start else None
                    receipts.append(writer.submit(transaction, by, context=context, **options))
                    if not receipts[-1].ok and (atomic or not keep_going):
                        break
                is_aborted = atomic and not all(receipt.ok for receipt in receipts)
                if is_aborted:
                    writer.flush_rejections()
                    return _aborted(receipts, len(transactions), start.seq)
                writer.flush()
            return [_unnumbered(r, start.seq) for r in receipts] if dry_run else receipts

        receipts = retry_if_disconnected(attempt)
        # An event's number is a count of what everybody else has done.
        return list(map(_without_number, receipts)) if context.role else receipts

    def evolve(
        self, source: DomainLike, by: str, *, allow_violations: bool = False, dry_run: bool = False
    ) -> Evolution:
        """Change the domain, if the present state keeps the new rules."""
        domain, origin = load_domain(source)
        with origin.reporting(), self.writer(dry_run=dry_run) as writer:
            rules = rule_changes(writer.view.domain.spec, domain.spec)
            by = checked_text(by, "by")
            receipt = writer.evolve(domain, by, allow_violations=allow_violations)
            writer.flush()
        diagnostics = origin.locate(receipt.diagnostics)
        return Evolution(receipt.ok, receipt.seq, diagnostics, receipt.effect, rules)

    def next_context(self) -> CompileContext:
        """Give the time and the real dice of the next event, so that it can be told first."""
        with self.store.reading():
            writer = Writer(self.store, self.branch)
            return writer.completed(self.context, writer.view.domain)

    def head(self) -> Head:
        """Read the number and hash of the latest event."""
        with self.store.reading():
            return self.store.log.head(self.branch)

    @property
    def whole(self) -> "Ledger":
        """This branch with no filter, for checks whose findings are filtered afterwards."""
        return self

    def count(self) -> int:
        """Count the entities."""
        with self.store.reading():
            return self.store.projections(self.branch).count()

    def has_manuscript(self) -> bool:
        """Tell whether a manuscript was ingested on the branch."""
        return self.has_transaction(FIRST_SECTION_ID)

    def has_book(self) -> bool:
        """Tell whether a book was begun on the branch. The book package is slow to import."""
        return self.has_transaction(BOOK_BRIEF_ID)

    def has_transaction(self, transaction_id: str) -> bool:
        """Whether the branch has a transaction with this `id`."""
        with self.store.reading():
            return self.store.log.record_with_id(self.branch, transaction_id) is not None

    @contextmanager
    def view(self, at: int | None = None) -> Iterator[View]:
        """Hold a read of the domain and the state, at an event or at the present."""
        store, branch = self.store, self.branch
        with store.reading():
            seq = store.log.head(branch).seq
            if at is None or at == seq:
                yield View(seq, domain_at(store, branch), StoredState(store, branch))
                return
            # Between two events of one import there are rows missing, and no rule has been judged.
            [following] = read_events(store, branch, self.require_event(at) + 1, at + 1)
            if (first := following.group_start) <= at:
                raise InputError(
                    f"event {at} is in the middle of an import: name event {first - 1}, which is "
                    "before it, or its last event, which `log` shows"
                )
            yield past_view(store, branch, at)

    def require_event(self, seq: int) -> int:
        """Give `seq` back, or raise InputError if the branch has no such event."""
        last = self.head().seq
        if not 1 <= seq <= last:
            raise InputError(f"there is no event {seq}: {self.branch} runs from 1 to {last}")
        return seq

    def event(self, seq: int) -> Event:
        """Read one event, or raise InputError if there is none of that number."""
        [event] = self.events(self.require_event(seq), seq)
        return event

    def events(self, first: int = 1, last: int = LAST) -> Iterator[Event]:
        """Read a range of events, in pages, so that the caller may write between two of them."""
        last = min(last, self.head().seq)
        for start in range(max(first, 1), last + 1, _EVENTS_PER_READ):
            with self.store.reading():
                end = min(start + _EVENTS_PER_READ - 1, last)
                page = list(whole_events(self.store, self.branch, start, end))
            yield from page

    def note(self, kind: NoteKind, note: dict[str, Any]) -> None:
        """Keep a note beside the log, with this branch and the present time."""
        with self.store.writing():
            self.store.notes.add(kind, {"branch": self.branch, "time": timestamp(), **note})

    def notes(self, kind: NoteKind) -> list[dict[str, Any]]:
        """Read this branch's notes of one kind, oldest first."""
        with self.store.reading():
            return list(self.store.notes.read(kind, self.branch))


def checked_text(text: str, what: str) -> str:
    """Give an argument as valid text, or raise InputError: a system may hand over any bytes."""
    try:
        if isinstance(checked := plain(text), str):
            return checked
    except Invalid as invalid:
        raise InputError(f"{what} cannot be used", invalid.diagnostics) from None
    raise InputError(f"{what} must be text, not {show(text)}")


def checked_texts(texts: Iterable[str], what: str) -> list[str]:
    """Check each of several texts. A lone string is one text, and not a text for each letter."""
    return [checked_text(text, what) for text in ([texts] if isinstance(texts, str) else texts)]


def _ids_in(data: object) -> Iterator[str]:
    """Yield what looks like an ID among the first values of data that is not yet checked."""
    unseen = [data]
    for _ in range(_VALUES_SEARCHED):
        if not unseen:
            return
        match unseen.pop():
            case dict(inner):
                unseen += islice(inner.values(), _VALUES_SEARCHED)
            case list(inner):
                unseen += inner[_VALUES_SEARCHED::-1]
            case str(text) if text.isprintable() and is_id(text):
                yield text


def _unnumbered(receipt: Receipt, last_written: int) -> Receipt:
    return replace(receipt, seq=None) if (receipt.seq or 0) > last_written else receipt


def _without_number(receipt: Receipt) -> Receipt:
    return replace(receipt, seq=None, is_unnumbered=receipt.seq is not None)


def _aborted(receipts: list[Receipt], count: int, last_written: int) -> list[Receipt]:
    """A repeat keeps its first receipt, because it is in the log whatever became of the rest."""
    message = f"not applied, because transaction {len(receipts)} of the same batch was rejected"
    aborted = Receipt(False, None, (Diagnostic("aborted", message),))
    judged = [aborted if (receipt.seq or 0) > last_written else receipt for receipt in receipts]
    return judged + [aborted] * (count - len(receipts))


def apply_resumably(
    ledger: Ledger,
    transactions: Sequence[Any],
    apply: Callable[[list[Any]], list[Receipt]],
    resume: bool | None,
    *,
    dry_run: bool,
) -> list[Receipt]:
    """Have `apply` commit a file's transactions, and note which were written if not all were.

    What an unfinished run of them wrote is passed over with `resume=True`, and applied again with
    False. With None, it raises InputError.
    """
    earlier = _already_applied(ledger, transactions)
    if earlier and resume is None:
        place, first = next(iter(earlier.items()))
        others = f", and so are {len(earlier) - 1:,} more" if len(earlier) > 1 else ""
        raise InputError(
            f"an earlier run of this file did not finish: its transaction {place + 1} is already "
            f"in the log as event {first}{others}. --resume applies only the rest, and --again "
            "applies all"
        )
    done = earlier if resume else {}
    fresh = deque(apply([each for place, each in enumerate(transactions) if place not in done]))
    receipts: list[Receipt] = []
    while (seq := done.get(len(receipts))) or fresh:
        receipts.append(Receipt(True, seq) if seq else fresh.popleft())
    seqs = {place: receipt.seq for place, receipt in enumerate(receipts) if receipt.seq} | done
    is_finished = all(receipt.ok for receipt in receipts)
    unfinished = [] if is_finished else [seqs[place] for place in sorted(seqs)]
    if not dry_run and (unfinished or (is_finished and earlier)):
        ledger.note("unfinished", {"events": unfinished})
    return receipts


def _already_applied(ledger: Ledger, transactions: Sequence[Any]) -> dict[int, int]:
    """The events that the latest unfinished run wrote, by their place among these transactions.

    There are none unless these have all that it wrote. A transaction with an `id` needs no such
    care, and is left out.
    """
    notes = ledger.notes("unfinished")
    seqs = notes[-1]["events"] if notes else []
    events = ledger.events(min(seqs), max(seqs)) if seqs else ()
    wanted = set(seqs)
    spellings = {e.seq: _spelling(e.transaction) for e in events if e.seq in wanted and not e.id}
    places, found = enumerate(transactions), {}
    for seq in (seq for seq in seqs if seq in spellings):
        place = next((n for n, each in places if _spelling(each) == spellings[seq]), None)
        if place is None:
            return {}
        found[place] = seq
    return found


def _spelling(transaction: Any) -> bytes:
    try:
        return dump_json(plain(transaction), sort_keys=True)
    except Invalid:
        return b""
