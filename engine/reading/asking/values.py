"""Ask for a value that cannot be listed beforehand: a number, a date or a few words."""

from canonlog.compiler import Fault, Value, apply_operation, as_written
from canonlog.engine.llm import (
    NULL,
    STRING,
    JsonSchema,
    Message,
    Request,
    json_in,
    object_of,
    scalar_of,
)
from canonlog.engine.reading.asking.asker import Call
from canonlog.engine.reading.passages import Passage
from canonlog.engine.reading.questions import Move

_LONGEST_VALUE = 80
_SIGNS = {"rises by": 1, "falls by": -1}
_FOR_A_VALUE = 'Answer briefly, as of the end of the passage: {"value": ...}. If unsure, give null.'
# A count is seldom stated outright, and a model's slip in a sum would be carried for good.
_FOR_A_COUNT = """\
Give the number that the passage states, and do no sum with any earlier one. If unsure, give null.
{"how": "rises by", "falls by" or "becomes", "value": ...}"""


def ask_value(call: Call, passage: Passage, question: str, move: Move, current: Value) -> Value:
    """None if the model gives none that the field can hold."""
    field = move.wording.field
    is_count = move.wording.is_count and current is not None
    text = " ".join(sentence.text for sentence in passage.sentences)
    earlier = f"Just before the passage: {passage.lead_in}\n\n" if passage.lead_in else ""
    messages: list[Message] = [
        {"role": "system", "content": _FOR_A_COUNT if is_count else _FOR_A_VALUE},
        {"role": "user", "content": f"{earlier}Passage: {text}\n\n{question}"},
    ]
    keys: dict[str, JsonSchema] = (
        {"how": STRING | {"enum": [*_SIGNS, "becomes"]}} if is_count else {}
    )
    schema = object_of(keys | {"value": {"anyOf": [scalar_of(field, _LONGEST_VALUE), NULL]}})
    reply = json_in(call(Request(messages, schema, 100)), frozenset({"value"}))
    if reply.get("value") == "":
        return None
    try:
        value = field.store_member(reply.get("value"), as_written)
        if is_count and (sign := _SIGNS.get(str(reply.get("how")))):
            return apply_operation("add", field, current, sign * abs(field.load(value)), as_written)
    except Fault:
        return None
    return value
