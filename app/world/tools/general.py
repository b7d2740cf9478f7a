"""The tools of every domain. A tool's fields are its arguments, and a model reads its docstring.

No tool takes a path, a branch, a domain, an author or a model: those are fixed at the start.
"""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import BeforeValidator, Field, SkipValidation, WithJsonSchema

from canonlog.compiler import Shape, Transaction
from canonlog.engine.play import DEFAULT_BUDGET
from canonlog.engine.store import LAST, Event
from canonlog.world import World
from canonlog.world.tools.replies import (
    PAGE_ITEMS,
    ToolReply,
    fitting,
    page,
    page_with_details,
    verdict,
)

_MAX_BUDGET = 5000

# Listed as a string, since an argument has one type. A number serves as well.
_At = Annotated[
    int | str | None,
    BeforeValidator(lambda at: None if at == "null" else at),
    WithJsonSchema({"type": "string"}),
    Field(description='As after an event, "12", or a chapter, "ch:2". The default is now.'),
]
_Where = Annotated[list[str] | None, Field(description="Such as size>=3 or owner.name~lee.")]
_Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the page before.")]


class ToolOptions(NamedTuple):
    """The author of a toolbox's events, and the model that it asks."""

    by: str
    model: str | None = None
    base_url: str | None = None
    timeout: float | None = None


class Tool(Shape):
    """One call of a tool, with its arguments."""

    writes: ClassVar[bool] = False
    calls_a_model: ClassVar[bool] = False

    @abstractmethod
    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        """Do what was asked, as the toolbox is set up to."""


class _ContextTool(Tool):
    """Start here. Gives the types, rules and entities that bear on a task, within a budget."""

    task: str = Field(description="What you mean to do. Name the entities concerned.")
    viewpoint: str | None = Field(None, description="Leave out what this entity does not know.")
    budget: int = Field(DEFAULT_BUDGET, le=_MAX_BUDGET, description="In tokens.")

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        return world.describe(self.task, viewpoint=self.viewpoint, budget=self.budget)


class _StateTool(Tool):
    """Gives entities and their fields. To page through one moment, pass its `seq` as `at`."""

    selector: str | None = Field(None, description="An ID, a name, or a glob such as `type:*`.")
    where: _Where = None
    at: _At = None
    offset: _Offset = 0

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        snapshot = world.state(self.selector, where=self.where or (), at=self.at)
        chapter = world.chapter(at=snapshot.seq)
        is_detailed = chapter is not None and len(snapshot) == 1
        details = world.details(*snapshot, at=snapshot.seq) if is_detailed else []
        reply = page_with_details("entities", list(snapshot.items()), details, self.offset)
        reply |= {} if chapter is None else {"chapter": chapter}
        return {"seq": snapshot.seq, **reply, "entities": dict(reply["entities"])}


class _WhyTool(Tool):
    """Gives the changes that led to a value, oldest first, each with its author and quote.

    For a whole entity of a story, its `details` follow.
    """

    object: str = Field(description="An ID or a name.")
    field: str | None = Field(None, description="The default is every field.")
    at: _At = None
    offset: _Offset = 0

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        changes = world.why(self.object, self.field, at=self.at)
        is_detailed = self.field is None and world.chapter() is not None
        details = world.details(self.object, at=self.at) if is_detailed else []
        return page_with_details("changes", [c.to_json() for c in changes], details, self.offset)


class _LogTool(Tool):
    """Gives events in order, each with its text and what it changed."""

    since: int = Field(0, ge=0, le=LAST, description="Only events after this one.")

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        seq = world.seq
        read = world.log(self.since + 1, min(self.since + PAGE_ITEMS, seq))
        events = fitting(list(map(_event, read)))
        last = self.since + len(events)
        return {"seq": seq, "next_since": last if last < seq else None, "events": events}


class _RulesTool(Tool):
    """Gives the domain in full: types, constraints, actions, triggers and assertions to claim."""

    offset: _Offset = 0

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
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
        return requirement | page("rules", parts, self.offset)


class _AuditTool(Tool):
    """Gives the violations that the present state holds, such as those of imported rows."""

    offset: _Offset = 0

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        found = world.audit().to_json()
        return found | page("diagnostics", found["diagnostics"], self.offset)


