"""A transaction as a model writes it, and the way from that to what the compiler takes.

OpenAI's strict mode has no optional or dynamic keys. So arguments go by position, "no claim" is a
word, and a new entity is asked for under a placeholder ID. Beside a domain's actions stand three
calls for what none of them does: `create`, `edit` and `delete`.
"""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from canonlog.compiler import Action, Diagnostic, Transaction, mistake
from canonlog.engine.llm import Reply, json_in

NO_CLAIM = "unstated"
KEYS = frozenset({*Transaction.model_fields, "decline"})
CREATE, EDIT, DELETE = "create", "edit", "delete"

_PLACEHOLDER = re.compile(r"[^:]+:new\d+")
_PARAMS = {CREATE: ("type", "name"), EDIT: ("entity", "field", "op", "value"), DELETE: ("entity",)}


class ReplyForm(Enum):
    """Whether a reply has a text, and quotes from it."""

    BARE = auto()
    TOLD = auto()
    QUOTED = auto()

    def keys(self, main: str) -> tuple[str, ...]:
        """The keys of a reply in the order in which they are written, `main` being its changes."""
        # A model tells a change well once it has chosen it, and lists a scene's changes badly.
        first = {
            ReplyForm.BARE: [main],
            ReplyForm.TOLD: [main, "text"],
            ReplyForm.QUOTED: ["text", main],
        }[self]
        return (*first, "creates", "deletes", "decline")


def placeholders(type_name: str) -> list[str]:
    """Lists the IDs under which a model may ask for new entities of a type."""
    return [f"{type_name}:new{number}" for number in (1, 2, 3)]


def is_placeholder(entity_id: str) -> bool:
    """Whether an ID stands for one that is yet to be made from a name."""
    return bool(_PLACEHOLDER.fullmatch(entity_id))


def transaction_from(reply: dict[str, Any], actions: Mapping[str, Action]) -> dict[str, Any]:
    """Turns a reply into a transaction's document. A plain transaction passes through unchanged.

    Raises Invalid for arguments that cannot be named. Other mistakes are left to the compiler.
    """
    document = {k: v for k, v in reply.items() if k != "decline" and not (k in KEYS and v is None)}
    if isinstance(calls := document.get("actions"), list):
        document["actions"] = []
        for index, call in enumerate(calls):
            key, item = _classified(call, index, actions)
            if isinstance(listed := document.get(key, []), list):
                document[key] = [*listed, item]
    for key in ("actions", "state_changes"):
        if isinstance(document.get(key), list):
            document[key] = list(map(_without_blanks, document[key]))
    return {key: value for key, value in document.items() if key not in KEYS or value != []}


def _classified(call: Any, index: int, actions: Mapping[str, Action]) -> tuple[str, Any]:
    """The list of a transaction in which a call belongs, and what stands there for it."""
    if not isinstance(call, dict) or not isinstance(name := call.get("name"), str):
        return "actions", call
    if name in actions:
        return "actions", call | {"args": _named(call, tuple(actions[name].params), index)}
    if name not in _PARAMS:
        return "actions", call | {"args": {}}  # Its name is the fault to report.
    args = _named(call, _PARAMS[name], index)
    if not isinstance(args, dict) or args.keys() != set(_PARAMS[name]):
        usage = f"call it as {name}({', '.join(_PARAMS[name])})"
        raise mistake(("actions", index), f"{name} has the wrong arguments", usage, "bad-argument")
    if name == CREATE:
        return "creates", {"id": f"{args['type']}:new{index + 1}", "name": args["name"]}
    if name == DELETE:
        return "deletes", args["entity"]
    change = {"object": args["entity"], "field": args["field"], "op": args["op"]}
    return "state_changes", change | {"to": args["value"], "quote": call.get("quote")}


def _named(call: dict[str, Any], params: tuple[str, ...], index: int) -> Any:
    args = call.get("args") or []
    if not isinstance(args, list):
        return args
    if len(args) > len(params):
        usage = f"call it as {call['name']}({', '.join(params)})"
        message = f"{call['name']} is given too many arguments"
        raise mistake(("actions", index), message, usage, "bad-argument")
    return dict(zip(params, args, strict=False))


def _without_blanks(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return {key: value for key, value in item.items() if not _says_nothing(key, value, item)}


def _says_nothing(key: str, value: Any, item: dict[str, Any]) -> bool:
    if key == "from":
        return value == NO_CLAIM or item.get("op") not in (None, "", "set")
    return key in ("quote", "op") and not value


class Proposal(NamedTuple):
    """What a model puts forward in one attempt."""

    answer: dict[str, Any]
    remarks: tuple[Diagnostic, ...] = ()
    # Why the model will not do it.
    declined: str | None = None

    @property
    def lists_its_changes(self) -> bool:
        """Whether it has a list of changes. An empty one says that nothing changes."""
        return any(isinstance(self.answer.get(key), list) for key in ("actions", "state_changes"))


def proposal_in(reply: Reply) -> Proposal:
    """Reads a reply as a whole transaction. Raises Invalid."""
    if reply.refusal:
        return Proposal({}, declined=f"the model refused: {reply.refusal}")
    answer = json_in(reply, KEYS)
    reason = answer.get("decline")
    return Proposal(answer, declined=f"the model declined: {reason}" if reason else None)
