"""Which tools a caller is offered, and how each is described to a model."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from canonlog.compiler import Action, Field, Invalid, Observer, Role
from canonlog.engine.llm import JsonSchema, scalar_of
from canonlog.engine.store import Disclosure
from canonlog.engine.text import parse_json
from canonlog.world.tools.general import FOR_A_ROLE, FOR_THE_OWNER, Tool

_FOR_A_CHARACTER = ("context", "state", "why", "log", "rules", "ask", "check", "apply")
# What OpenAI's API takes as a function's name.
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True)
class Listing:
    """One tool as a model is told of it. It is either a `general` one or an `action`."""

    description: str
    parameters: JsonSchema
    general: type[Tool] | None = None
    action: str | None = None

    @property
    def writes(self) -> bool:
        return self.general is None or self.general.writes

    def unquoted(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Read as JSON each string that stands where another type is wanted. Raises Invalid."""
        read = dict(arguments)
        for name, wanted in self.parameters["properties"].items():
            if isinstance(read.get(name), str) and "string" not in wanted.get("type", "string"):
                try:
                    read[name] = parse_json(read[name])
                except Invalid as invalid:
                    raise Invalid(replace(d, path=name) for d in invalid.diagnostics) from None
        return read


def listings(disclosure: Disclosure) -> dict[str, Listing]:
    """Give the tools by name. An action whose name is taken, or is no tool's name, gets another."""
    seen = disclosure.seen
    tools = {name: _of_general(tool) for name, tool in _general(seen.observer, seen.role).items()}
    actions = list(filter(disclosure.shows_action, seen.domain.actions.values()))
    for number, action in enumerate(actions, start=1):
        name = action.name if _NAME.fullmatch(action.name) else f"action_{number}"
        while name in tools or (name != action.name and name in seen.domain.actions):
            name = f"do_{name}"
        specs = seen.domain.spec.actions[action.name].params
        tools[name] = _of_action(action, {key: spec.description for key, spec in specs.items()})
    return tools


def _general(observer: Observer, role: Role | None) -> dict[str, type[Tool]]:
    if role:
        edits = ("check", "apply") if role.may_edit else ()
        return FOR_A_ROLE | {name: FOR_THE_OWNER[name] for name in edits}
    return (
        {name: FOR_THE_OWNER[name] for name in _FOR_A_CHARACTER}
        if observer.character
        else FOR_THE_OWNER
    )


def _of_action(action: Action, descriptions: dict[str, str | None]) -> Listing:
    params = action.params
    parameters = {
        "type": "object",
        "properties": {name: _parameter(params[name], descriptions[name]) for name in params},
        "required": [name for name, p in params.items() if not p.nullable and p.default is None],
    }
    return Listing(action.description or action.name, parameters, action=action.name)


def _parameter(param: Field, description: str | None) -> JsonSchema:
    one = {key: value for key, value in scalar_of(param, 0).items() if key != "maxLength"}
    schema: JsonSchema = {"type": "array", "items": one} if param.is_many else one
    kinds = " or ".join(param.targets) or "entity"
    if not description and param.kind == "ref" and param.name != f"{kinds}_id":
        description = f"{kinds} ID{'s' * param.is_many}"
    default = {} if param.default is None else {"default": param.default}
    return schema | default | ({"description": description} if description else {})


@cache
def _of_general(tool: type[Tool]) -> Listing:
    """Each argument has one `type`, since some clients send any other as a string."""
    schema = tool.model_json_schema()
    description, _ = schema.pop("description"), schema.pop("title")
    arguments = {name: _typed(each, schema) for name, each in schema["properties"].items()}
    return Listing(description, schema | {"properties": arguments}, tool)


def _typed(argument: JsonSchema, schema: JsonSchema) -> JsonSchema:
    argument = {key: value for key, value in argument.items() if key != "title"}
    forms = [form for form in argument.get("anyOf", ()) if form != {"type": "null"}]
    if len(forms) == 1:
        argument = forms[0] | {k: v for k, v in argument.items() if k != "anyOf" and v is not None}
    named = schema.get("$defs", {}).get(argument.get("$ref", "").rpartition("/")[2], {})
    return argument | ({"type": named["type"]} if "type" in named else {})
