"""Settle who a model's new entities are. One that exists already is found, and not made twice."""

from collections.abc import Iterator
from typing import Any

from canonlog.compiler import (
    COMMON_FIELDS,
    Diagnostic,
    State,
    bare,
    ids_for,
    is_id,
    name_key,
    names_of,
    show,
    slug_of,
    type_of,
)
from canonlog.engine.play.wire import is_placeholder
from canonlog.engine.text import without_article

_PROSE = ("text", "quote", "name", "field", "op")


def settle_newcomers(
    document: dict[str, Any], state: State
) -> tuple[dict[str, Any], tuple[Diagnostic, ...]]:
    """Gives the transaction with real IDs, and a warning for each entity that was not new.

    The values given to such an entity become changes, for the rules to judge.
    """
    if not isinstance(document.get("creates"), list):
        return document, ()
    meant: dict[str, str] = {}
    creates, changes, remarks = [], list[dict[str, Any]](), []
    for item in document["creates"]:
        new = {"id": item} if isinstance(item, str) else item
        if not isinstance(new, dict) or not is_id(new.get("id")):
            creates.append(item)
        elif existing := _twin(new, state):
            meant |= dict.fromkeys([new["id"], *names_of(new)], existing)
            changes += _as_changes(new, existing)
            message = f"{show(new.get('name') or new['id'])} is {existing}, which exists"
            remarks.append(Diagnostic("not-new", message, severity="warning", object=existing))
        else:
            creates.append(item)
            if is_placeholder(new["id"]):
                options = ids_for(type_of(new["id"]), next(iter(names_of(new)), ""))
                meant[new["id"]] = next(i for i in options if _is_free(i, meant, state))
    settled = document | {"creates": creates}
    if changes and isinstance(later := document.get("state_changes", []), list):
        settled["state_changes"] = changes + later
    if not creates:
        del settled["creates"]
    return _renamed(settled, meant), tuple(remarks)


def _twin(new: dict[str, Any], state: State) -> str | None:
    """The one entity of the same type that its ID, its name or an alias fits."""
    entity_id: str = new["id"]
    names = [without_article(name) for name in names_of(new)]
    if not is_placeholder(entity_id):
        if state.entity(entity_id) is not None:
            return entity_id
        names.append(bare(entity_id).replace("-", " "))
    spellings = (s for name in names for s in (name, f"the {name}", f"a {name}", slug_of(name)))
    found = {i for spelling in [*names_of(new), *spellings] for i in state.find(name_key(spelling))}
    fitting = [i for i in found if type_of(i) == type_of(entity_id)]
    return fitting[0] if len(fitting) == 1 else None


def _as_changes(new: dict[str, Any], entity_id: str) -> Iterator[dict[str, Any]]:
    for name, value in new.items():
        if name != "id" and name not in COMMON_FIELDS:
            place = {"object": entity_id, "field": name}
            if isinstance(value, list):
                yield from (place | {"op": "append", "to": member} for member in value)
            else:
                yield place | {"to": value}


def _is_free(entity_id: str, meant: dict[str, str], state: State) -> bool:
    is_taken = state.entity(entity_id) is not None or state.was_deleted(entity_id)
    return not is_taken and entity_id not in meant.values()


def _renamed(value: Any, meant: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {k: v if k in _PROSE else _renamed(v, meant) for k, v in value.items()}
    if isinstance(value, list):
        return [_renamed(member, meant) for member in value]
    return meant.get(value, value) if isinstance(value, str) else value
