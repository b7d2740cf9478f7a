"""A world as one HTML page that works offline: `render` puts its data into the sources in `page/`.

Every verdict in that data is the engine's. The page's scripts only fold effects.
"""

import hashlib
import html
import json
from base64 import b64encode
from collections.abc import Iterator
from importlib.resources import files
from string import Template
from typing import Any

from canonlog.compiler import ActionCall, Domain, Field, members, show
from canonlog.engine.book import record_of
from canonlog.engine.errors import InputError
from canonlog.engine.store import Event
from canonlog.engine.text import dump_json
from canonlog.world import World

# The page's data is one string, and Chromium's strings end at about 500 million characters.
MAX_LOG_BYTES = 200_000_000

_SOURCES = files("canonlog.view") / "page"
_LARGEST_EXACT_IN_JAVASCRIPT = 2**53 - 1


def render(world: World) -> bytes:
    """Return the page for a world's branch. Raises InputError if its log is too large for one."""
    content = _content(world)
    styles = "\n".join(_sources("styles", ".css").values())
    # An import map lets the scripts stay modules, with no bundler and no second file.
    modules = {name: _data_url(source) for name, source in _sources("scripts", ".js").items()}
    import_map = json.dumps({"imports": modules})
    page = Template((_SOURCES / "index.html").read_text("utf-8")).substitute(
        title=html.escape(content["name"]),
        styles=styles,
        styles_hash=_hash(styles),
        import_map=import_map,
        import_map_hash=_hash(import_map),
        main=modules["main.js"],
        content=_inert_json(content),
    )
    return page.encode()


def _content(world: World) -> dict[str, Any]:
    with world.reading():
        (seq, head), domain, has_book = world.head, world.compiled_domain(), world.book.exists
        content: dict[str, Any] = {
            "name": domain.spec.name,
            "description": domain.spec.description,
            "branch": world.branch,
            "head": head,
            "types": _types(domain),
            "actions": list(_actions(domain)),
            "triggers": list(_triggers(domain)),
            "derived": list(_derived(domain)),
            "rules": list(_constraints(domain)),
            "events": list(_events(world)),
            "rejections": list(map(_rejection, world.rejections())),
            "violations": world.audit().to_json()["diagnostics"],
            "book": None,
        }
    if has_book:
        book = world.book.contents(at=seq)
        content |= {"name": book.pop("title"), "description": None, "book": book}
    return content


def _types(domain: Domain) -> list[dict[str, Any]]:
    return [
        {"name": name, "about": kind.description, "fields": list(map(_field, kind.fields.values()))}
        for name, kind in domain.schema.types.items()
    ]


def _field(field: Field) -> dict[str, Any]:
    marks = {"isOrdered": field.is_ordered, "isDerived": field.derived}
    return {"name": field.name, "kind": field.kind, "ask": field.ask, **marks}


def _actions(domain: Domain) -> Iterator[dict[str, Any]]:
    for action, spec in zip(domain.actions.values(), domain.spec.actions.values(), strict=True):
        params = ", ".join(
            f"{name}: {param.in_words}"
            + (f" = {show(param.default)}" if param.nullable or param.default is not None else "")
            for name, param in action.params.items()
        )
        yield _entry(action.name, action.description, {"takes": params or None, "do": spec.do})


def _triggers(domain: Domain) -> Iterator[dict[str, Any]]:
    for trigger, parts in zip(domain.triggers, domain.document.get("triggers") or (), strict=True):
        yield _entry(trigger.id, trigger.condition.words, parts)


def _derived(domain: Domain) -> Iterator[dict[str, Any]]:
    for type_name, spec in domain.spec.types.items():
        for name, field in spec.fields.items():
            if field.derived is not None:
                yield _entry(f"{type_name}.{name}", None, {"is": field.derived})


def _constraints(domain: Domain) -> Iterator[dict[str, Any]]:
    for rule, parts in zip(domain.rules, domain.document.get("constraints") or (), strict=True):
        is_enforced = rule.check is not None
        marks = {"enforced": is_enforced, "audited": is_enforced and rule.reads_state_alone}
        yield _entry(rule.id, rule.words, parts) | {"severity": rule.severity, **marks}


def _entry(name: str, words: str | None, parts: dict[str, Any]) -> dict[str, Any]:
    """Its `source` is labelled lines: expressions as they were written, and a check as JSON."""
    source = [
        ("and" if position else label, _printed(part))
        for label in ("takes", "for", "when", "check", "do", "is")
        for position, part in enumerate(members(parts.get(label)))
    ]
    return {"id": name, "words": words, "source": source}


def _printed(part: object) -> str:
    return part.rstrip() if isinstance(part, str) else dump_json(part).decode()


def _events(world: World) -> Iterator[dict[str, Any]]:
    size = 0
    for event in world.log():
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


def _sources(folder: str, suffix: str) -> dict[str, str]:
    found = sorted((_SOURCES / folder).iterdir(), key=lambda source: source.name)
    return {s.name: s.read_text("utf-8") for s in found if s.name.endswith(suffix)}


def _data_url(script: str) -> str:
    return f"data:text/javascript;base64,{b64encode(script.encode()).decode()}"


def _hash(inline: str) -> str:
    return f"sha256-{b64encode(hashlib.sha256(inline.encode()).digest()).decode()}"


def _inert_json(content: object) -> str:
    """Without a `<`, no stored text can end the element that holds it."""
    exact = json.loads(dump_json(content), parse_int=_exact_integer)
    return dump_json(exact).decode().replace("<", "\\u003c")


def _exact_integer(digits: str) -> int | str:
    number = int(digits)
    return number if abs(number) <= _LARGEST_EXACT_IN_JAVASCRIPT else digits
