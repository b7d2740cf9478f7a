"""A branch as a role or a character sees it: the present filtered, and a history of its own."""

import weakref
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Self

from msgspec import structs

from canonlog.compiler import (
    Domain,
    Effect,
    Empty,
    Entity,
    Layer,
    Observer,
    Resolver,
    Verdict,
    Viewpoint,
    is_id,
    reference_key,
    seen_difference,
    type_of,
)
from canonlog.engine.errors import InputError
from canonlog.engine.store.disclosure import Disclosure
from canonlog.engine.store.events import LAST, Event, Head
from canonlog.engine.store.ledger import Ledger, checked_text
from canonlog.engine.store.log import Branch, NoteKind
from canonlog.engine.store.queries import as_input_error
from canonlog.engine.store.sqlite import memory_store
from canonlog.engine.store.states import View, replay_log
from canonlog.engine.store.writer import Receipt, Writer

# The author of an event, to one who may not know who that was.
SOMEONE = "someone"


@dataclass(frozen=True)
class SeenLedger(Ledger):
    """A `Ledger` whose methods give only what an observer sees. Its `store` is not filtered.

    To a role the present has the number 0, since a true number counts what others have done.
    """

    by: str = "user"

    @classmethod
    def of(cls, ledger: Ledger, role: str | None, by: str, character: str | None = None) -> Self:
        """Narrow a ledger. Raises InputError if it has no such role, or sees no such character."""
        role, by = ledger.context.role or role, checked_text(by, "by")
        seen = cls(ledger.store, ledger.branch, replace(ledger.context, role=role), by)
        with seen.view() as view, as_input_error():
            if character is None:
                return seen
            character = Resolver(view.state)(checked_text(character, "the viewpoint"))
        if ledger.context.character not in (None, character):
            raise InputError(f"the viewpoint is fixed as {ledger.context.character}")
        return replace(seen, context=replace(seen.context, character=character))

    @property
    def observer(self) -> Observer:
        return self.context.observer(self.by)

    @property
    def whole(self) -> Ledger:
        return Ledger(self.store, self.branch)

    @contextmanager
    def view(self, at: int | None = None) -> Iterator[View]:
        if at is not None:
            past = self.past()
            with past.view(at) as (seq, outline, _):
                # An entity can come back into sight, which the faster way does not expect.
                entities = replay_log(past.store.log, past.branch, seq)
            yield View(seq, outline, Layer(Empty(), outline.index, entities))
            return
        with self.whole.view() as (seq, domain, state):
            with as_input_error():
                seen = Viewpoint(domain, state, self.observer)
            yield View(0 if seen.role else seq, domain, seen)

    def past(self) -> Ledger:
        """Give the history that the observer saw, as a world in memory that holds nothing else."""
        with self.view() as view:
            outline = Disclosure.of(view.domain, view.state).outline()
            self._history.catch_up(self.whole, view.domain, outline)
        return self._history.ledger

    def apply(self, transactions: Iterable[object], by: str, **options: Any) -> list[Receipt]:
        role = options.pop("role", None)
        is_other = self.context.role and by not in ("user", self.by)
        if is_other or role not in (None, self.context.role):
            raise InputError("the role and the caller of a restricted world are fixed")
        return super().apply(transactions, self.by if by == "user" else by, **options)

    def head(self) -> Head:
        return self.past().head()

    def count(self) -> int:
        with self.view() as view:
            return sum(1 for _ in view.state.ids())

    def events(self, first: int = 1, last: int = LAST) -> Iterator[Event]:
        return self.past().events(first, last)

    def has_transaction(self, transaction_id: str) -> bool:
        return False

    def notes(self, kind: NoteKind) -> list[dict[str, Any]]:
        """Read the observer's own rejections, as they were told. No other note is seen."""
        notes = self.whole.notes(kind) if kind == "rejections" else []
        own = [n for n in notes if _is_own(self.observer, n["by"], n.get("role"), n.get("as"))]
        self.past()
        return [
            {key: note[key] for key in ("branch", "time", "by", "transaction")}
            | {"after_seq": self._history.number_at(note["after_seq"])}
            | {"diagnostics": note["told"]}
            for note in own
        ]

    @cached_property
    def _history(self) -> "_SeenHistory":
        return _SeenHistory(self.observer)


