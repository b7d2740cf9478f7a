"""What is left of a recorded effect, once it is taken out of the state that it was made in."""

from contextlib import suppress
from dataclasses import replace

from canonlog.compiler import DERIVED, Domain, Draft, Effect, Fault, Schema, Stale, State


def without_derived(effect: Effect, schema: Schema) -> Effect:
    if not schema.derived_names:
        return effect
    creates = {i: schema.without_derived(i, new) for i, new in effect.creates.items()}
    changes = tuple(change for change in effect.changes if change.cause != DERIVED)
    return replace(effect, creates=creates, changes=changes)


def transplanted(effect: Effect, domain: Domain, state: State) -> Effect:
    """As much of the effect as `state` has the entities for, with derived fields that fit it."""
    own = without_derived(effect, domain.schema)
    creates = {i: new for i, new in own.creates.items() if state.entity(i) is None}
    changes = (c for c in own.changes if c.object in creates or state.entity(c.object) is not None)
    own = replace(own, creates=creates, changes=tuple(changes))
    # A draft does not follow what an effect deletes, and so must look at everything.
    stale: Stale = {each: {None: ()} for each in domain.derivations} if own.deletes else {}
    with suppress(Fault):
        return Draft(domain, state, stale).take(own)
    return own
