"""Rename an entity throughout a book.

A beat sees the world as it was at its own event, so a new name at the end of the log would reach
none. The book is written again to a new branch, as if the name had always been so.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from canonlog.compiler import COMMON_FIELDS, Detail, Value, is_id, members, shaped
from canonlog.engine.book import records
from canonlog.engine.book.plan import Beat, document
from canonlog.engine.book.revising.revision import publish_edits
from canonlog.engine.book.state import BookState, claimed, require_no_revision
from canonlog.engine.book.writing.assignment import assignment, is_up_to_date
from canonlog.engine.errors import InputError
from canonlog.engine.store import (
    Edit,
    Event,
    Ledger,
    Renamed,
    Renaming,
    Respelling,
    note_step,
    rename_entity,
)

# The keys under which a record keeps words. Its other texts are IDs and settings.
_WORDED = frozenset(
    {"premise", "title", "summary", "purpose", "instruction", "opening", "closing", "note"}
    | {"name", "definition", "quote", "blurb", "statement", "was", "now", "cues", "replaced"}
)


class _Rewording:
    """Respells a name wherever a book's records and calls have words, and nowhere else."""

    def __init__(self, book: BookState, respell: Respelling) -> None:
        self._actions, self._respell = book.conventions.domain.actions, respell
        # A change may claim, remove or aim at a text that an action wrote, and must still match it.
        self._arguments = {
            text
            for event in book.ledger.events(book.first)
            for call in event.actions
            for name, value in call.args.items()
            if self._kind(call.name, name) == "text"
            for text in members(value)
        }

    def __call__(self, data: Any, key: str = "") -> Any:
        """Reword a record, or the part of one that is under `key`."""
        if isinstance(data, list):
            return [self(item, key) for item in data]
        if not isinstance(data, dict):
            return self._respell(data) if key in _WORDED else data
        if key in ("actions", "key_actions"):
            return self.call(data) | {k: self(data[k], k) for k in data.keys() & {"quote"}}
        if key in ("state_changes", "key_changes"):
            data = self.change(data)
        return {name: self(value, name) for name, value in data.items()}

    def call(self, call: dict[str, Any]) -> dict[str, Any]:
        """Respell its texts, and the entities that it gives by name."""
        args = dict(call.get("args", {}))
        for name in args:
            if self._kind(call["name"], name) in ("text", "ref"):
                args[name] = self._argument(args[name])
        return call | {"args": args} if args else call

    def change(self, change: dict[str, Any]) -> dict[str, Any]:
        """Respell those of its values that a call has as a text."""
        return change | {key: self._echo(change[key]) for key in change.keys() & {"from", "to"}}

    def _argument(self, value: Value) -> Value:
        if isinstance(value, list):
            return list(map(self._argument, value))
        return value if is_id(value) else self._respell(value)

    def _echo(self, value: Value) -> Value:
        if isinstance(value, list):
            return list(map(self._echo, value))
        is_an_argument = isinstance(value, str) and value in self._arguments
        return self._argument(value) if is_an_argument else value

    def _kind(self, action: str, name: str) -> str | None:
        param = self._actions[action].params.get(name) if action in self._actions else None
        return param.kind if param else None


def rename_with_book(
    ledger: Ledger,
    entity: str,
    name: str,
    by: str,
    *,
    aliases: Sequence[str] = (),
    only: bool = False,
    dry_run: bool = False,
) -> Renamed:
    """Rename an entity as `rename_entity` does, and also throughout the book if there is one."""
    if only or not ledger.has_book():
        return rename_entity(ledger, entity, name, by, aliases=aliases, only=only, dry_run=dry_run)
    with claimed(ledger.store), ledger.store.writing():
        start = ledger.head().seq
        done = _in_a_book(ledger, entity, name, by, aliases, dry_run=dry_run)
        if done.ok and not dry_run:
            end = Ledger(ledger.store, done.branch or ledger.branch)
            note_step(ledger, start, end, f"the rename of {entity} to {name}")
    return done


def _in_a_book(
    ledger: Ledger, entity: str, name: str, by: str, aliases: Sequence[str], *, dry_run: bool
) -> Renamed:
    dry = rename_entity(ledger, entity, name, by, aliases=aliases, dry_run=True)
    if not dry.ok:
        return dry
    require_no_revision(ledger)
    if clash := next((d for d in dry.diagnostics if d.code == "ambiguous-object"), None):
        advice = "the prose could never tell them apart again. To swap names, use a third"
        raise InputError(f"{clash.message}, and {advice}")
    old = BookState(ledger)
    texts = {path: prose.text for path, prose in old.prose.items()}
    with ledger.view() as (_, _, state):
        change = Renaming(state, entity, name, aliases)
        in_plans, in_prose = change.in_prose(state, list(texts.values()))
    respelled = {path: in_prose(text) for path, text in texts.items()}
    dry = replace(
        dry,
        beats=tuple(path for path in texts if respelled[path] != texts[path]),
        unsure=tuple(path for path in texts if change.lingers_in(respelled[path])),
    )
    if dry_run:
        return dry
    book = publish_edits(old, list(_edits(old, change, _Rewording(old, in_plans), by)))
    change.carry_out(book.ledger, by)
    book.refresh()
    _carry_prose(old, book, in_prose)
    return replace(dry, seq=book.ledger.head().seq, branch=book.ledger.branch)


def _edits(book: BookState, change: Renaming, reword: _Rewording, by: str) -> Iterator[Edit]:
    with book.ledger.view(book.first - 1) as view:
        earlier = change.transaction(view.state)
    if earlier["state_changes"]:
        yield Edit(book.first, (earlier,), is_insert=True, by=by)
    for event in book.ledger.events(book.first):
        if not event.sets_domain and not event.load:
            transaction, about = _renamed(event, change, reword), reword(event.about)
            if (transaction, about) != (event.transaction, event.about):
                yield Edit(event.seq, (transaction,), by=event.by, about=about)


def _renamed(event: Event, change: Renaming, reword: _Rewording) -> dict[str, Any]:
    transaction = dict(event.transaction or {})
    if "creates" in transaction:
        transaction["creates"] = [
            new | change.of(new["id"], new) if isinstance(new, dict) else new
            for new in transaction["creates"]
        ]
    if "actions" in transaction:
        transaction["actions"] = list(map(reword.call, transaction["actions"]))
    if "state_changes" in transaction:
        transaction["state_changes"] = [
            step | {key: change.respell(step[key]) for key in ("from", "to") if key in step}
            if step["field"] in COMMON_FIELDS
            else reword.change(step)
            for step in transaction["state_changes"]
        ]
    return transaction


def _carry_prose(old: BookState, book: BookState, respell: Respelling) -> None:
    """A text that suited its beat still does. One that did not is respelled all the same."""
    reword = _Rewording(old, respell)
    for path, prose in old.prose.items():
        suited = path in old.scenes and is_up_to_date(old, path, prose)
        implied = prose.implied and shaped(Beat, reword(document(prose.implied)))
        renamed = replace(
            prose,
            text=respell(prose.text),
            fingerprint=assignment(book, path).fingerprint if suited else prose.fingerprint,
            quotes=prose.quotes and tuple(map(respell, prose.quotes)),
            faults=tuple(
                replace(f, message=respell(f.message), quote=respell(f.quote)) for f in prose.faults
            ),
            replaced=respell(prose.replaced),
            implied=implied,
            details=tuple(shaped(Detail, reword(d.model_dump())) for d in prose.details),
        )
        if renamed != book.prose[path]:
            records.append(book.ledger, [renamed.entry(path)], prose.by)
