"""Read the scene that a model wrote, against the changes that it declared."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from canonlog.compiler import Change, Diagnostic, Fault, Invalid, Layer, Resolver, State, nfc
from canonlog.engine.errors import ModelError
from canonlog.engine.llm import Model
from canonlog.engine.play.prompt import Task
from canonlog.engine.reading import StateCopy, Strictness, check_prose
from canonlog.engine.store import Ledger

# Each change, with the sentence that shows it.
_Shown: TypeAlias = list[tuple[Change, str | None]]

_UNSHOWN = ("change-not-shown", "unsure")
_READINGS = 3


def read_scene(
    ledger: Ledger, model: Model, document: dict[str, Any], task: Task, by: str
) -> tuple[dict[str, Any], tuple[Diagnostic, ...]]:
    """Gives the transaction with a quote for each change that its text shows, and what is amiss.

    One that the compiler would reject is not worth reading. The task must be resolved.
    """
    [rehearsal] = ledger.apply([document], by, dry_run=True)
    if not rehearsal.ok or rehearsal.is_logged:
        return document, ()
    effect, text = rehearsal.effect, document["text"]
    with ledger.view(document.get("as_of")) as (_, domain, stored):
        state = Layer(stored, domain.index, effect.creates)
        in_play = [
            *StateCopy.for_text(text, domain, state).entities,
            *(c.object for c in effect.changes),
        ]
        copy = StateCopy(domain, {i: state.entity(i) or {} for i in in_play})
        written = [(_place(change, state), change) for change in document.get("state_changes", [])]
    try:
        check = check_prose(model, text, copy, effect.changes, _READINGS)
    except (Invalid, ModelError) as error:
        unread = Diagnostic("not-read", f"the scene could not be read: {error}")
        unread = _with_severity(unread, task, model)
        if isinstance(error, ModelError) and unread.severity == "error":
            raise
        return document, (unread,)
    shown = list(zip(effect.changes, check.quotes, strict=True))
    calls = [_quoted_call(call, n, shown) for n, call in enumerate(document.get("actions", []))]
    changes = _quoted(written, [(change, quote) for change, quote in shown if not change.cause])
    # The reader meets other dice than the commit will, and so cannot say what is wrong there.
    rolled = {(c.object, c.field) for c in effect.changes if c.cause and effect.rolls}
    excused = _excused(shown)
    remarks = tuple(
        _with_severity(found, task, model)
        for found in check.diagnostics
        if (found.object, found.field) not in (excused if found.code in _UNSHOWN else ())
        and (found.object, found.field) not in rolled
    )
    quoted = {
        key: items for key, items in (("actions", calls), ("state_changes", changes)) if items
    }
    return document | quoted, remarks


def _excused(shown: _Shown) -> set[tuple[str, str]]:
    """What a text need not tell of: fields that follow by rule, or from a call that it shows."""
    told = {change.call for change, quote in shown if quote and change.call is not None}
    is_excused = {(c.object, c.field): c.is_consequence or c.call in told for c, _ in shown}
    return {place for place, answer in is_excused.items() if answer}


def _quoted_call(call: dict[str, Any], number: int, shown: _Shown) -> dict[str, Any]:
    quote = next((quote for change, quote in shown if change.call == number and quote), None)
    return call | {"quote": quote} if quote and not call.get("quote") else call


def _place(change: dict[str, Any], state: State) -> tuple[str, str]:
    """A name that the transaction itself gives or moves means no one entity here: no quote."""
    entity = change["object"]
    with suppress(Fault):
        entity = Resolver(state, suggestions=0)(entity)
    return entity, nfc(change["field"])


def _quoted(
    written: list[tuple[tuple[str, str], dict[str, Any]]], shown: _Shown
) -> list[dict[str, Any]]:
    """A change to the same value has no effect, so a field's changes are paired off only where
    the two lists have as many."""
    changes = []
    for number, (place, change) in enumerate(written):
        twins = [n for n, (other, _) in enumerate(written) if other == place]
        quotes = [quote for made, quote in shown if (made.object, made.field) == place]
        quote = quotes[twins.index(number)] if len(quotes) == len(twins) else None
        changes.append(change | {"quote": quote} if quote and not change.get("quote") else change)
    return changes


def _with_severity(found: Diagnostic, task: Task, model: Model) -> Diagnostic:
    """By default a reader's silence only warns where it proves little: a small reader misses a
    third of what a text shows, and a repair starts from a text that was accepted."""
    is_weak = (model.capabilities.is_small and found.code == "change-not-shown") or (
        task.is_rewrite and found.code in ("change-not-shown", "not-read")
    )
    only_warns = task.prose_check is Strictness.FLAG or (task.prose_check is None and is_weak)
    return replace(found, severity="warning") if only_warns else found
