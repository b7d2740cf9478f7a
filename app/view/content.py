"""Gather what the page shows. Every verdict in it is the engine's: the page only folds effects."""

from collections.abc import Iterator
from typing import Any

from canonlog.compiler import ActionCall, Domain, Field, members, show
from canonlog.engine.book import has_book, record_of
from canonlog.engine.errors import InputError
from canonlog.engine.store import Event, Ledger, find_violations
from canonlog.engine.text import dump_json
from canonlog.view.book import book_content
from canonlog.view.rules import rules_content

# The page's data is one string, and Chromium's strings end at about 500 million characters.
MAX_LOG_BYTES = 200_000_000


def gather(ledger: Ledger) -> dict[str, Any]:
    """All of it is as of one event, whoever is writing meanwhile."""
    with ledger.view() as (seq, domain, _):
        content = {
            "name": domain.spec.name,
            "description": domain.spec.description,
            "branch": ledger.branch,
            "head": ledger.head().hash,
            "types": _types(domain),
            **rules_content(domain),
            "events": list(_events(ledger)),
            "rejections": list(map(_rejection, ledger.notes("rejections"))),
            "violations": find_violations(ledger).to_json()["diagnostics"],
        }
        is_book = has_book(ledger)
    return content | (book_content(ledger, seq) if is_book else {"book": None})


def _types(domain: Domain) -> list[dict[str, Any]]:
    return [
        {"name": name, "about": kind.description, "fields": list(map(_field, kind.fields.values()))}
        for name, kind in domain.schema.types.items()
    ]


def _field(field: Field) -> dict[str, Any]:
    marks = {"isOrdered": field.is_ordered, "isDerived": field.derived}
    return {"name": field.name, "kind": field.kind, "ask": field.ask, **marks}


def _events(ledger: Ledger) -> Iterator[dict[str, Any]]:
    size = 0
    for event in ledger.events():
        size += len(event.body)
        if size > MAX_LOG_BYTES:
            raise InputError(
                f"a page holds {MAX_LOG_BYTES // 10**6} MB of log, which this world passes at "
                f"event {event.seq}: use `state`, `why` and `log`, or view an earlier fork"
            )
        yield _event(event)


def _event(event: Event) -> dict[str, Any]:
    submitted = event.transaction or {}
    return {
        "seq": event.seq,
        "time": event.time,
        "by": event.by,
        "kind": event.kind,
        **{key: submitted[key] for key in ("id", "operation", "as_of", "text") if key in submitted},
        "calls": list(map(_call, event.actions)),
        **event.effect.to_json(),
        "origin": _origin(event),
        "sources": event.sources,
        "instruction": event.about.get("instruction"),
        "warnings": [warning.to_json() for warning in event.diagnostics],
    }


def _call(call: ActionCall) -> dict[str, Any]:
    """Arguments go as text, since JavaScript would round a decimal."""
    args = [
        (name, [each if isinstance(each, str) else show(each) for each in members(value)])
        for name, value in call.args.items()
    ]
    return {"name": call.name, "args": args}


def _origin(event: Event) -> str | None:
    if record := record_of(event):
        return f"{record['record']} of {record['path']}"
    if place := event.about.get("ingest"):
        return ", ".join(filter(None, (place["chapter"], place["file"], f"line {place['line']}")))
    return None


def _rejection(note: dict[str, Any]) -> dict[str, Any]:
    """What was rejected may have any shape, so it goes to the page as it would be printed."""
    submitted = note["transaction"]
    text = submitted.get("text") if isinstance(submitted, dict) else None
    printed = None if submitted is None else dump_json(submitted, indent=True).decode()
    return note | {"transaction": printed, "text": text if isinstance(text, str) else None}