class _SearchTool(Tool):
    """Finds the story's sentences by their words, best first, each with its chapter and line."""

    words: str = Field(description="Words or a phrase.")
    at: _At = None
    limit: int = Field(10, ge=1, le=PAGE_ITEMS)

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        hits = [hit.to_json() for hit in world.search(self.words, at=self.at, limit=self.limit)]
        shown = fitting(hits)
        return {"hits": shown} | ({"clipped": True} if len(shown) < len(hits) else {})


class _AskTool(Tool):
    """Has a model answer a question from the story's text. No `citations`: it does not tell."""

    calls_a_model: ClassVar[bool] = True

    question: str
    at: _At = None
    viewpoint: str | None = Field(None, description="Answer from what this one could know.")

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        return world.ask(
            self.question,
            at=self.at,
            viewpoint=self.viewpoint,
            model=options.model,
            base_url=options.base_url,
            timeout=options.timeout,
        ).to_json()


class _BibleTool(Tool):
    """Gives the story bible as Markdown: people, places, things and timeline, with quotes."""

    entity: str | None = Field(None, description="An ID or a name, for its entry alone.")
    at: _At = None
    offset: _Offset = 0

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        lines = world.bible_text(self.entity, at=self.at).splitlines(keepends=True)
        reply = page("markdown", lines, self.offset, most=len(lines))
        return reply | {"markdown": "".join(reply["markdown"])}


class _MergeTool(Tool):
    """Makes two entities one, for good: `keep` gets the other's names, details and references."""

    writes: ClassVar[bool] = True

    keep: str = Field(description="The ID or name that stays.")
    other: str = Field(description="The one that is really the same.")
    dry_run: bool = False

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        # Or an agent could carry a value that it may not set from one entity to another.
        receipt = world.merge(
            self.keep, self.other, by=options.by, dry_run=self.dry_run, allow_violations=False
        )
        return verdict(receipt)


class _CheckTool(Tool):
    """Gives the verdict that `apply` would give on a transaction, and writes nothing."""

    # Its shape is for the compiler to judge, so that a malformed one is a recorded rejection too.
    transaction: SkipValidation[Transaction]
    expect_seq: int | None = Field(None, description="Reject unless the log is at this event.")

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        receipt = world.apply(
            self.transaction, by=options.by, dry_run=not self.writes, expect_seq=self.expect_seq
        )
        return verdict(receipt)


class ApplyTool(_CheckTool):
    """Checks a transaction against the rules and, if it passes, appends it to the log for good.

    A rejection changes nothing. Its diagnostics give the place of each fault (`path`), the true
    value (`actual`) and the event that set it (`set_by`). Give an `id`, and a retry is safe.
    To make no claim, leave `from` out: null claims that the field is unset.
    """

    writes: ClassVar[bool] = True


class _RoleContextTool(Tool):
    """Start here. Gives the entities and rules that bear on a task."""

    task: str = Field(description="Name the entities concerned.")

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        return {key: text for key, text in world.describe(self.task).items() if key != "seq"}


class _RoleStateTool(Tool):
    """Gives entities and their fields."""

    selector: str | None = Field(None, description="An ID, a name, or a glob such as `type:*`.")
    where: _Where = None
    offset: Annotated[int, Field(ge=0)] = 0

    def answer(self, world: World, options: ToolOptions) -> ToolReply:
        entities = world.state(self.selector, where=self.where or ())
        reply = page("entities", list(entities.items()), self.offset)
        return reply | {"entities": dict(reply["entities"])}


FOR_THE_OWNER: dict[str, type[Tool]] = {
    "context": _ContextTool,
    "state": _StateTool,
    "why": _WhyTool,
    "log": _LogTool,
    "rules": _RulesTool,
    "audit": _AuditTool,
    "search": _SearchTool,
    "ask": _AskTool,
    "bible": _BibleTool,
    "check": _CheckTool,
    "apply": ApplyTool,
    "merge": _MergeTool,
}
# A role's work is its actions, and each word here is paid for in every request.
FOR_A_ROLE: dict[str, type[Tool]] = {"context": _RoleContextTool, "state": _RoleStateTool}


def _event(event: Event) -> dict[str, Any]:
    submitted = event.transaction or {}
    keys = ("id", "operation", "as_of", "text", "actions")
    told = {key: submitted[key] for key in keys if key in submitted}
    header = {"seq": event.seq, "time": event.time, "by": event.by, "kind": event.kind}
    return header | told | {"effect": event.effect.to_json()}
