"""All that the page is told of a world. A restricted world tells only what its observer sees."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from canonlog.compiler import ActionCall, Diagnostic, Domain, members, show
from canonlog.engine.book import record_of
from canonlog.engine.errors import InputError
from canonlog.engine.reading import Lint
from canonlog.engine.store import Event
from canonlog.engine.text import dump_json, sentence_spans, shipped_domains
from canonlog.view.rules import rules_of
from canonlog.world import World

# The page's data is one string, and Chromium's strings end at about 500 million characters.
MAX_LOG_BYTES = 200_000_000


def content_of(world: World, lint: Lint | None) -> dict[str, Any]:
    """Return the page's data. Raises InputError if the log is too large for one."""
    observer = world.observer
    with world.reading():
        (seq, head), events = world.head, list(_events(world))
        content: dict[str, Any] = {
            **_title(world, world.compiled_domain()),
            "branch": world.branch,
            "head": head,
            "observer": None if observer.is_owner else _observer(world),
            **rules_of(world),
            "events": events,
            "rejections": list(map(_rejection, world.rejections(in_words=True))),
            "story": _story(world, lint, events),
            "violations": _worded(world, world.audit().diagnostics) if observer.is_owner else [],
            "book": None,
        }
        has_book = observer.is_owner and world.book.exists
    if has_book:
        book = world.book.contents(at=seq)
        for node in book["nodes"]:
            node["sentences"] = sentence_spans(node["text"] or "")
        content |= {"name": book.pop("title"), "description": None, "book": book}
    return content


def _title(world: World, domain: Domain) -> dict[str, str | None]:
    """A name that the author did not choose gives way to that of their file."""
    name, file = domain.spec.name, Path(world.label)
    if name in ("inferred", *shipped_domains()) and file.is_file():
        return {"name": file.stem, "description": None}
    return {"name": name, "description": domain.spec.description}


def _observer(world: World) -> dict[str, str | None]:
    observer = world.observer
    return {"role": observer.role, "who": observer.character or observer.by}


def _story(world: World, lint: Lint | None, events: list[dict[str, Any]]) -> dict[str, Any]:
    story = world.annotations(lint)
    for section in story["sections"]:
        if section["seq"] and section["text"] == events[section["seq"] - 1].get("text"):
            del section["text"]  # Or a novel would be in the page twice.
    is_named = world.observer.is_owner and Path(world.label).is_file()
    return story | {
        "after": lint.after if lint else None,
        "dismiss": f"canonlog dismiss {shlex.quote(world.label) if is_named else 'WORLD'}",
    }


def _events(world: World) -> Iterator[dict[str, Any]]:
    size = 0
    for event in world.log():
        # A long list is stored as excerpts, and shown whole.
        size += max(len(event.body), len(dump_json(event.effect.to_json())))
        if size > MAX_LOG_BYTES:
            raise InputError(
                f"a page holds {MAX_LOG_BYTES // 10**6} MB of log, which this world passes at "
                f"event {event.seq}: use `state`, `why` and `log`, or view an earlier fork"
            )
        yield _event(event) | {"warnings": _worded(world, event.diagnostics)}


def _worded(world: World, found: Iterable[Diagnostic]) -> list[dict[str, Any]]:
    return [each.to_json() for each in world.in_words(found)]


def _event(event: Event) -> dict[str, Any]:
    submitted = event.transaction or {}
    is_quoted = any(change.span for change in event.effect.changes)
    return {
        "seq": event.seq,
        "time": event.time,
        "by": event.by,
        "kind": event.kind,
        **{key: submitted[key] for key in ("id", "operation", "as_of", "text") if key in submitted},
        "sentences": sentence_spans(submitted["text"]) if is_quoted else None,
        "calls": list(map(_call, event.actions)),
        **event.effect.to_json(),
        "origin": _origin(event),
        "merge": event.about.get("merge"),
        "sources": event.sources,
        "instruction": event.about.get("instruction"),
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
