"""What an agent may ask. A tool's fields are its arguments, and its docstring is what it reads.

No tool takes a path, a branch, a domain or an author: those are fixed when the server starts.
"""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar

from pydantic import Field, SkipValidation

from canonlog.compiler import Shape, Transaction
from canonlog.engine.book import with_beats
from canonlog.engine.play import DEFAULT_BUDGET, Task, context_for
from canonlog.engine.store import (
    LAST,
    Event,
    Ledger,
    field_history,
    find_violations,
    take_snapshot,
)
from canonlog.mcp.replies import PAGE_ITEMS, Reply, fitting, page

_MAX_BUDGET = 5000

_At = Annotated[int | None, Field(description="As it was at this event. The default is now.")]
_Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the page before.")]


class Tool(Shape):
    writes: ClassVar[bool] = False

    @abstractmethod
    def answer(self, ledger: Ledger, by: str) -> Reply: ...


class Context(Tool):
    """Start here. Gives the types, rules and entities that bear on a task, within a budget."""

    task: str = Field(description="What you mean to do. Name the entities concerned.")
    viewpoint: str | None = Field(None, description="Leave out what this entity does not know.")
    budget: int = Field(DEFAULT_BUDGET, le=_MAX_BUDGET, description="In tokens.")

    def answer(self, ledger: Ledger, by: str) -> Reply:
        # Read first: should a writer come between, `expect_seq` then errs towards a conflict.
        seq = ledger.head().seq
        context = context_for(ledger, Task(self.task, self.viewpoint, self.budget))
        return {"seq": seq, "rules": context.describe_rules(), "state": context.describe_state()}


class State(Tool):
    """Gives entities and their fields. To page through one moment, pass its `seq` as `at`."""

    selector: str | None = Field(None, description="An ID, a name, or a glob such as `type:*`.")
    at: _At = None
    offset: _Offset = 0

    def answer(self, ledger: Ledger, by: str) -> Reply:
        snapshot = take_snapshot(ledger, self.selector, self.at)
        reply = page("entities", list(snapshot.items()), self.offset)
        return {"seq": snapshot.seq, **reply, "entities": dict(reply["entities"])}


class Why(Tool):
    """Gives the changes that led to a value, oldest first, each with its author and quote."""

    object: str = Field(description="An ID or a name.")
    field: str | None = Field(None, description="The default is every field.")
    at: _At = None
    offset: _Offset = 0

    def answer(self, ledger: Ledger, by: str) -> Reply:
        changes = field_history(ledger, self.object, self.field, self.at)
        changes = with_beats(ledger, self.object, changes, self.at)
        return page("changes", [change.to_json() for change in changes], self.offset)


class Log(Tool):
    """Gives events in order, each with its text and what it changed."""

    since: int = Field(0, ge=0, le=LAST, description="Only events after this one.")

    def answer(self, ledger: Ledger, by: str) -> Reply:
        seq = ledger.head().seq
        read = ledger.events(self.since + 1, min(self.since + PAGE_ITEMS, seq))
        events = fitting(list(map(_event, read)))
        last = self.since + len(events)
        return {"seq": seq, "next_since": last if last < seq else None, "events": events}


class Rules(Tool):
    """Gives the domain in full: types, constraints, actions, triggers and assertions to claim."""

    offset: _Offset = 0

    def answer(self, ledger: Ledger, by: str) -> Reply:
        with ledger.view() as view:
            spec = view.domain.spec.model_dump(by_alias=True, exclude_unset=True)
        parts = [
            *({"type": name, **rest} for name, rest in spec.get("types", {}).items()),
            *({"constraint": rule.pop("id"), **rule} for rule in spec.get("constraints", ())),
            *({"action": name, **rest} for name, rest in spec.get("actions", {}).items()),
            *({"trigger": rule.pop("id"), **rule} for rule in spec.get("triggers", ())),
            *({"assertion": name, "check": c} for name, c in spec.get("assertions", {}).items()),
        ]
        requirement = {"require_quotes": view.domain.spec.require_quotes}
        return requirement | page("rules", parts, self.offset)


class Audit(Tool):
    """Gives the violations that the present state holds, such as those of imported rows."""

    offset: _Offset = 0

    def answer(self, ledger: Ledger, by: str) -> Reply:
        found = find_violations(ledger).to_json()
        return found | page("diagnostics", found["diagnostics"], self.offset)


class Check(Tool):
    """Gives the verdict that `apply` would give on a transaction, and writes nothing."""

    # Its shape is for the compiler to judge, so that a malformed one is a recorded rejection too.
    transaction: SkipValidation[Transaction]
    expect_seq: int | None = Field(None, description="Reject unless the log is at this event.")

    def answer(self, ledger: Ledger, by: str) -> Reply:
        [receipt] = ledger.apply(
            [self.transaction], by, dry_run=not self.writes, expect_seq=self.expect_seq
        )
        return receipt.to_json() | ({"effect": receipt.effect.to_json()} if receipt.ok else {})


class Apply(Check):
    """Checks a transaction against the rules and, if it passes, appends it to the log for good.

    A rejection changes nothing. Its diagnostics give the place of each fault (`path`), the true
    value (`actual`) and the event that set it (`set_by`). Give an `id`, and a retry is safe.
    To make no claim, leave `from` out: null claims that the field is unset.
    """

    writes: ClassVar[bool] = True


def offered(*, read_only: bool) -> dict[str, type[Tool]]:
    tools: list[type[Tool]] = [Context, State, Why, Log, Rules, Audit, Check, Apply]
    return {tool.__name__.lower(): tool for tool in tools if not (read_only and tool.writes)}


def _event(event: Event) -> dict[str, Any]:
    submitted = event.transaction or {}
    keys = ("id", "operation", "as_of", "text", "actions")
    told = {key: submitted[key] for key in keys if key in submitted}
    header = {"seq": event.seq, "time": event.time, "by": event.by, "kind": event.kind}
    return header | told | {"effect": event.effect.to_json()}
