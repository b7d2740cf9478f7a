"""A world's `never` claims and any further ones, bound to a sandbox of that world."""

from collections.abc import Sequence
from typing import Any

from canonlog.compiler import DomainSpec, Invalid, placed, plain, shaped, with_claims
from canonlog.engine.errors import InputError
from canonlog.engine.fuzz.goals import Goal
from canonlog.engine.fuzz.sandbox import Sandbox
from canonlog.engine.store import Ledger, checked_text


def sandbox_of(
    ledger: Ledger, never: Sequence[Any] = (), by: Sequence[str] = ("user",)
) -> tuple[Sandbox, dict[Goal, Any]]:
    """Each goal comes with its claim as written. Those of `never` are first."""
    callers = [checked_text(name, "by") for name in by or ["user"]]
    with ledger.view() as (_, domain, state):
        try:
            written = plain([*never, *(domain.document.get("never") or [])])
            specs = placed(shaped(DomainSpec, {"never": written}).never, ("never",))
            domain, claims = with_claims(domain, specs, state)
        except Invalid as invalid:
            raise InputError("a claim cannot be used", invalid.diagnostics) from None
        parts = [part for claim in claims for part in claim.parts]
        goals = {Goal(claim.parts): text for claim, text in zip(claims, written, strict=True)}
        return Sandbox(domain, state, callers, parts), goals
