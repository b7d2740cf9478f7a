"""Make canon of what the narrator invented: details, and new people, places and things."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from canonlog.compiler import COMMON_FIELDS, DERIVED, State, is_unused, members, name_key, type_of
from canonlog.engine.play.game.perception import Perception
from canonlog.engine.play.game.ruling import Adjudicator, Ruling, call_of
from canonlog.engine.reading import Passage, Reading
from canonlog.engine.text import without_article

# The reader is not shown who is hidden, and could not tell that a voice is theirs.
_ADVICE = """\
Leave out of the cast anyone who is only heard or glimpsed, and has no name. What holds of a \
newcomer already, such as being dead, is a change with "shown" false."""


def passage_of(text: str, view: Perception, *, discovers: bool) -> Passage:
    """Prepares a scene for the reader, who is shown no more than the narrator was."""
    copy = view.copy(view.near(text))
    own = copy.entities[view.player]
    player = {view.player: {**own, "aliases": ["you", *members(own.get("aliases"))]}}
    copy = replace(copy, entities={**copy.entities, **player})
    fields = view.settings.from_prose if discovers else []
    parts = ["cast", "changes"] if fields else ["cast"]
    passage = Passage(text, copy, parts, recent=list(copy.entities), discovers=discovers)
    return replace(passage, fields=fields, advice=_ADVICE)


def chronicled(
    text: str, reading: Reading, passage: Passage, ruling: Ruling, adjudicator: Adjudicator
) -> dict[str, Any]:
    """Gives the turn's transaction, with as much of a reading as leaves the outcome as it was told.

    The prose can describe a newcomer. Everyone else's fields are the rules' to change.
    """
    bare, told = ruling.transaction(text), ruling.effect
    for document in _fullest_first(bare, reading, passage, adjudicator.after(told)):
        verdict = adjudicator.compile(document)
        made = verdict.effect
        is_as_told = all(each in made.changes for each in told.changes if each.cause != DERIVED)
        if verdict.ok and is_as_told and made.rolls == told.rolls:
            return document
    return bare


def _fullest_first(
    bare: dict[str, Any], reading: Reading, passage: Passage, view: Perception
) -> Iterator[dict[str, Any]]:
    known, whole = passage.copy.entities, view.seen.whole
    ids, new = {i: i for i in known}, {}
    for given, name in reading.cast.items():
        if given in known:
            continue
        # The reader is not shown what is out of sight, and would make a twin of it.
        if twin := _namesake(whole, given, name):
            ids[given] = twin
        else:
            taken = (f"{given}-{n}" if n > 1 else given for n in range(1, 1000))
            ids[given] = next(i for i in taken if is_unused(i, whole) and i not in new)
            new[ids[given]] = (name, given in reading.present)
    placing = view.settings.newcomers
    arrivals = [
        call_of(view.domain, placing[type_of(i)], [view.player, i, is_present])
        for i, (_, is_present) in new.items()
        if type_of(i) in placing
    ]
    described = [
        change.to_json() | {"object": ids[change.object]}
        for change in reading.changes
        if (ids[change.object] in new and change.field in (*COMMON_FIELDS, *(passage.fields or ())))
        or (change.field in COMMON_FIELDS and _may_rename(change.object, passage, view))
    ]
    yield bare | {
        "creates": [{"id": i, "name": name} for i, (name, _) in new.items()],
        "actions": [*bare["actions"], *(call.model_dump(exclude_none=True) for call in arrivals)],
        "state_changes": described,
        "details": _details(reading, ids),
    }
    yield bare | {"details": _details(reading, {k: i for k, i in ids.items() if i not in new})}


def _may_rename(entity_id: str, passage: Passage, view: Perception) -> bool:
    """A stranger may give their name. What the domain itself names stays as its author has it."""
    is_authored = entity_id in view.domain.spec.entities or entity_id == view.player
    return entity_id in passage.copy.entities and not is_authored


def _namesake(state: State, entity_id: str, name: str) -> str | None:
    spellings = dict.fromkeys([name, without_article(name), f"the {without_article(name)}"])
    found = (i for each in spellings for i in state.find(name_key(each)))
    return next((i for i in found if type_of(i) == type_of(entity_id)), None)


def _details(reading: Reading, ids: dict[str, str]) -> list[dict[str, Any]]:
    details = []
    for detail in reading.details:
        about = [ids[i] for i in detail.about if i in ids]
        kept = detail.model_copy(update={"about": about, "speaker": ids.get(detail.speaker or "")})
        details.append(kept.model_dump(exclude_defaults=True))
    return details
