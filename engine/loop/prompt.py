"""The words that a model is sent. What seldom changes comes first, so that it can be cached."""

from collections.abc import Iterable
from dataclasses import dataclass

from canonlog.compiler.diagnostics import Diagnostic
from canonlog.compiler.names import Resolver
from canonlog.compiler.values import show
from canonlog.engine.context.context import Context, compile_context
from canonlog.engine.context.tokens import estimate_tokens
from canonlog.engine.context.viewpoint import Viewpoint
from canonlog.engine.errors import InputError
from canonlog.engine.log.ledger import Ledger, checked_text
from canonlog.engine.log.queries import as_input_error
from canonlog.engine.loop.response_schema import response_schema
from canonlog.engine.loop.wire import NO_CLAIM
from canonlog.engine.model.model import Message, Request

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
A new entity goes in "creates": {{"id": "TYPE:new1", "name": "..."}}.
If the rules forbid the instruction, say why in "decline"."""

_EXAMPLE_STATE = """\
State:
book:atlas name="the atlas" shelf=shelf:top
shelf:low name="the low shelf"
shelf:top name="the top shelf"

Instruction: Move the atlas to the low shelf."""
_EXAMPLE_CHANGE = (
    '"object": "book:atlas", "field": "shelf", "op": "set", "from": "shelf:top", "to": "shelf:low"'
)
_EXAMPLE_QUOTE = "slid the atlas onto the low shelf"


@dataclass(frozen=True)
class Task:
    instruction: str
    viewpoint: str | None = None
    budget: int = DEFAULT_BUDGET
    # None leaves it to the domain: one with a `prose` key wants a text with each transaction.
    with_text: bool | None = None


@dataclass(frozen=True)
class Prompt:
    request: Request
    context: Context
    viewer: str | None

    @property
    def tokens(self) -> int:
        return _tokens(self.request.messages)

    def after(self, reply: str, faults: Iterable[Diagnostic]) -> Request:
        """Only the latest failure is sent, so that the prompt does not grow with each attempt."""
        retry: list[Message] = [
            {"role": "assistant", "content": reply[:_REPLY_ECHOED] or "(nothing)"},
            {"role": "user", "content": _correction(list(faults))},
        ]
        return Request([*self.request.messages, *retry], self.request.schema)


def build_prompt(ledger: Ledger, task: Task) -> Prompt:
    instruction = checked_text(task.instruction, "the instruction").strip()
    if not instruction:
        raise InputError("the instruction is empty")
    with ledger.view() as (seq, domain, state):
        with as_input_error():
            viewer = Resolver(state)(task.viewpoint) if task.viewpoint else None
        with_text = domain.spec.prose is not None if task.with_text is None else task.with_text
        with_text |= domain.spec.require_quotes
        style = (domain.spec.prose or "A few sentences.") if with_text else None
        if viewer:
            instruction = f"{instruction}\n(From the viewpoint of {viewer}.)"

        room = task.budget - _tokens(_messages(style, "", "", instruction))
        if room < _MIN_CONTEXT_TOKENS:
            needed = task.budget - room + _MIN_CONTEXT_TOKENS
            raise InputError(f"a budget of {task.budget} tokens is too small: this needs {needed}")
        latest = ledger.events(max(seq - _RECENT_EVENTS + 1, 2))
        touched = [i for e in latest for i in e.effect.fold(lambda entity_id: None)][::-1]
        context = compile_context(
            instruction,
            domain,
            Viewpoint(domain.schema, state, viewer),
            budget=room,
            population=ledger.store.projections(ledger.branch).count(),
            recent=touched[:10],
        )
    messages = _messages(style, context.describe_rules(), context.describe_state(), instruction)
    schema = response_schema(context, with_text=with_text)
    return Prompt(Request(messages, schema), context, viewer)


def _messages(style: str | None, rules: str, state: str, instruction: str) -> list[Message]:
    system = [_FORMAT]
    text, quote = "", ""
    if style:
        system.append(f'"text" tells what happens. {style}\n"quote" copies words of "text".')
        text, quote = f'"text": "Someone {_EXAMPLE_QUOTE}.", ', f', "quote": "{_EXAMPLE_QUOTE}"'
    example = (
        f'{{{text}"creates": [], "state_changes": [{{{_EXAMPLE_CHANGE}{quote}}}], '
        '"deletes": [], "decline": null}'
    )
    system.append(f"\nAn example from another world:\n{_EXAMPLE_STATE}\n{example}\n\n{rules}")
    return [
        {"role": "system", "content": "\n".join(system).strip()},
        {"role": "user", "content": f"{state}\n\nInstruction: {instruction}"},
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


def _tokens(messages: list[Message]) -> int:
    return sum(estimate_tokens(message["content"]) + 5 for message in messages)
