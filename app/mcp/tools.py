"""What an agent may ask. A tool's fields are its arguments, and its docstring is what it reads.

No tool takes a path, a branch, a domain or an author: those are fixed when the server starts.
Every reply is kept small enough for an agent's context.
"""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar

from pydantic import Field, SkipValidation

from canonlog.compiler import Shape, Transaction
from canonlog.engine.play import DEFAULT_BUDGET
from canonlog.engine.store import LAST, Event
from canonlog.engine.text import dump_json
from canonlog.world import World

ToolReply: TypeAlias = dict[str, Any]
T = TypeVar("T")

MAX_BYTES = 24_000
_PAGE_ITEMS = 100
_ROOM_FOR_ITEMS = MAX_BYTES - 500
_CHARACTERS_PER_MEMBER = 16
_MAX_BUDGET = 5000

_At = Annotated[int | None, Field(description="As it was at this event. The default is now.")]
_Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the page before.")]


class Tool(Shape):
    """One call of a tool, with its arguments."""

    writes: ClassVar[bool] = False

    @abstractmethod
    def answer(self, world: World, by: str) -> ToolReply:
        """Do what was asked, as `by`."""


class _ContextTool(Tool):
    """Start here. Gives the types, rules and entities that bear on a task, within a budget."""

    task: str = Field(description="What you mean to do. Name the entities concerned.")
    viewpoint: str | None = Field(None, description="Leave out what this entity does not know.")
    budget: int = Field(DEFAULT_BUDGET, le=_MAX_BUDGET, description="In tokens.")

    def answer(self, world: World, by: str) -> ToolReply:
        return world.describe(self.task, viewpoint=self.viewpoint, budget=self.budget)


class _StateTool(Tool):
    """Gives entities and their fields. To page through one moment, pass its `seq` as `at`."""

    selector: str | None = Field(None, description="An ID, a name, or a glob such as `type:*`.")
    at: _At = None
    offset: _Offset = 0

    def answer(self, world: World, by: str) -> ToolReply:
        snapshot = world.state(self.selector, at=self.at)
        reply = _page("entities", list(snapshot.items()), self.offset)
        return {"seq": snapshot.seq, **reply, "entities": dict(reply["entities"])}


class _WhyTool(Tool):
    """Gives the changes that led to a value, oldest first, each with its author and quote."""

    object: str = Field(description="An ID or a name.")
    field: str | None = Field(None, description="The default is every field.")
    at: _At = None
    offset: _Offset = 0

    def answer(self, world: World, by: str) -> ToolReply:
        changes = world.why(self.object, self.field, at=self.at)
        return _page("changes", [change.to_json() for change in changes], self.offset)


class _LogTool(Tool):
    """Gives events in order, each with its text and what it changed."""

    since: int = Field(0, ge=0, le=LAST, description="Only events after this one.")

    def answer(self, world: World, by: str) -> ToolReply:
        seq = world.seq
        read = world.log(self.since + 1, min(self.since + _PAGE_ITEMS, seq))
        events = _fitting(list(map(_event, read)))
        last = self.since + len(events)
        return {"seq": seq, "next_since": last if last < seq else None, "events": events}


class _RulesTool(Tool):
    """Gives the domain in full: types, constraints, actions, triggers and assertions to claim."""

    offset: _Offset = 0

    def answer(self, world: World, by: str) -> ToolReply:
        domain = world.compiled_domain().spec
        spec = domain.model_dump(by_alias=True, exclude_unset=True)
        parts = [
            *({"type": name, **rest} for name, rest in spec.get("types", {}).items()),
            *({"constraint": rule.pop("id"), **rule} for rule in spec.get("constraints", ())),
            *({"action": name, **rest} for name, rest in spec.get("actions", {}).items()),
            *({"trigger": rule.pop("id"), **rule} for rule in spec.get("triggers", ())),
            *({"assertion": name, "check": c} for name, c in spec.get("assertions", {}).items()),
        ]
        requirement = {"require_quotes": domain.require_quotes}
        return requirement | _page("rules", parts, self.offset)


