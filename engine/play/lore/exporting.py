"""Write what a character knows of a world as a lorebook, in SillyTavern's world info format."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from canonlog.compiler import members, names_of, type_of
from canonlog.engine.llm import one_line
from canonlog.engine.play.game.perception import Perception, capitalized
from canonlog.engine.play.lore.entry import LOGICS, Entry, with_names
from canonlog.engine.play.lore.keys import is_pattern
from canonlog.engine.play.memory import Memory
from canonlog.engine.reading import nameable_types
from canonlog.engine.store import Ledger
from canonlog.engine.text import dump_json, new_file, without_article


def export_lorebook(
    ledger: Ledger, memory: Memory, character: str, path: Path, *, force: bool = False
) -> int:
    """Writes no more than the character's narrator could be shown. Gives the number of entries."""
    identity = ledger.event(1).hash
    with ledger.view() as (_, domain, state):
        memory.catch_up(ledger)
        view = Perception(domain, state, character)
        entries = [_situation(view), *_of_entities(view, memory), *_of_lore(view, memory)]
    written = {str(n): _world_info(n, entry, identity) for n, entry in enumerate(entries)}
    with new_file(path, force=force) as stream:
        name = f"{domain.spec.name}, as {view.name(character)} knows it"
        stream.write(dump_json({"name": name, "entries": written}, indent=True) + b"\n")
    return len(entries)


def stamp_of(entry: Entry, identity: str) -> str:
    """Gives the mark by which a world knows an entry of its own that comes back unedited."""
    written = dump_json([identity, _settings(entry)])
    return hashlib.sha256(written).hexdigest()[:16]


def _situation(view: Perception) -> Entry:
    """What describing each entity takes for granted, and what has no name to be called by."""
    player = view.name(view.player)
    lists = {
        f"{player} is at": members(view.place),
        "Also there:": view.here,
        f"{player} carries": view.carried,
    }
    lines = [f"{lead} {', '.join(map(view.name, ids))}." for lead, ids in lists.items() if ids]
    lines += (f"{player} has learned that {each}." for each in view.knowledge)
    lines += (capitalized(str(view.describe(i))) for i in view.journal)
    lines += members(view.ending)
    return Entry(
        "As things stand", "\n".join([f"The viewpoint is {player}'s.", *lines]), constant=True
    )


def _of_entities(view: Perception, memory: Memory) -> Iterator[Entry]:
    """Without the author's bookkeeping, such as plot threads, which no character knows of."""
    types = view.domain.schema.types
    listed = nameable_types(view.domain, view.seen.ids()).keys() - view.settings.journal
    for entity_id in view.seen.ids():
        kind, names = type_of(entity_id), names_of(view.entity(entity_id))
        is_secret = kind in types and types[kind].known_through
        if not names or is_secret or kind not in listed:
            continue
        sighting, details = view.describe(entity_id), memory.details(view.seen, entity_id)
        if sighting.definition or sighting.states or details:
            content = " ".join([capitalized(str(sighting)).lstrip("@"), *details])
            keys = dict.fromkeys(without_article(one_line(name)) for name in names)
            yield Entry(sighting.name, content, keys=tuple(filter(None, keys)))


def _of_lore(view: Perception, memory: Memory) -> Iterator[Entry]:
    """Conditions are left out: they hold now, and may speak of what another world lacks."""
    names = memory.lorebook.names(view.seen, view.player, view.near())
    for entry in memory.lorebook.entries(view.seen, view.player):
        keys = tuple(key if is_pattern(key) else with_names(key, names) for key in entry.keys)
        yield replace(entry, content=with_names(entry.content, names).strip(), keys=keys)


def _settings(entry: Entry) -> dict[str, Any]:
    return {
        "comment": entry.title,
        "content": entry.content,
        "key": entry.keys,
        "keysecondary": entry.secondary_keys,
        "selective": True,
        "selectiveLogic": LOGICS.index(entry.logic),
        "constant": entry.constant,
        "disable": not entry.enabled,
        "order": float(entry.order),
        "position": 0,
        "caseSensitive": entry.case_sensitive,
        "matchWholeWords": entry.whole_words,
        "scanDepth": entry.scan_depth,
        "preventRecursion": not entry.leads_on,
        "excludeRecursion": entry.named_in == "story",
        "delayUntilRecursion": entry.named_in == "lore",
    }


def _world_info(number: int, entry: Entry, identity: str) -> dict[str, Any]:
    stamp = {"canonlog_stamp": stamp_of(entry, identity)}
    return {"uid": number, **_settings(entry), "displayIndex": number, "extensions": stamp}
