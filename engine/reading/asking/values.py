"""Ask for a value that cannot be listed beforehand: a number, a date or a few words."""

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.fields import NUMERIC
from canonlog.compiler.values import Value, members, show
from canonlog.engine.model.model import Message, Request
from canonlog.engine.model.replies import json_in
from canonlog.engine.model.schemas import NULL, object_of, scalar_of
from canonlog.engine.reading.asking.asker import Call
from canonlog.engine.reading.passages import Passage
from canonlog.engine.reading.questions import Move

_LONGEST_VALUE = 80
_INSTRUCTIONS = (
    'Answer briefly, as of the end of the passage: {"value": ...}. If unsure, give null.'
)


def ask_value(call: Call, passage: Passage, question: str, move: Move, current: Value) -> Value:
    """None if the model gives none that the field can hold."""
    field = move.wording.field
    text = " ".join([passage.lead_in, *(sentence.text for sentence in passage.sentences)]).strip()
    # A count is seldom stated outright: "she spent three" needs what she had.
    is_relative = field.kind in NUMERIC and members(current)
    earlier = f" Before the passage it was {show(current)}." if is_relative else ""
    messages: list[Message] = [
        {"role": "system", "content": _INSTRUCTIONS},
        {"role": "user", "content": f"Passage: {text}\n\n{question}{earlier}"},
    ]
    schema = object_of({"value": {"anyOf": [scalar_of(field, _LONGEST_VALUE), NULL]}})
    value = json_in(call(Request(messages, schema, 100)), frozenset({"value"})).get("value")
    try:
        return field.store_member(value, lambda text, types: text) if value != "" else None
    except Fault:
        return None
