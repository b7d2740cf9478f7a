"""The words that a model is sent. What seldom changes comes first, so that it can be cached."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from canonlog.compiler.diagnostics import Diagnostic
from canonlog.compiler.ids import type_of
from canonlog.compiler.index import fold
from canonlog.compiler.names import Resolver
from canonlog.compiler.state import State
from canonlog.compiler.values import show
from canonlog.engine.context.context import Context, compile_context
from canonlog.engine.context.mentions import hinted_at, named_in, words
from canonlog.engine.context.search import populous_types
from canonlog.engine.context.tokens import size_of
from canonlog.engine.context.viewpoint import Viewpoint
from canonlog.engine.errors import InputError
from canonlog.engine.log.ledger import Ledger, checked_text
from canonlog.engine.log.queries import as_input_error
from canonlog.engine.loop.response_schema import response_schema
from canonlog.engine.loop.selectors import MULTIPLY
from canonlog.engine.loop.wire import NO_CLAIM, Form
from canonlog.engine.model.model import Message, Request
from canonlog.engine.reading.strictness import Strictness
from canonlog.engine.tables.selection import OPERATORS

DEFAULT_BUDGET = 3000

_MIN_CONTEXT_TOKENS = 100
_RECENT_EVENTS = 3
_FAULTS_SENT = 8
_REPLY_ECHOED = 6000

_FORMAT = f"""\
Turn the instruction into changes to the state. Reply with one JSON object.
List only what the instruction makes different. Use the IDs shown.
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
To change or delete all that fit some conditions, shown or not, give a selector in place of an ID.
A condition's "op" is one of {" ".join(OPERATORS)}, where ~ is "contains".
Its "field" may follow a reference, as in borrower.room. With a selector, a number may be changed by
"op": "{MULTIPLY}"."""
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
    instruction: str
    viewpoint: str | None = None
    budget: int = DEFAULT_BUDGET
    # None leaves it to the domain: one with a `prose` key wants a text with each transaction.
    with_text: bool | None = None
    prose_check: Strictness = Strictness.FLAG


@dataclass(frozen=True)
class Prompt:
    request: Request
    context: Context
    viewer: str | None

    @property
    def tokens(self) -> int:
        return size_of(self.request.messages)

    def after(self, reply: str, faults: Iterable[Diagnostic]) -> Request:
        """Only the latest failure is sent, so that the prompt does not grow with each attempt."""
        retry: list[Message] = [
            {"role": "assistant", "content": reply[:_REPLY_ECHOED] or "(nothing)"},
            {"role": "user", "content": _correction(list(faults))},
        ]
        return Request([*self.request.messages, *retry], self.request.schema)


def build_prompt(ledger: Ledger, task: Task, *, is_small: bool = False) -> Prompt:
    instruction = checked_text(task.instruction, "the instruction").strip()
    if not instruction:
        raise InputError("the instruction is empty")
    with ledger.view() as (seq, domain, state):
        with as_input_error():
            viewer = Resolver(state)(task.viewpoint) if task.viewpoint else None
        with_text = domain.spec.prose is not None if task.with_text is None else task.with_text
        form = Form.QUOTED if domain.spec.require_quotes else Form.TOLD if with_text else Form.BARE
        style = domain.spec.prose or "A few sentences."
        if viewer:
            instruction = f"{instruction}\n(From the viewpoint of {viewer}.)"

        # A selector would reach what a viewpoint cannot see, and what no scene could tell.
        populous = populous_types(domain.schema, state) if form is Form.BARE and not viewer else ()
        is_of_many = bool(populous) and _is_of_many(instruction, populous, state)
        opening = partial(
            _messages,
            form,
            style,
            instruction,
            with_selectors=bool(populous),
            is_of_many=is_of_many,
        )
        room = task.budget - size_of(opening("", ""))
        if room < _MIN_CONTEXT_TOKENS:
            needed = task.budget - room + _MIN_CONTEXT_TOKENS
            raise InputError(f"a budget of {task.budget} tokens is too small: this needs {needed}")
        latest = (e for e in ledger.events(max(seq - _RECENT_EVENTS + 1, 2)) if not e.sources)
        touched = [i for e in latest for i in e.effect.fold(lambda entity_id: None)][::-1]
        context = compile_context(
            instruction,
            domain,
            Viewpoint(domain.schema, state, viewer),
            budget=room,
            population=ledger.store.projections(ledger.branch).count(),
            recent=touched[:10],
            populous=populous,
        )
        named = {*named_in(instruction, state), *hinted_at(instruction, context.entities)}
    subjects = [entity_id for entity_id in context.entities if is_small and entity_id in named]
    messages = opening(context.describe_rules(), context.describe_state())
    return Prompt(Request(messages, response_schema(context, form, subjects)), context, viewer)


def _is_of_many(instruction: str, populous: Iterable[str], state: State) -> bool:
    """Whether it speaks of a large table, as "deals" does, and names none of its rows."""
    unnamed = set(populous) - set(map(type_of, named_in(instruction, state)))
    return any(word.startswith(fold(name)) for word in words(instruction) for name in unnamed)


def _messages(
    form: Form,
    style: str,
    instruction: str,
    rules: str,
    state: str,
    *,
    with_selectors: bool,
    is_of_many: bool,
) -> list[Message]:
    system, change = [_FORMAT], dict(_EXAMPLE_CHANGE)
    if form is not Form.BARE:
        system.append(f'"text" tells what happens. {style}')
    if form is Form.QUOTED:
        system.append('"quote" copies the words of "text" that show the change.')
        change["quote"] = _EXAMPLE_QUOTE
    examples = _example(form, _EXAMPLE, change)
    if with_selectors:
        system.append(_SELECTORS)
        of_many = _example(form, _SELECTOR_EXAMPLE, _SELECTOR_CHANGE)
        # A small model follows the last example, whether one row is meant or many.
        examples = [*examples, *of_many] if is_of_many else [*of_many, *examples]
    return [
        {"role": "system", "content": "\n".join([*system, "", rules]).strip()},
        *examples,
        {"role": "user", "content": f"{state}\n\nInstruction: {instruction}"},
    ]


def _example(form: Form, task: str, change: Mapping[str, object]) -> list[Message]:
    parts = {"state_changes": [change], "text": _EXAMPLE_TEXT}
    return [
        {"role": "user", "content": f"An example, from another world.\n{task}"},
        {"role": "assistant", "content": json.dumps({key: parts.get(key) for key in form.value})},
    ]


def _correction(faults: list[Diagnostic]) -> str:
    lines = list(map(_fault_line, faults[:_FAULTS_SENT]))
    if len(faults) > _FAULTS_SENT:
        lines.append(f"- and {len(faults) - _FAULTS_SENT} more")
    advice = (
        'Repair or drop what is at fault, and add nothing. If it cannot be done, use "decline".'
    )
    return "\n".join(["Rejected:", *lines, advice])


def _fault_line(fault: Diagnostic) -> str:
    line = f"- {fault.code}{f' at {fault.path}' if fault.path else ''}: {fault.message}"
    if fault.set_by:
        quote = f": {show(fault.set_by.quote)}" if fault.set_by.quote else ""
        line += f" (set by event {fault.set_by.seq}{quote})"
    return f"{line}; {fault.help}" if fault.help else line
