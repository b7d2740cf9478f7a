"""Bind what changes state: a domain's actions, triggers and derived fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from keyword import iskeyword

from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.binding.operands import Frame, Typed, with_locations
from canonlog.compiler.binding.rules import NewBinder, build_rule, rule_subject
from canonlog.compiler.binding.types import bind_value_type
from canonlog.compiler.diagnostics import (
    Fault,
    Invalid,
    Location,
    Mistakes,
    located,
    mistake,
    suggest,
)
from canonlog.compiler.fields import Field
from canonlog.compiler.language import kinds
from canonlog.compiler.language.expressions import NOT_OF_ONE_STATE, RESERVED, ExpressionBinder
from canonlog.compiler.language.source import MAX_NESTING, Source
from canonlog.compiler.language.statements import StatementBinder
from canonlog.compiler.rules.checks import all_of
from canonlog.compiler.rules.declarations import Action, Derivation, Procedure, Rule, Trigger
from canonlog.compiler.rules.operands import Local
from canonlog.compiler.schema import Glob, is_name
from canonlog.compiler.spec import ActionSpec, DomainSpec, TriggerSpec, TypeSpec
from canonlog.compiler.values import nfc, show

_Params = Mapping[str, Field]

_MAX_CALLS = 8

# `dry_run` stands beside the arguments in `World.act`.
_NOT_FOR_PARAMS = (*RESERVED, "dry_run")


@dataclass
class ProcedureBinder:
    """Binds actions and triggers. An action is bound when first called for, so order is free."""

    new_binder: NewBinder
    spec: DomainSpec
    mistakes: Mistakes
    _done: dict[str, Action | None] = field(default_factory=dict)
    _under_way: list[str] = field(default_factory=list)

    def actions(self) -> dict[str, Action]:
        """Give the actions that have no mistake, in the order written."""
        return {name: action for name in self.spec.actions if (action := self._bound(name))}

    def triggers(self) -> tuple[Trigger, ...]:
        """Give the triggers that have no mistake."""
        triggers: dict[str, Trigger] = {}
        for written, at in with_locations(self.spec.triggers, ("triggers",)):
            with self.mistakes.at((*at, "id")):
                if written.id in triggers:
                    raise Fault("duplicate-id", f"two triggers are called {show(written.id)}")
                triggers[written.id] = self._trigger(written, at)
        return tuple(triggers.values())

    def _bound(self, name: str) -> Action | None:
        if name not in self._done:
            self._under_way.append(name)
            self._done[name] = None
            with self.mistakes.at(at := ("actions", name)):
                self._done[name] = self._action(name, self.spec.actions[name], at)
            self._under_way.pop()
        return self._done[name]

    def _find(self, name: str) -> Action:
        if name in self._under_way:
            cycle = " calls ".join([*self._under_way[self._under_way.index(name) :], name])
            raise Fault("schema", f"an action cannot come back to itself: {cycle}")
        if len(self._under_way) >= _MAX_CALLS:
            raise Fault("too-large", f"actions call each other more than {_MAX_CALLS} deep")
        if name not in self.spec.actions:
            help = suggest(name, [*self.spec.actions, "create", "delete"])
            raise Fault("unknown-action", f"there is no action {show(name)}", help)
        if (action := self._bound(name)) is None:
            raise Invalid([])  # Its own mistake is the one to report.
        return action

    def _action(self, name: str, spec: ActionSpec, at: Location) -> Action:
        if not is_name(name) or name in ("create", "delete"):
            raise Fault("schema", f"{show(name)} cannot be the name of an action")
        binder, params = self.new_binder(), dict[str, Field]()
        for param, written in spec.params.items():
            with located(place := (*at, "params", param)):
                if not param.isidentifier() or iskeyword(param) or param in _NOT_FOR_PARAMS:
                    help = "use letters, digits and _, and no word that the language has taken"
                    raise Fault("schema", f"{show(param)} cannot be a parameter's name", help)
                if param == "role" and self.spec.roles:
                    message = 'in a domain with roles, "role" cannot be a parameter\'s name'
                    raise Fault("schema", message, "it stands beside the arguments, as by does")
                params[param] = bind_value_type(param, written, list(binder.type_names), place)
        procedure = self._procedure(binder, spec.do, None, params, (*at, "do"))
        return Action(
            **vars(procedure),
            name=name,
            description=spec.description,
            params=params,
            confirm=spec.confirm,
        )

    def _trigger(self, spec: TriggerSpec, at: Location) -> Trigger:
        binder, when = self.new_binder(), with_locations(spec.when, (*at, "when"))
        if not when:
            raise Fault("schema", 'a trigger needs a "when"')
        frame = Frame(subject := rule_subject(binder, spec.for_, when, at))
        checks = [check for each, place in when for check in binder.conditions(each, frame, place)]
        # Its `do` is about its subject, even where its `when` is the same for all.
        binder.reads_self = subject is not None
        condition = build_rule(binder, Rule(spec.id, spec.rule), subject, (), all_of(checks))
        procedure = self._procedure(binder, spec.do, subject, {}, (*at, "do"))
        return Trigger(**vars(procedure), condition=condition)

    def _procedure(
        self, binder: CheckBinder, text: str, subject: Glob | None, params: _Params, at: Location
    ) -> Procedure:
        source, nodes = Source.statements(text, at)
        names = {name: Typed(Local(name), type) for name, type in params.items()}
        statements = StatementBinder(
            ExpressionBinder(binder, source, {}, subject, names), self._find
        )
        body, calls = statements.whole(nodes), statements.calls
        depth = source.depth + max((call.depth for call in calls), default=0)
        if depth > 2 * MAX_NESTING:
            message = f"with the actions that it calls, it is deeper than {2 * MAX_NESTING} levels"
            raise mistake(at, message, code="too-large")
        return Procedure(
            body,
            reads=frozenset(binder.fields_read).union(*(call.reads for call in calls)),
            writes=frozenset(statements.writes).union(*(call.writes for call in calls)),
            creates=frozenset(statements.creates).union(*(call.creates for call in calls)),
            deletes=frozenset(statements.deletes).union(*(call.deletes for call in calls)),
            named_ids=frozenset(binder.named_ids).union(*(call.named_ids for call in calls)),
            rolls=binder.rolls or any(call.rolls for call in calls),
            reads_now=binder.reads_now or any(call.reads_now for call in calls),
            depth=depth,
            conditions=tuple({id(each.check): each for each in statements.conditions}.values()),
            assigns=frozenset(statements.assigns).union(*(call.assigns for call in calls)),
        )


_BARRED = dict.fromkeys(NOT_OF_ONE_STATE, "a derived field follows from the present state alone")


def bind_derivations(
    new_binder: NewBinder, types: Mapping[str, TypeSpec], mistakes: Mistakes
) -> tuple[Derivation, ...]:
    """Bind derived fields, in an order that puts each after those which it reads."""
    derivations: dict[tuple[str, str], Derivation] = {}
    reads: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for type_name, type_spec in types.items():
        for name, spec in type_spec.fields.items():
            if spec.derived is not None:
                binder, key = new_binder(), (nfc(type_name), nfc(name))
                with mistakes.at(at := _derived_at(type_name, name)):
                    derivations[key] = _bind_derivation(binder, *key, spec.derived, at)
                    reads[key] = binder.derived_read
    try:
        order = list(TopologicalSorter(reads).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        with mistakes.at(_derived_at(*cycle[0])):
            way = ", which reads ".join(map(".".join, cycle[1:]))
            message = f"derived fields form a cycle: {'.'.join(cycle[0])} reads {way}"
            raise Fault("schema", message) from None
        return ()
    return tuple(derivations[key] for key in order if key in derivations)


def _bind_derivation(
    binder: CheckBinder, type_name: str, name: str, text: str, at: Location
) -> Derivation:
    field, entities = binder.schema.types[type_name].fields[name], Glob(f"{type_name}:*")
    source, node = Source.expression(text, at)
    expressions, is_ref = ExpressionBinder(binder, source, _BARRED, entities), field.kind == "ref"
    operand, type = expressions.value(node, None if is_ref else field)
    with source.at(node):
        kinds.require_alike(type, field)
        # A text would go on naming an entity that is gone, or never was.
        if is_ref and kinds.family(kinds.member_of(type)) == "text":
            help = 'write TYPE["ID"], which is null while there is no such entity'
            raise Fault("wrong-type", "this is text, not an entity", help)
    return Derivation(entities, field, operand)


def _derived_at(type_name: str, name: str) -> Location:
    return "types", type_name, "fields", name, "derived"
