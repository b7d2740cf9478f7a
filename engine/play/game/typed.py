"""Read an action as a person types it, such as `give key to Mei`, with no model."""

import re
from collections.abc import Iterator, Mapping, Sequence

from canonlog.compiler import (
    NUMERIC,
    Action,
    ActionCall,
    Entity,
    Field,
    Value,
    bare,
    fold,
    members,
    names_of,
    show,
    type_of,
)
from canonlog.engine.errors import InputError
from canonlog.engine.text import FUNCTION_WORDS, name_of, words

_MOST_WORDS = 24
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")


def usage_of(action: Action, *, has_doer: bool) -> str:
    """Writes how an action is typed. With `has_doer`, its first parameter goes without saying."""
    params = list(action.params.values())[has_doer:]
    shown = (p.name.upper() if p.is_required else f"[{p.name.upper()}]" for p in params)
    return " ".join([action.name, *shown])


def typed_calls(
    action: Action, typed: str, entities: Mapping[str, Entity], doer: str | None = None
) -> list[ActionCall]:
    """Shares typed words out among an action's parameters, in order. Raises InputError.

    Any part of a name will do, if it fits only one of `entities`. A number may stand anywhere.
    There are several calls only where entities have the very same name, as two piles may.
    """
    params, said = list(action.params.values()), typed.split()
    args: dict[str, Value] = {params.pop(0).name: doer} if doer and params else {}
    readings = list(_readings(params, said, entities)) if len(said) <= _MOST_WORDS else []
    if not readings and (numbers := [word for word in said if _NUMBER.fullmatch(word)]):
        rest = [word for word in said if word not in numbers]
        readings = list(_readings(params, [*rest, *numbers], entities))
    if not readings:
        usage = f"/{usage_of(action, has_doer=bool(doer))}"
        problem = f"nothing here fits {show(typed)}" if said else "there is more to say"
        raise InputError(f"{problem}: type {usage}")
    for param in (each for each in params if each.kind == "ref"):
        meant = (i for reading in readings for i in members(reading.get(param.name)))
        if len(rivals := dict.fromkeys(name_of(i, entities[i]) for i in meant)) > 1:
            raise InputError(f"which do you mean: {' or '.join(rivals)}?")
    return [ActionCall(name=action.name, args=args | reading) for reading in readings]


def _readings(
    params: Sequence[Field], said: Sequence[str], entities: Mapping[str, Entity]
) -> Iterator[dict[str, Value]]:
    """Each way to give every word to a parameter, those with the longest first part first."""
    if not params:
        yield from [] if _telling(" ".join(said)) else [{}]
        return
    param, *later = params
    for end in range(len(said), 0, -1):
        for value in _values(param, " ".join(said[:end]), entities):
            given = {param.name: [value] if param.is_many else value}
            yield from (given | rest for rest in _readings(later, said[end:], entities))
    if not param.is_required:
        yield from _readings(later, said, entities)


def _values(param: Field, text: str, entities: Mapping[str, Entity]) -> list[Value]:
    if param.kind == "ref":
        fitting = [i for i in entities if not param.targets or type_of(i) in param.targets]
        spellings = {i: [i, bare(i), *names_of(entities[i])] for i in fitting}
        wanted = _telling(text)
        whole = [i for i in fitting if any(fold(text) == fold(name) for name in spellings[i])]
        same = [i for i in fitting if wanted and wanted in map(_telling, spellings[i][2:])]
        partly = [
            i for i in fitting if wanted and any(wanted <= _telling(n) for n in spellings[i][2:])
        ]
        return [*(whole or same or partly)]
    if param.kind in NUMERIC:
        number, _, unit = text.partition(" ")
        if not _NUMBER.fullmatch(number) or unit not in ("", param.name):
            return []
        return [float(number) if "." in number else int(number)]
    if param.kind in ("enum", "bool"):
        return [each for each in param.values or (True, False) if fold(str(each)) == fold(text)]
    return [text.strip("\"'“”")]


def _telling(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if word not in FUNCTION_WORDS} - {""}
