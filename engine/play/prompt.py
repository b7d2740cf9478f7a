"""The request for a whole transaction. What seldom changes comes first, so that it is cached."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from canonlog.compiler import OPERATORS, Domain, State, Viewpoint, fold, members, type_of
from canonlog.engine.errors import InputError
from canonlog.engine.llm import (
    ChangeMode,
    DomainSummary,
    JsonSchema,
    PromptContext,
    Request,
    compile_context,
    estimate_tokens,
    few_shot,
    has_lore,
    joined,
    populous_types,
    request_size,
)
from canonlog.engine.play.memory import Memory
from canonlog.engine.play.replies import (
    NO_CLAIM,
    ReplyForm,
    calls_schema,
    edits_schema,
    narrow_schema,
)
from canonlog.engine.play.selectors import MULTIPLY
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Disclosure, Ledger, checked_text
from canonlog.engine.text import EVERY, hinted_at, named_in, words

DEFAULT_BUDGET = 3000
_MIN_CONTEXT_TOKENS = 100
_FOR_MEMORY = 0.35

_CALLS = """\
Turn the instruction into actions, in order. Reply in JSON: \
{"actions": [{"name": NAME, "args": [values in order]}]}
List only what really happens. An offer, a wish or a refusal is no action, so there may be none.
{edits}If it cannot happen, do nothing else instead: say why in "decline"."""
_CALLS_THAT_EDIT = """\
Where no action serves, use create(type, name) for what the state lacks, delete(entity), or \
edit(entity, field, set|add|append|remove, value).
"""

_EDITS = f"""\
Turn the instruction into changes to the state. Reply with one JSON object.
List only what the instruction makes different, which may be nothing. Use the IDs shown.
"op" is set, add (to a number), append or remove (a set's member).
"from" is the old value, or "{NO_CLAIM}".
Only what the state lacks goes in "creates", with a name and the id TYPE:new1.
If the rules forbid the instruction, say why in "decline"."""

_EXAMPLE = """\
State:
book:atlas name="the atlas" borrower=reader:omar
reader:omar name="Omar" room=room:hall
reader:pia name="Pia" room=room:hall

Instruction: Omar passes the atlas to Pia."""
# The field comes first: a small model names the sentence's subject, and is then held to its fields.
_EXAMPLE_CHANGE = {
    "field": "borrower",
    "object": "book:atlas",
    "op": "set",
    "from": "reader:omar",
    "to": "reader:pia",
}
_EXAMPLE_QUOTE = "passed it to Pia"
_EXAMPLE_TEXT = f"Omar closed the atlas with a sigh, and {_EXAMPLE_QUOTE}."

_SELECTORS = f"""\
To change or delete all that fit some conditions, shown or not, give a selector in place of an ID:
{{"type": TYPE, "where": [{{"field", "op", "value"}}]}}.
A condition's "op" is one of {" ".join(OPERATORS)}, where ~ is "contains".
Its "field" may follow a reference, as in borrower.room. With a selector, a number may be changed by
the op "{MULTIPLY}"."""
_SELECTOR_EXAMPLE = """\
State:
book:atlas borrower=reader:omar year=1850
reader:omar name="Omar"
reader:pia name="Pia"
(900 more entities are not shown)

Instruction: All of Omar's books from before 1900 go to Pia."""
_SELECTOR_CHANGE = {
    "field": "borrower",
    "object": {
        "type": "book",
        "where": [
            {"field": "borrower", "op": "=", "value": "reader:omar"},
            {"field": "year", "op": "<", "value": 1900},
        ],
    },
    "op": "set",
    "to": "reader:pia",
}


@dataclass(frozen=True)
class Task:
    """An instruction for a model, and how it is to be carried out."""

    instruction: str
    # The ID of the character whose `SeenLedger` it is carried out on.
    viewpoint: str | None = None
    budget: int = DEFAULT_BUDGET
    # None leaves it to the domain: one with a `prose` key wants a text with each transaction.
    with_text: bool | None = None
    # None blocks, except where the reader's silence proves little.
    prose_check: Strictness | None = None
    # It quotes an event to be mended, and is no account of what happens.
    is_rewrite: bool = False
    # In a story, which is a domain with a `prose` key, the model is reminded of what came before.
    memory: Memory | None = None

    def resolved(self, domain: Domain) -> "Task":
        """Gives it with its instruction checked and its prose decided."""
        instruction = checked_text(self.instruction, "the instruction").strip()
        if not instruction:
            raise InputError("the instruction is empty")
        with_text = domain.spec.prose is not None if self.with_text is None else self.with_text
        return replace(self, instruction=instruction, with_text=with_text)

    def require_room(self, needed: int) -> None:
        """Raises InputError if the budget is under `needed` tokens."""
        if needed > self.budget:
            raise InputError(f"a budget of {self.budget} tokens is too small: this needs {needed}")


def build_prompt(
    ledger: Ledger, task: Task, *, is_small: bool = False
) -> tuple[Request, PromptContext]:
    """Builds the request for a resolved task within its budget, and gives the context in it.

    Actions find their own consequences, so with them bystanders fill only half of the budget.
    """
    with ledger.view() as (_, domain, state):
        template = _Template(task, domain, state, is_small)
        summary = DomainSummary(domain, state, template.mode)
        fixed = request_size(template.request(summary, PromptContext({}, {}, (), 0, 0)))
        task.require_room(fixed + _MIN_CONTEXT_TOKENS)
        if not is_small:  # It would carry out the last scene again.
            template.recalled = recalled_for(ledger, task, task.budget - fixed)
        room = task.budget - fixed - estimate_tokens(template.recalled)
        while True:  # The schema grows with the context, so the room is found by trying.
            context = compile_context(
                template.instruction,
                ledger,
                summary,
                budget=room,
                reserve=task.budget // 2 if template.mode is ChangeMode.ACTIONS else 0,
                populous=template.populous,
            )
            request = template.request(summary, context)
            if (excess := request_size(request) - task.budget) <= 0 or room <= 0:
                return request, context
            room -= min(excess, max(room // 4, _MIN_CONTEXT_TOKENS))


def recalled_for(ledger: Ledger, task: Task, room: int) -> str:
    """Writes out the scenes and details that bear on a task, in their share of `room`."""
    with ledger.view() as (_, domain, state):
        if task.memory is None or (domain.spec.prose is None and not has_lore(domain.schema)):
            return ""
        task.memory.catch_up(ledger.whole)
        in_play = [*members(task.viewpoint), *named_in(task.instruction, state)]
        seen, tokens = Disclosure.of(domain, state).seen, int(room * _FOR_MEMORY)
        return task.memory.recall(seen, task.instruction, in_play, tokens)


def lore_for(ledger: Ledger, task: Task, tokens: int) -> str:
    """Writes out only the lore that bears on a task, for a model that is shown no scenes."""
    with ledger.view() as (_, domain, state):
        if task.memory is None or not has_lore(domain.schema):
            return ""
        task.memory.catch_up(ledger.whole)
        in_play = [*members(task.viewpoint), *named_in(task.instruction, state)]
        seen = Disclosure.of(domain, state).seen
        return task.memory.lore(seen, task.instruction, in_play, tokens, None)


def context_for(ledger: Ledger, task: Task) -> tuple[PromptContext, str]:
    """Chooses the rules, entities and memories for a task, for an agent with its own prompt."""
    with ledger.view() as (_, domain, state):
        task = task.resolved(domain)
        task.require_room(_MIN_CONTEXT_TOKENS)
        summary = DomainSummary(domain, state, ChangeMode.BOTH)
        populous = populous_types(domain.schema, state)
        recalled = recalled_for(ledger, task, task.budget)
        room = task.budget - estimate_tokens(recalled)
        context = compile_context(task.instruction, ledger, summary, budget=room, populous=populous)
        return context, recalled


def selectable_types(task: Task, domain: Domain, state: State) -> tuple[str, ...]:
    """Lists the types to which a task may apply a selector.

    None with a role, a viewpoint or a scene: a selector reaches what they could not see or tell.
    """
    is_open = not (task.with_text or isinstance(state, Viewpoint) or domain.spec.require_quotes)
    return populous_types(domain.schema, state) if is_open else ()


def tables_meant(instruction: str, populous: Collection[str], state: State) -> list[str]:
    """Lists the large types that it speaks of, as "every deal" does, and names no row of."""
    named, said = set(map(type_of, named_in(instruction, state))), set(words(instruction))
    plural = said if said & EVERY else said - set(map(fold, populous))
    return [t for t in populous if t not in named and any(w.startswith(fold(t)) for w in plural)]


class _Template:
    """All of a request that does not depend on how much of the world fits."""

    def __init__(self, task: Task, domain: Domain, state: State, is_small: bool) -> None:
        self.instruction, self.recalled = task.instruction, ""
        if task.viewpoint:
            self.instruction += f"\n(From the viewpoint of {task.viewpoint}.)"
        self.populous = selectable_types(task, domain, state)
        self._of_many = tables_meant(task.instruction, self.populous, state)
        # A small model writes a selector only by copying the example, which is of an edit.
        speaks_actions = domain.actions and not (is_small and self._of_many)
        self.mode = ChangeMode.ACTIONS if speaks_actions else ChangeMode.EDITS
        told = ReplyForm.TOLD if task.with_text else ReplyForm.BARE
        self._form = ReplyForm.QUOTED if domain.spec.require_quotes else told
        self._style = domain.spec.prose or "A few sentences."
        self._named = named_in(task.instruction, state) if is_small else None

    def request(self, summary: DomainSummary, context: PromptContext) -> Request:
        system = "\n".join([*self._directions(summary), "", context.describe_rules()]).strip()
        task = joined(context.describe_state(), self.recalled, f"Instruction: {self.instruction}")
        examples = self._examples() if self.mode is ChangeMode.EDITS else {}
        return Request(few_shot(system, examples, task), self._schema(summary, context))

    def _schema(self, summary: DomainSummary, context: PromptContext) -> JsonSchema:
        if self.mode is ChangeMode.ACTIONS:
            return calls_schema(summary.actions, self._form, bool(self.populous))
        narrow = None if self._named is None else self._narrow_schema(context, self._named)
        return narrow or edits_schema(context, self._form, self.populous)

    def _narrow_schema(self, context: PromptContext, named: list[str]) -> JsonSchema | None:
        if self._of_many:
            return narrow_schema(context, self._form, (), self._of_many)
        meant = {*named, *hinted_at(self.instruction, context.entities)}
        return narrow_schema(context, self._form, [i for i in context.entities if i in meant], ())

    def _directions(self, summary: DomainSummary) -> list[str]:
        calls = _CALLS.replace("{edits}", _CALLS_THAT_EDIT * summary.may_edit)
        lines = [calls if self.mode is ChangeMode.ACTIONS else _EDITS]
        if self._form is not ReplyForm.BARE:
            lines.append(f'"text" tells what happens. {self._style}')
        if self._form is ReplyForm.QUOTED:
            lines.append('"quote" copies the words of "text" that show the change.')
        return [*lines, _SELECTORS] if self.populous else lines

    def _examples(self) -> dict[str, str]:
        quote = {"quote": _EXAMPLE_QUOTE} if self._form is ReplyForm.QUOTED else {}
        of_one = self._example(_EXAMPLE, _EXAMPLE_CHANGE | quote)
        of_many = self._example(_SELECTOR_EXAMPLE, _SELECTOR_CHANGE) if self.populous else {}
        # A small model follows the last example, whether one row is meant or many.
        return of_one | of_many if self._of_many else of_many | of_one

    def _example(self, task: str, change: Mapping[str, object]) -> dict[str, str]:
        parts = {"state_changes": [change], "text": _EXAMPLE_TEXT}
        reply = {key: parts.get(key) for key in self._form.keys("state_changes")}
        return {f"An example, from another world.\n{task}": json.dumps(reply)}
