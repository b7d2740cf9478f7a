"""Bring a card's character to the player, and tell the card's greeting as the scene."""

from typing import Any

from canonlog.compiler import Diagnostic
from canonlog.engine.play.game.perception import Perception
from canonlog.engine.play.game.turn import Turn
from canonlog.engine.play.lore.entry import Entry, with_names
from canonlog.engine.play.memory import Memory
from canonlog.engine.store import Ledger
from canonlog.engine.text import name_of

_REFUSED = "a card's character cannot join you: `canonlog rejections` has the cause"


def greet(ledger: Ledger, memory: Memory, player: str, by: str) -> Turn | None:
    """Commits the next meeting that is due, with no model. Gives None if there is none."""
    with ledger.view() as (seq, domain, state):
        memory.catch_up(ledger)
        view = Perception(domain, state, player)
        meetings = (_meeting(view, *card) for card in memory.lorebook.unmet(view.seen, player))
        if view.ending or not (meeting := next(filter(None, meetings), None)):
            return None
        name, transaction = meeting
        about = {"viewpoint": player, "company": sorted({name, *map(view.name, view.company)})}
    [receipt] = ledger.apply([transaction], by, expect_seq=seq, about=about)
    if not receipt.ok:
        return Turn(False, diagnostics=(Diagnostic(receipt.diagnostics[0].code, _REFUSED),))
    return Turn(True, receipt.seq, transaction["text"])


def _meeting(view: Perception, entry_id: str, card: Entry) -> tuple[str, dict[str, Any]] | None:
    """One who is nowhere comes to the player. One who is elsewhere waits to be found."""
    character, field = card.about or "", view.settings.place
    entity = view.seen.whole.entity(character)
    if entity is None or character == view.player:
        return None
    changes: list[dict[str, Any]] = [{"object": entry_id, "field": "has_met", "to": True}]
    if not entity.get(field):
        changes += [{"object": character, "field": field, "to": view.place}] * bool(view.place)
    elif character not in view.company:
        return None
    name = name_of(character, entity)
    text = with_names(card.greeting or f"{name} is here.", {"user": view.name(view.player)})
    return name, {"text": text, "state_changes": changes}
