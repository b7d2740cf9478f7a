"""A model that is not shown a secret may make it again in other words, where no rule guards it."""

from collections.abc import Iterator

from canonlog.compiler import Diagnostic, Domain, Effect, bare, members, names_of, show, type_of
from canonlog.engine.llm import Viewpoint
from canonlog.engine.text import FUNCTION_WORDS, is_form_of, words

# The share of a secret's words that makes a twin. Less is allowed near one that a rule names.
_OF_A_GUARDED_SECRET, _OF_ANOTHER = 0.5, 1


def twins_of_secrets(effect: Effect, viewpoint: Viewpoint, domain: Domain) -> Iterator[Diagnostic]:
    """Yields a fault for each new name that is too like a secret which the viewer lacks."""
    state = viewpoint.state
    guarded = {i for rule in domain.rules for i in rule.named_ids}
    guarded |= {i for action in domain.actions.values() for i in action.named_ids}
    guarded |= {i for trigger in domain.triggers for i in trigger.named_ids}
    for entity_id, name in _new_names(effect):
        kind = domain.schema.types.get(type_of(entity_id))
        for secret in state.ids(f"{type_of(entity_id)}:") if kind and kind.known_through else ():
            if secret == entity_id or viewpoint.sees(secret):
                continue
            least = _OF_A_GUARDED_SECRET if secret in guarded else _OF_ANOTHER
            if any(_share(own, name) >= least for own in names_of(state.entity(secret) or {})):
                message = f"{show(name)} may be {secret} in other words, which the viewpoint lacks"
                help = "if it is something else, give the instruction without --as"
                yield Diagnostic("twin-of-a-secret", message, object=secret, help=help)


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