def _is_own(observer: Observer, by: str, role: str | None, character: str | None) -> bool:
    is_same_caller = role is None or by == observer.by
    return is_same_caller and (role, character) == (observer.role, observer.character)


class _SeenHistory:
    """Replays a log, and writes what the observer saw of each event to a log of its own.

    Every past state is judged by the present domain, so that a role which is narrowed is narrowed
    for the past too. A role's log leaves out the events of which it saw nothing.
    """

    ledger: Ledger

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._domain: Domain | None = None

    def catch_up(self, whole: Ledger, domain: Domain, outline: dict[str, Any]) -> None:
        """Take in the new events. Call it within a read of `whole`, which one thread holds."""
        if domain is not self._domain or outline != self._outline:
            self._begin(whole.branch, domain, outline)
        self._domain = None  # Should this be interrupted, the next call begins again.
        # How an import was cut into events depends on how many rows it had.
        steps = groupby(
            whole.events(self._last + 1), lambda e: e.group_start if self._observer.role else e.seq
        )
        with self.ledger.writer() as writer:
            for _, events in steps:
                self._take(list(events), writer)
            writer.flush()
        self._domain = domain

    def number_at(self, seq: int) -> int:
        """Give the number of the last event that was seen by the time of a true one."""
        return bisect_right(self._numbers, seq)

    def _begin(self, branch: str, domain: Domain, outline: dict[str, Any]) -> None:
        self._outline, self._last, self._numbers = outline, 0, list[int]()
        self._state = Layer(Empty(), domain.index)
        self._viewpoint = Viewpoint(domain, self._state, self._observer)
        self._seen: dict[str, Entity] = {}
        store = memory_store()
        self.ledger = Ledger(store, branch)
        weakref.finalize(self.ledger, store.close)
        with store.writing():
            store.log.add_branch(Branch(branch, None, 0, ""))

    def _take(self, events: list[Event], writer: Writer) -> None:
        touched: set[str] = set()
        for event in events:
            self._state.update(entities := event.effect.fold(self._state.entity), {})
            touched |= entities.keys()
        self._last, context = event.seq, event.context
        is_own = _is_own(self._observer, event.by, context.role, context.character)
        # Another's words, calls and dice may tell of anything.
        effect = seen_difference(self._moved(touched), event.effect if is_own else Effect())
        content: dict[str, Any] = {"time": "", "transaction": {}}
        if is_own:
            content = {"time": event.time, "transaction": event.transaction}
            effect = structs.replace(effect, rolls=event.effect.rolls)
        elif text := self._told(event):
            content["transaction"] = {"text": text}
        by = event.by if is_own or self._may_name(event.by) else SOMEONE
        if event.seq == 1:
            writer.append(Verdict((), effect), by, {"time": "", "domain": self._outline}, "init")
        elif is_own or content["transaction"] or effect != Effect() or not self._observer.role:
            writer.append(Verdict((), effect), by, content)
        else:
            return
        self._numbers.append(event.seq)

    def _told(self, event: Event) -> str | None:
        """The text of a scene that was told to the character, unless another's role looks on."""
        observer = self._observer
        if not observer.character or (observer.role and observer.by != observer.character):
            return None
        was_told = event.about.get("viewpoint") == observer.character
        return (event.transaction or {}).get("text") if was_told else None

    def _may_name(self, by: str) -> bool:
        return self._viewpoint.sees(by) if self._observer.role or is_id(by) else True

    def _moved(self, touched: set[str]) -> dict[str, tuple[Entity | None, Entity | None]]:
        """How each entity that may look different was seen, and is. Notes the latter."""
        now, seen = self._viewpoint, self._seen
        doubtful = set(touched)
        if self._observer.role or self._observer.character in touched:
            types = now.conditional_types()
            doubtful |= {i for name in types for i in now.ids(f"{name}:")}
            doubtful |= {i for i in seen if type_of(i) in types}
        after = {i: now.entity(i) for i in doubtful}
        flipped = [i for i, entity in after.items() if (entity is None) == (i in seen)]
        holders = {holder for i in flipped for holder in self._state.find(reference_key(i))}
        after |= {i: now.entity(i) for i in holders - doubtful}
        pairs = {i: (seen.pop(i, None), after[i]) for i in sorted(after)}
        seen |= {i: entity for i, entity in after.items() if entity is not None}
        return pairs
