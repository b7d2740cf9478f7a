"""Bind derived fields, and put them in the order in which they can be worked out."""

from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter

from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.diagnostics import Fault, Location, Mistakes
from canonlog.compiler.ids import Glob
from canonlog.compiler.language import kinds
from canonlog.compiler.language.expressions import NOT_OF_ONE_STATE, ExpressionBinder, Names
from canonlog.compiler.language.source import Source
from canonlog.compiler.rules.actions import Derivation
from canonlog.compiler.spec import TypeSpec
from canonlog.compiler.values import nfc

_BARRED = dict.fromkeys(NOT_OF_ONE_STATE, "a derived field follows from the present state alone")


def bind_derivations(
    new_binder: Callable[[], CheckBinder], types: Mapping[str, TypeSpec], mistakes: Mistakes
) -> tuple[Derivation, ...]:
    derivations: dict[tuple[str, str], Derivation] = {}
    reads: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for type_name, type_spec in types.items():
        for name, spec in type_spec.fields.items():
            if spec.derived is not None:
                binder, key = new_binder(), (nfc(type_name), nfc(name))
                with mistakes.at(at := _place(type_name, name)):
                    derivations[key] = _bind(binder, *key, spec.derived, at)
                    reads[key] = binder.derived_read
    try:
        order = list(TopologicalSorter(reads).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        with mistakes.at(_place(*cycle[0])):
            way = ", which reads ".join(map(".".join, cycle[1:]))
            message = f"derived fields form a cycle: {'.'.join(cycle[0])} reads {way}"
            raise Fault("schema", message) from None
        return ()
    return tuple(derivations[key] for key in order if key in derivations)


def _bind(binder: CheckBinder, type_name: str, name: str, text: str, at: Location) -> Derivation:
    field, entities = binder.schema.types[type_name].fields[name], Glob(f"{type_name}:*")
    source, node = Source.expression(text, at)
    expressions, is_ref = ExpressionBinder(binder, source, _BARRED), field.kind == "ref"
    operand, type = expressions.value(node, Names(entities), None if is_ref else field)
    with source.at(node):
        kinds.require_alike(type, field)
        # A text would go on naming an entity that is gone, or never was.
        if is_ref and kinds.family(kinds.member_of(type)) == "text":
            help = 'write TYPE["ID"], which is null while there is no such entity'
            raise Fault("wrong-type", "this is text, not an entity", help)
    return Derivation(entities, field, operand)


def _place(type_name: str, name: str) -> Location:
    return "types", type_name, "fields", name, "derived"
