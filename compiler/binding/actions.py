"""Bind a domain's actions and triggers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from keyword import iskeyword
from typing import Any

from canonlog.compiler.binding.checks import CheckBinder, all_of
from canonlog.compiler.binding.operands import Frame, Typed, placed
from canonlog.compiler.binding.rules import assembled, stated_subject, subject_of
from canonlog.compiler.binding.types import bind_value_type
from canonlog.compiler.diagnostics import Fault, Invalid, Location, Mistakes, located, suggest
from canonlog.compiler.fields import Field
from canonlog.compiler.ids import is_name
from canonlog.compiler.language.expressions import RESERVED, ExpressionBinder, Names
from canonlog.compiler.language.source import MAX_DEPTH, Source
from canonlog.compiler.language.statements import StatementBinder
from canonlog.compiler.rules.actions import Action, Trigger
from canonlog.compiler.rules.expressions import Local
from canonlog.compiler.spec import ActionSpec, ConstraintSpec, DomainSpec, TriggerSpec
from canonlog.compiler.values import show

MAX_CALLS = 8

# `dry_run` stands beside the arguments in `World.act`.
_NOT_FOR_PARAMS = (*RESERVED, "dry_run")


def bind_actions(
    new_binder: Callable[[], CheckBinder], specs: Mapping[str, ActionSpec], mistakes: Mistakes
) -> dict[str, Action]:
    """Those that have no mistake, in the order written."""
    catalogue = _Catalogue(new_binder, specs, mistakes)
    return {name: action for name in specs if (action := catalogue.bound(name))}


def bind_triggers(
    new_binder: Callable[[], CheckBinder],
    spec: DomainSpec,
    actions: Mapping[str, Action],
    mistakes: Mistakes,
) -> tuple[Trigger, ...]:
    def find(name: str) -> Action:
        return _found(name, spec.actions, actions.get)

    triggers: dict[str, Trigger] = {}
    for written, at in placed(spec.triggers, ("triggers",)):
        with mistakes.at((*at, "id")):
            if written.id in triggers:
                raise Fault("duplicate-id", f"two triggers are called {show(written.id)}")
            triggers[written.id] = _bind_trigger(new_binder(), written, find, at)
    return tuple(triggers.values())


@dataclass
class _Catalogue:
    """Binds an action when it is first called for, so that they may be written in any order."""

    new_binder: Callable[[], CheckBinder]
    specs: Mapping[str, ActionSpec]
    mistakes: Mistakes
    _done: dict[str, Action | None] = field(default_factory=dict)
    _under_way: list[str] = field(default_factory=list)

    def bound(self, name: str) -> Action | None:
        if name not in self._done:
            self._under_way.append(name)
            self._done[name] = None
            with self.mistakes.at(at := ("actions", name)):
                self._done[name] = self._bind(name, self.specs[name], at)
            self._under_way.pop()
        return self._done[name]

    def _find(self, name: str) -> Action:
        if name in self._under_way:
            cycle = " calls ".join([*self._under_way[self._under_way.index(name) :], name])
            raise Fault("schema", f"an action cannot come back to itself: {cycle}")
        if len(self._under_way) >= MAX_CALLS:
            raise Fault("too-large", f"actions call each other more than {MAX_CALLS} deep")
        return _found(name, self.specs, self.bound)

    def _bind(self, name: str, spec: ActionSpec, at: Location) -> Action:
        if not is_name(name) or name in ("create", "delete"):
            raise Fault("schema", f"{show(name)} cannot be the name of an action")
        binder, params = self.new_binder(), dict[str, Field]()
        for param, written in spec.params.items():
            with located(place := (*at, "params", param)):
                if not param.isidentifier() or iskeyword(param) or param in _NOT_FOR_PARAMS:
                    help = "use letters, digits and _, and no word that the language has taken"
                    raise Fault("schema", f"{show(param)} cannot be a parameter's name", help)
                params[param] = bind_value_type(param, written, list(binder.type_names), place)
        names = Names(locals={name: Typed(Local(name), type) for name, type in params.items()})
        procedure = _procedure(binder, spec.do, names, self._find, (*at, "do"))
        return Action(**procedure, name=name, description=spec.description, params=params)


def _found(
    name: str, specs: Mapping[str, ActionSpec], bound: Callable[[str], Action | None]
) -> Action:
    if name not in specs:
        help = suggest(name, [*specs, "create", "delete"])
        raise Fault("unknown-action", f"there is no action {show(name)}", help)
    if (action := bound(name)) is None:
        raise Invalid([])  # Its own mistake is the one to report.
    return action


def _bind_trigger(
    binder: CheckBinder, spec: TriggerSpec, find: Callable[[str], Action], at: Location
) -> Trigger:
    when = placed(spec.when, (*at, "when"))
    if not when:
        raise Fault("schema", 'a trigger needs a "when"')
    subject = stated_subject(binder, spec.for_, at) or subject_of(binder, when)
    checks = [c for each, place in when for c in binder.conditions(each, Frame(subject), place)]
    # Its `do` is about its subject, even where its `when` is the same for all.
    binder.reads_self = subject is not None
    heading = ConstraintSpec.model_construct(id=spec.id, rule=spec.rule)
    condition = assembled(binder, heading, subject, (), all_of(checks))
    procedure = _procedure(binder, spec.do, Names(subject), find, (*at, "do"))
    return Trigger(**procedure, condition=condition)


def _procedure(
    binder: CheckBinder, text: str, names: Names, find: Callable[[str], Action], at: Location
) -> dict[str, Any]:
    """The fields of a `Procedure`."""
    source, nodes = Source.statements(text, at)
    statements = StatementBinder(ExpressionBinder(binder, source, {}), names, find)
    body, calls = statements.whole(nodes), statements.calls
    depth = source.depth + max((call.depth for call in calls), default=0)
    if depth > 2 * MAX_DEPTH:
        with located(at):
            message = f"with the actions that it calls, it is deeper than {2 * MAX_DEPTH} levels"
            raise Fault("too-large", message)
    own: dict[str, set[Any]] = {
        "reads": binder.fields_read,
        "writes": statements.writes,
        "creates": statements.creates,
        "deletes": statements.deletes,
        "named_ids": binder.named_ids,
    }
    return {
        **{
            key: frozenset(mine).union(*(getattr(c, key) for c in calls))
            for key, mine in own.items()
        },
        "body": body,
        "rolls": binder.rolls or any(call.rolls for call in calls),
        "reads_now": binder.reads_now or any(call.reads_now for call in calls),
        "depth": depth,
    }
