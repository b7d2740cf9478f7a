"""Bind roles: what each may do, and the tests of what it sees, with the index where it can help."""

import ast
from collections.abc import Iterator
from copy import deepcopy

from canonlog.compiler.binding.rules import NewBinder
from canonlog.compiler.diagnostics import Fault, Location, Mistakes, located, suggest
from canonlog.compiler.language.expressions import NOT_OF_ONE_STATE, ExpressionBinder
from canonlog.compiler.language.loops import bind_link
from canonlog.compiler.language.source import Source, names_in
from canonlog.compiler.rules.aggregates import Entities
from canonlog.compiler.rules.roles import EDIT, Role, Sight
from canonlog.compiler.rules.tree import Operand
from canonlog.compiler.schema import Glob, is_name, unknown_type
from canonlog.compiler.spec import DomainSpec, RoleSpec
from canonlog.compiler.values import nfc, show

# The word by which a front end is told to do without a role.
OWNER = "owner"

_WHY = "what a role sees follows from the state and the caller alone"
_BARRED = {word: _WHY for word in NOT_OF_ONE_STATE if word != "by"}


def bind_roles(new_binder: NewBinder, spec: DomainSpec, mistakes: Mistakes) -> dict[str, Role]:
    """Give the roles that have no mistake."""
    roles = {}
    for name, written in spec.roles.items():
        with mistakes.at(at := ("roles", name)):
            if name == OWNER or not is_name(name):
                help = f"{OWNER} stands for having no role" if name == OWNER else None
                raise Fault("schema", f"{show(name)} cannot be the name of a role", help)
            _require_actions(written, spec, at)
            roles[name] = Role(name, frozenset(written.may), dict(_sights(new_binder, written, at)))
    return roles


def _require_actions(role: RoleSpec, spec: DomainSpec, at: Location) -> None:
    for index, name in enumerate(role.may):
        with located((*at, "may", index)):
            if name not in (known := [*spec.actions, EDIT]):
                raise Fault(
                    "unknown-action", f"there is no action {show(name)}", suggest(name, known)
                )
            if name == EDIT and EDIT in spec.actions:
                message = f"{EDIT} stands for raw changes here, and is also an action"
                raise Fault("schema", message, "rename the action")


def _sights(new_binder: NewBinder, role: RoleSpec, at: Location) -> Iterator[tuple[str, Sight]]:
    for key, test in role.sees.items():
        binder, (type_name, dot, field) = new_binder(), nfc(key).partition(".")
        with located(place := (*at, "sees", key)):
            if not is_name(type_name) or (
                binder.schema.types and type_name not in binder.type_names
            ):
                raise unknown_type(type_name, binder.type_names)
            if dot:
                binder.schema.require_field(type_name, field)
            if isinstance(test, bool):
                yield nfc(key), Sight(test)
                continue
            source, node = Source.expression(test, place)
            expressions = ExpressionBinder(binder, source, _BARRED, Glob(f"{type_name}:*"))
            check = expressions.check(node)
            explicit = _WithSelf(set(expressions.own_fields()) - {"by"}).visit(deepcopy(node))
            yield nfc(key), Sight(check.holds, _leads(expressions, type_name, explicit), check)


class _WithSelf(ast.NodeTransformer):
    """Writes a bare field as `self.FIELD`."""

    def __init__(self, fields: set[str]) -> None:
        self._fields = fields

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._fields:
            return node
        return ast.copy_location(
            ast.Attribute(ast.copy_location(ast.Name("self"), node), node.id), node
        )


def _leads(binder: ExpressionBinder, type_name: str, test: ast.expr) -> tuple[Operand, ...]:
    """Operands that between them yield all which can pass. Without any, the type is scanned."""
    match test:
        case ast.BoolOp(op, parts):
            leads = [_leads(binder, type_name, part) for part in parts]
            if isinstance(op, ast.And):
                return next(filter(None, leads), ())
            return tuple(each for part in leads for each in part) if all(leads) else ()
        case ast.Compare(ast.Name("self"), [ast.Eq() | ast.In()], [other]) | ast.Compare(
            other, [ast.Eq()], [ast.Name("self")]
        ) if _is_a_path_from_the_caller(other):
            return (binder.value(other).operand,)
    link = bind_link(binder, "self", type_name, test) if binder.rule.schema.types else None
    return (Entities(type_name, type_name, link=link),) if link else ()


def _is_a_path_from_the_caller(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Attribute) and names_in(node) == {"by"}
