"""What `set`, `append`, `remove` and `add` make of a field's value."""

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.fields import NUMERIC, Field, Resolve, as_written
from canonlog.compiler.values import Value, add, exact, identity, is_number, members, show, without


def operate(op: str, field: Field, old: Value, operand: Value, resolve: Resolve) -> Value:
    """The field's next stored value."""
    if op == "set":
        return field.store(operand, resolve)
    if op == "add":
        return _add(field, old, operand, resolve)
    if not field.is_many and not (field.kind == "any" and isinstance(old, list | None)):
        raise Fault(
            "wrong-type", f"{op} needs a set or a list, and {field.name} is neither", _USE_SET
        )
    given = operand if isinstance(operand, list) else [operand]
    stored = [field.store_member(member, resolve) for member in given]
    if field.is_ordered and op == "append":
        return [*members(old), *stored]
    if field.is_ordered:
        return field.store(without(field.load(members(old)), field.load(stored)), as_written)
    named, had = _by_identity(field, stored), _by_identity(field, members(old))
    if op == "append":
        return [*had.values(), *(member for key, member in named.items() if key not in had)]
    return [member for key, member in had.items() if key not in named]


_USE_SET = 'use "op": "set"'


def _add(field: Field, old: Value, operand: Value, resolve: Resolve) -> Value:
    current = field.load(old)
    if field.is_many or field.kind not in (*NUMERIC, "any"):
        help = 'use "op": "append"' if field.is_many else _USE_SET
        raise Fault("wrong-type", f"add needs a number, and {field.name} is not one", help)
    if not is_number(current):
        help = f"{_USE_SET}, or give the field a default"
        raise Fault("wrong-type", f"{field.name} is {show(old)}, so nothing can be added", help)
    amount = field.load(field.store_member(operand, resolve))
    if not is_number(amount):
        raise Fault("wrong-type", f"add takes a number, not {show(operand)}")
    return field.store_member(add(exact(current), exact(amount)), resolve)


def _by_identity(field: Field, stored: list[Value]) -> dict[str, Value]:
    return {identity(field.load(member)): member for member in stored}