class _AuditTool(Tool):
    """Gives the violations that the present state holds, such as those of imported rows."""

    offset: _Offset = 0

    def answer(self, world: World, by: str) -> ToolReply:
        found = world.audit().to_json()
        return found | _page("diagnostics", found["diagnostics"], self.offset)


class _CheckTool(Tool):
    """Gives the verdict that `apply` would give on a transaction, and writes nothing."""

    # Its shape is for the compiler to judge, so that a malformed one is a recorded rejection too.
    transaction: SkipValidation[Transaction]
    expect_seq: int | None = Field(None, description="Reject unless the log is at this event.")

    def answer(self, world: World, by: str) -> ToolReply:
        receipt = world.apply(
            self.transaction, by=by, dry_run=not self.writes, expect_seq=self.expect_seq
        )
        return receipt.to_json() | ({"effect": receipt.effect.to_json()} if receipt.ok else {})


class _ApplyTool(_CheckTool):
    """Checks a transaction against the rules and, if it passes, appends it to the log for good.

    A rejection changes nothing. Its diagnostics give the place of each fault (`path`), the true
    value (`actual`) and the event that set it (`set_by`). Give an `id`, and a retry is safe.
    To make no claim, leave `from` out: null claims that the field is unset.
    """

    writes: ClassVar[bool] = True


def offered(*, read_only: bool) -> dict[str, type[Tool]]:
    """Return the tools by name."""
    tools: dict[str, type[Tool]] = {
        "context": _ContextTool,
        "state": _StateTool,
        "why": _WhyTool,
        "log": _LogTool,
        "rules": _RulesTool,
        "audit": _AuditTool,
        "check": _CheckTool,
        "apply": _ApplyTool,
    }
    return {name: tool for name, tool in tools.items() if not (read_only and tool.writes)}


def bounded(reply: ToolReply) -> ToolReply:
    """Return the reply, with its longest texts and lists cut short if it is too large."""
    limit, result = MAX_BYTES, reply
    while _size(result) > MAX_BYTES:
        limit = limit * 3 // 4
        result = {key: _clipped(value, limit) for key, value in reply.items()} | {"clipped": True}
    return result


def _event(event: Event) -> dict[str, Any]:
    submitted = event.transaction or {}
    keys = ("id", "operation", "as_of", "text", "actions")
    told = {key: submitted[key] for key in keys if key in submitted}
    header = {"seq": event.seq, "time": event.time, "by": event.by, "kind": event.kind}
    return header | told | {"effect": event.effect.to_json()}


def _fitting(items: Sequence[T]) -> Sequence[T]:
    """The leading items that fit in one reply, and at least one, so that paging moves on."""
    room = _ROOM_FOR_ITEMS
    for count, item in enumerate(items):
        room -= _size(item) + 1
        if room < 0:
            return items[: max(count, 1)]
    return items


def _page(key: str, items: Sequence[object], offset: int) -> ToolReply:
    shown = _fitting(items[offset : offset + _PAGE_ITEMS])
    end = offset + len(shown)
    return {"total": len(items), "next_offset": end if end < len(items) else None, key: shown}


def _clipped(value: Any, limit: int) -> Any:
    most = limit // _CHARACTERS_PER_MEMBER
    if isinstance(value, str) and len(value) > limit:
        return f"{value[:limit]}… ({len(value) - limit} more characters)"
    if isinstance(value, list):
        rest = [f"… ({len(value) - most} more)"] if len(value) > most else []
        return [_clipped(member, limit) for member in value[:most]] + rest
    if isinstance(value, dict):
        kept = {key: _clipped(member, limit) for key, member in islice(value.items(), most)}
        return kept | {"…": f"{len(value) - most} more"} if len(value) > most else kept
    return value


def _size(data: object) -> int:
    return len(dump_json(data))
