"""Check the entities that a model creates: none may exist already, or restate a secret."""

from collections.abc import Iterator
from typing import Any

from canonlog.compiler import (
    COMMON_FIELDS,
    Diagnostic,
    Effect,
    State,
    Viewpoint,
    bare,
    ids_for,
    is_id,
    is_unused,
    members,
    name_key,
    names_of,
    show,
    slug_of,
    type_of,
)
from canonlog.engine.play.replies import is_placeholder
from canonlog.engine.text import FUNCTION_WORDS, is_form_of, without_article, words

_PROSE = ("text", "quote", "name", "field", "op")

# The share of a secret's words that makes a twin. Less is allowed near one that a rule names.
_OF_A_GUARDED_SECRET, _OF_ANOTHER = 0.5, 1


def resolve_new_entities(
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
        elif existing := _existing_entity(new, state):
            meant |= dict.fromkeys([new["id"], *names_of(new)], existing)
            changes += _as_changes(new, existing)
            message = f"{show(new.get('name') or new['id'])} is {existing}, which exists"
            remarks.append(Diagnostic("not-new", message, severity="warning", object=existing))
        else:
            creates.append(item)
            if is_placeholder(new["id"]):
                options = ids_for(type_of(new["id"]), next(iter(names_of(new)), ""))
                unused = (i for i in options if is_unused(i, state))
                meant[new["id"]] = next(i for i in unused if i not in meant.values())
    resolved = document | {"creates": creates}
    if changes and isinstance(later := document.get("state_changes", []), list):
        resolved["state_changes"] = changes + later
    if not creates:
        del resolved["creates"]
    return _renamed(resolved, meant), tuple(remarks)


def _existing_entity(new: dict[str, Any], state: State) -> str | None:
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


def _renamed(value: Any, meant: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {k: v if k in _PROSE else _renamed(v, meant) for k, v in value.items()}
    if isinstance(value, list):
        return [_renamed(member, meant) for member in value]
    return meant.get(value, value) if isinstance(value, str) else value


def restated_secrets(effect: Effect, viewpoint: Viewpoint) -> Iterator[Diagnostic]:
    """Yields a fault for each new name that is too like a secret which the viewer lacks.

    A model that is not shown a secret may make it again in other words, where no rule guards it.
    """
    domain, state = viewpoint.domain, viewpoint.whole
    guarded = {i for rule in domain.rules for i in rule.named_ids}
    guarded |= {i for action in domain.actions.values() for i in action.named_ids}
    guarded |= {i for trigger in domain.triggers for i in trigger.named_ids}
    for entity_id, name in _new_names(effect):
        kind = domain.schema.types.get(type_of(entity_id))
        for secret in state.ids(f"{type_of(entity_id)}:") if kind and kind.known_through else ():
            if secret == entity_id or viewpoint.knows(secret):
                continue
            least = _OF_A_GUARDED_SECRET if secret in guarded else _OF_ANOTHER
            if any(_share(own, name) >= least for own in names_of(state.entity(secret) or {})):
                message = f"{show(name)} may be {secret} in other words, which the viewpoint lacks"
                help = "if it is something else, give the instruction without --as"
                told = f"{show(name)} cannot be made from this viewpoint"
                yield Diagnostic("twin-of-a-secret", message, object=secret, help=help, words=told)


def _new_names(effect: Effect) -> Iterator[tuple[str, str]]:
    for entity_id, entity in effect.creates.items():
        yield from ((entity_id, name) for name in [*names_of(entity)] or [bare(entity_id)])
    for change in effect.changes:
        if change.field in ("name", "aliases"):
            added = (name for name in members(change.new) if name not in members(change.old))
            yield from ((change.object, str(name)) for name in added)


def _share(secret: str, name: str) -> float:
    """How many of the secret's telling words the name has, in any form."""
    telling, said = set(words(secret)) - FUNCTION_WORDS, words(name)
    shared = [t for t in telling if any(is_form_of(w, t) or is_form_of(t, w) for w in said)]
    return len(shared) / max(len(telling), 1)
